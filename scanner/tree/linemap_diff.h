/* Makes a version's line map, by following lines through moves and edits. */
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

void version_files_release(struct version_files *files);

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
	/* `earlier` is being restored: its files keep their line maps. */
	bool restoring;

	VEC(struct file_change) changes; /* the caller frees it */
	unsigned limits; /* the set of enum limit that were reached */
};

/*
 * Fills in the changes and the limits, and the map of `after` from its tree.
 * Memory holds two files at a time, and a bounded amount besides.
 */
void linemap_diff(struct linemap_diff *diff, struct version_files *after);

#endif
