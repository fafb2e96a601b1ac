/* What the watcher has taken out of service, for the notice to tell. */
#ifndef NOTICE_ENFORCED_H
#define NOTICE_ENFORCED_H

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
 * Lists what no session has heard of, which is all after entry `heard`; and the
 * project's own items after entry `heard_here`, which only another project may
 * have heard of. `project` is its top folder.
 */
void enforced_get(struct enforced *out, struct store *s, int64_t heard,
		  const char *project, int64_t heard_here);
void enforced_release(struct enforced *list);

#endif
