/*
 * Which blobs an entry refers to.
 *
 * A version refers to its tree, its line map and its files. Any other entry
 * refers to the blobs listed with blob_refs_add(). `verify` requires these
 * blobs, `forget` searches them, and `gc` drops all others.
 */
#ifndef STORE_BLOB_REFS_H
#define STORE_BLOB_REFS_H

#include "agent/store/version.h"
#include "scanner/base/table.h"

/* Lists a blob in the body of an entry that is being made. */
void blob_refs_add(json_object *body, const struct digest *hash);

enum blob_role { ROLE_TREE, ROLE_LINES, ROLE_FILE, ROLE_LISTED };

/* Every pointer is borrowed. */
struct blob_ref {
	enum blob_role role;
	struct digest hash;
	const struct entry *entry;
	const struct version *version; /* NULL for ROLE_LISTED */
	const char *file;	       /* for ROLE_FILE, its path, */
	size_t index;		       /* and its index in the tree */
};

/* Return false to stop. */
typedef bool blob_ref_fn(void *context, const struct blob_ref *blob);

/* False if `fn` stopped, or if the entry or its tree cannot be read. */
bool blob_refs_of(struct store *s, const struct entry *e, blob_ref_fn *fn,
		  void *context);

/* Visits every entry, oldest first. An unreadable entry is an error. */
int blob_refs_each(struct store *s, blob_ref_fn *fn, void *context);

#endif
