/*
 * What a git repository says of itself. Each call waits for the reader, unless
 * the answer is cached. Nothing is started for a folder outside a repository.
 */
#ifndef GIT_REPOSITORY_H
#define GIT_REPOSITORY_H

#include "scanner/base/buf.h"
#include "scanner/git/layout.h"

/* Owns its strings. */
struct git_repository {
	char *top;    /* of this work tree */
	char *own;    /* the git folder that has this work tree's HEAD */
	char *common; /* the real path of the shared git folder */
	/*
	 * The branch's remote, else origin, else the first; without
	 * credentials, and absolute if it is a path. NULL if there is none.
	 */
	char *remote;
	/* The remote "upstream", which is a fork's original, in that form. */
	char *upstream;
	/*
	 * Equal for all worktrees and clones: git_remote_key() of origin, or of
	 * the first remote, whichever branch is checked out. If that is a local
	 * repository, its identity. Without a remote, `common`.
	 */
	char *identity;
	struct strings remote_keys; /* of every remote that is no path */
	char *head;		    /* the commit, or NULL */
	bool linked;		    /* a linked worktree */
	char *problem; /* why it, or its history, cannot be read; or NULL */
	bool shallow;  /* the only problem is that old commits are left out */
};

/*
 * Describes the innermost work tree that holds a real path, which need not
 * exist. False, with `out` zeroed, if there is none. With a `problem`, the rest
 * is filled in as far as it is known.
 */
bool git_repository_of(const char *dir, struct git_repository *out);
void git_repository_release(struct git_repository *r);

/* Only its `remote`, or unless `name` is NULL, that remote. Free the result. */
char *git_remote_of(const struct git_layout *l, const char *name);

/*
 * Only its `problem`, likewise. This also reads the recent history of some of
 * these skills' folders, which are within the work tree.
 */
char *git_problem_of(const struct git_layout *l, const struct strings *folders);

/*
 * Did the skill in `dir` come, go or change by a checkout? By the reflog, the
 * last move of HEAD that changed the folder must be a checkout, a switch or a
 * reset, and must come after the folder was `written`. And HEAD must have its
 * SKILL.md just if the disk has. `dir` may also be an item that is one file.
 */
bool git_switched(const struct git_repository *r, const char *dir,
		  int64_t written);

/* Is this a blob of the repository whose shared git folder is `common`? */
bool git_has_content(const char *common, struct span bytes);

#endif
