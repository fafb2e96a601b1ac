/*
 * Finds the repositories and uncommitted work that a planned move would take.
 */
#ifndef CHANGE_UNCOMMITTED_H
#define CHANGE_UNCOMMITTED_H

#include "agent/store/operation.h"

struct uncommitted_files {
	struct strings listed; /* only the first, if there are many */
	int64_t count;
};

struct move_warning {
	const char *kind; /* as in skilltrail-json(5) */
	char *path, *text;
	struct uncommitted_files modified, untracked;
};

struct move_warnings {
	struct move_warning *v;
	size_t n, cap;
};

/* Adds the warnings for a part. It reads git's index, and runs no program. */
void uncommitted_warn(struct move_warnings *warnings, const struct part *part);

/*
 * Has the repository at `top` anything that a new clone would lack: commits
 * that were made in it, a stash, worktrees, or uncommitted files? True if that
 * is not known.
 */
bool uncommitted_is_worked_in(const char *top);

void move_warning_encode(json_object *o, const struct move_warning *w);
void move_warnings_release(struct move_warnings *warnings);

#endif
