/* Carries lines from one version to the next, through moves and edits. */
#ifndef TREE_LINEMAP_DIFF_H
#define TREE_LINEMAP_DIFF_H

#include "scanner/base/limit.h"
#include "scanner/text/hasher.h"
#include "scanner/tree/linemap.h"
#include "scanner/tree/tree.h"

/* A version's files and lines. All zeros is a skill that does not exist. */
struct version_files {
	int64_t version;
	struct tree tree;
	struct linemap map;
};

void version_files_release(struct version_files *s);

struct file_change {
	const char *path; /* borrowed from a tree */
	size_t added, removed;
};

struct linemap_diff {
	const struct hasher *hasher;
	/* Replaces `out` with a file's content, or nothing if it is lost. */
	void (*load)(void *context, const struct digest *hash, struct buf *out);
	void *context;
	const struct version_files *before;
	/* An older version that may be coming back, or NULL. */
	const struct version_files *earlier;
	bool restoring; /* it is: its files come back with their lines as they
			   were */

	VEC(struct file_change) changes; /* the caller frees it */
	unsigned limits;		 /* that were met */
};

/*
 * Fills in the changes, and the map of `after` from its tree. It holds two
 * files at a time, and beyond them a bounded amount of memory.
 */
void linemap_diff(struct linemap_diff *c, struct version_files *after);

#endif
