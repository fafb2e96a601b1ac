/*
 * Reads an item from the disk, and decides the class of each of its files:
 * content, credential, runtime data or temporary. See skilltrail(7).
 */
#ifndef TREE_SNAPSHOT_H
#define TREE_SNAPSHOT_H

#include "scanner/tree/ignore.h"
#include "scanner/tree/kind.h"
#include "scanner/tree/tree.h"

#define SNAPSHOT_FILE_MAX (16 * MIB)
#define SNAPSHOT_FILES_MAX ((size_t)10000)
#define SNAPSHOT_DEPTH_MAX 32

/* What a snapshot learns besides the tree. All zeros is empty. */
struct snapshot_extras {
	struct strings runtime; /* paths within the skill, sorted */
	/* Absolute paths that the tree depends on, but that a walk skips. */
	struct strings followed;
	/* What the tree does not cover, such as an unfollowed link. */
	VEC(struct uncovered {
		char *path; /* within the skill */
		const char *reason;
	}) uncovered;
	int64_t expires;   /* when a temporary file becomes content, or 0 */
	bool dependencies; /* the skill has a folder of them */
};

void snapshot_extras_release(struct snapshot_extras *extras);

struct snapshot_options {
	enum item_kind kind;
	const struct ignore *ignore;
	/* An earlier tree, or NULL. Files with its stamps are not read. */
	const struct tree *known;
	/* Is given the content of each file to be stored. May be NULL. */
	void (*keep)(void *context, const struct tree_file *f,
		     struct span content);
	void *context;
	/* Keys the hashes of credentials. If NULL, those must not be stored. */
	const struct digest *key;
	struct snapshot_extras *extras; /* may be NULL */
};

struct snapshot {
	struct tree tree;
	int64_t file_written;	/* the latest change to a file */
	int64_t folder_written; /* the latest change to a folder */
	int64_t folder_edited;	/* the same, for folders with no runtime data */
	bool partial;		/* past a limit, or a part could not be read */
	bool hard_linked;	/* some file may be written by another name */
};

/*
 * `path` is a skill's folder, or the real path of an item of another kind.
 * Leaves out skills within this one. Returns -1 with errno set if there is no
 * main file to read. Release the tree even on failure.
 */
int snapshot_take(struct snapshot *shot, const struct snapshot_options *options,
		  const char *path);

#endif
