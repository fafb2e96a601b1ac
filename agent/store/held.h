/*
 * Which blobs an entry holds. A version holds its tree, its line map and its
 * files. Any other entry holds those that it has been given with held_add().
 * `verify` requires them, `forget` searches them, and `gc` drops all the rest.
 */
#ifndef STORE_HELD_H
#define STORE_HELD_H

#include "agent/store/version.h"
#include "scanner/base/table.h"

/* Lists a blob in the body of an entry that is being made. */
void held_add(json_object *body, const struct digest *hash);

enum held_role { HELD_TREE, HELD_LINES, HELD_FILE, HELD_LISTED };

/* All of it is borrowed. */
struct held_blob {
	enum held_role role;
	struct digest hash;
	const struct entry *entry;
	const struct version *version; /* NULL for HELD_LISTED */
	const char *file;	       /* only for HELD_FILE, */
	size_t index;		       /* with its place in the tree */
};

/* Return false to stop. */
typedef bool held_fn(void *context, const struct held_blob *blob);

/* False if it was stopped, or if the entry or its tree cannot be read. */
bool held_by(struct store *s, const struct entry *e, held_fn *fn,
	     void *context);

/* The same for every entry, oldest first. Logs what cannot be read. */
int held_each(struct store *s, held_fn *fn, void *context);

#endif
