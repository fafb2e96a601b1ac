/* Reads a skill's directory from the disk. */
#ifndef TREE_SNAPSHOT_H
#define TREE_SNAPSHOT_H

#include "scanner/tree/ignore.h"
#include "scanner/tree/tree.h"

#define SNAPSHOT_FILE_MAX (16 * MIB)
#define SNAPSHOT_FILES_MAX ((size_t)10000)
#define SNAPSHOT_DEPTH_MAX 32

struct snapshot {
	/* Set by the caller: */
	const struct ignore *ignore;
	const struct tree *known; /* files with these stamps are not read */
	void (*keep)(void *context, const struct digest *hash,
		     struct span content);
	void *context;

	const char *path;
	const char *own; /* where the state folder is in the skill, or NULL */
	struct tree tree;
	int64_t file_written;	/* the latest change to a file */
	int64_t folder_written; /* and to a folder or its place */
	bool partial;		/* past a limit, or a part could not be read */
	bool hard_linked;	/* may be written from somewhere else */
};

/*
 * Leaves out what is ignored, and skills within this one. Returns -1 with
 * errno set if there is no SKILL.md to read. Release the tree either way.
 */
int snapshot_take(struct snapshot *s, const char *path);

#endif
