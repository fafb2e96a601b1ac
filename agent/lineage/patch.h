/* The difference between two versions, as git would write it. */
#ifndef LINEAGE_PATCH_H
#define LINEAGE_PATCH_H

#include "agent/store/blob.h"
#include "scanner/tree/tree.h"

/*
 * Either tree may be empty. The text of the files is not escaped. Returns -1,
 * or the set of limits that were met, which the patch also has as comments.
 */
int patch_trees(struct buf *out, content_fn *load, void *context,
		const struct tree *a, const struct tree *b);

#endif
