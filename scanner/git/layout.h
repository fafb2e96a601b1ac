/*
 * Where a repository's folders are; see gitrepository-layout(5). This needs no
 * library, so it also serves for a repository that cannot be read.
 */
#ifndef GIT_LAYOUT_H
#define GIT_LAYOUT_H

#include "scanner/base/buf.h"

/* Owns its strings, which are real paths. */
struct git_layout {
	char *top;    /* the work tree, or NULL for a bare repository */
	char *own;    /* the git folder that has this work tree's HEAD */
	char *common; /* the git folder that all the work trees share */
};

/*
 * Finds the innermost work tree that holds a real path, which need not exist.
 * Each returns false, with `out` zeroed, if there is none.
 */
bool git_layout_around(const char *path, struct git_layout *out);

/* Finds the repository that `git clone PATH` would read. */
bool git_layout_at(const char *path, struct git_layout *out);

void git_layout_release(struct git_layout *l);

/* The ref of the branch that HEAD names, for the caller to free; or NULL. */
char *git_layout_branch(const char *own);

/* Adds the top of each work tree that the repository still has. */
void git_layout_work_trees(const char *common, struct strings *out);

/* Has git held a lock on the work tree around a path since `time`? */
bool git_layout_locked(const char *path, int64_t time);

/* What git is in the middle of, in one work tree. */
struct git_operation {
	const char *name; /* a constant, such as "rebase"; NULL if none */
	bool lock;	  /* git is at work, and does not wait for the user */
};

/*
 * Looks in the git folder of the work tree around a path. A clone that is still
 * checking out holds the lock of the index, as any checkout does. A lock that
 * is not newer than `stale` does not count.
 */
struct git_operation git_layout_operation(const char *path, int64_t stale);

/* A hash that changes with HEAD, its reflog and the repository's config. */
uint64_t git_layout_stamp(const char *own, const char *common);

#endif
