/* How a work tree's HEAD came to a commit, by the messages in its reflog. */
#ifndef GIT_HEAD_LOG_H
#define GIT_HEAD_LOG_H

#include "scanner/git/tips.h"

/* Appends the reflog of the work tree at `top`, if it can be read. */
void head_log_read(struct buf *log, const char *top);

/* Was the work tree cloned, and did the commit come from elsewhere? */
bool head_log_cloned(struct span log, const char *commit);

/* Was the commit made in this work tree, other than by a merge? */
bool head_log_made(struct span log, const char *commit);

/*
 * Did HEAD get there by a reset, a rebase or a merge that was no fast-forward?
 */
bool head_log_rewrote(struct span log, const char *commit);

/* A move that changes the work tree, as a commit does not. */
struct head_move {
	struct git_id old, new;
	int64_t began, ended; /* in whole seconds */
	bool pull; /* it took in a remote's commits, by whichever command */
};

struct head_moves {
	struct head_move *v;
	size_t n, cap;
};

/*
 * Adds the moves, oldest first. A rebase is one move. `remotes` has the names
 * of the repository's remotes.
 */
void head_log_moves(struct span log, const struct strings *remotes,
		    struct head_moves *out);

#endif
