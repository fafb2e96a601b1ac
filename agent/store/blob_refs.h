/*
 * Which blobs an entry holds. A version holds its tree, its line map and its
 * files. Any other entry holds those that it has been given with
 * blob_refs_add(). `verify` requires them, `forget` searches them, and `gc`
 * drops all the rest.
 */
#ifndef STORE_BLOB_REFS_H
#define STORE_BLOB_REFS_H

#include "agent/store/version.h"
#include "scanner/base/table.h"

/* Lists a blob in the body of an entry that is being made. */
void blob_refs_add(json_object *body, const struct digest *hash);

enum blob_role { ROLE_TREE, ROLE_LINES, ROLE_FILE, ROLE_LISTED };

/* All of it is borrowed. */
struct blob_ref {
	enum blob_role role;
	struct digest hash;
	const struct entry *entry;
	const struct version *version; /* NULL for ROLE_LISTED */
	const char *file;	       /* only for ROLE_FILE, */
	size_t index;		       /* with its place in the tree */
};

/* Return false to stop. */
typedef bool blob_ref_fn(void *context, const struct blob_ref *blob);

/* False if it was stopped, or if the entry or its tree cannot be read. */
bool blob_refs_of(struct store *s, const struct entry *e, blob_ref_fn *fn,
		  void *context);

/* The same for every entry, oldest first. Logs what cannot be read. */
int blob_refs_each(struct store *s, blob_ref_fn *fn, void *context);

#endif
