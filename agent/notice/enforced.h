/* What the watcher has taken out of service, for the notice to tell. */
#ifndef NOTICE_ENFORCED_H
#define NOTICE_ENFORCED_H

#include "agent/notice/composer.h"
#include "agent/store/enforcement.h"

/* Each path is listed once, newest first. It borrows from `operations`. */
struct enforced {
	struct enforced_item {
		const char *path;
		int64_t revocation;
	} * v;
	size_t n, cap;
	struct operations operations;
};

/*
 * Lists what would have loaded here and has not been told here. A worktree's
 * first notice has all of its own items of the last month.
 */
void enforced_get(struct enforced *out, const struct composer *c);
void enforced_release(struct enforced *list);

#endif
