/* Finds the copies in worktrees where no session has been yet. */
#ifndef RECORD_WORKTREES_H
#define RECORD_WORKTREES_H

#include "agent/record/recorder.h"

/* Makes a project of each other work tree of a project that has skills. */
void worktrees_learn(struct recorder *r);

/* What worktrees_follow() remembers. All zeros is empty. */
struct followed_worktrees {
	struct table commons; /* the repository of each linked work tree */
	struct map seen; /* from the hash of an entry's path to its tick + 1 */
};

/*
 * Has the mirror report the new work trees of each project's repository, and
 * makes a project of each. Call it before each walk.
 */
void worktrees_follow(struct followed_worktrees *f, struct recorder *r,
		      struct mirror *m);
void followed_worktrees_release(struct followed_worktrees *f);

#endif
