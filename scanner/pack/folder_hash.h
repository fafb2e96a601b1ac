/*
 * The hash of a skill's folder that the `skills` installer records for most
 * sources: SHA-256 over each file's path and then its content.
 */
#ifndef PACK_FOLDER_HASH_H
#define PACK_FOLDER_HASH_H

#include "scanner/tree/tree.h"

/* Has the text, which may be NULL, the form of such a hash? */
bool folder_hash_is(const char *text);

/* Replaces `out` with the file's content. */
typedef bool folder_file_fn(void *context, const struct tree_file *f,
			    struct buf *out);

/* False also if the hash cannot be made, as when a file is not stored. */
bool folder_hash_matches(const char *hash, const struct tree *tree,
			 folder_file_fn *load, void *context);

#endif
