/*
 * When to look at a database that has been written. A commit goes to the log
 * first, and is then made visible through shared memory, which raises no event.
 * So any one look may come too early. The first also waits a moment, to serve
 * for a whole burst of commits.
 */
#ifndef WATCH_DB_POLL_H
#define WATCH_DB_POLL_H

#include "scanner/harness/profile.h"

struct db_poll {
	char *path;
	const struct profile *profile;
	int64_t due, delay;
};

/* All zeros is empty. */
struct db_polls {
	struct db_poll *v;
	size_t n, cap;
};

void revisits_release(struct db_polls *all);

/* It has just been written: a few looks follow, ever further apart. */
void revisit_soon(struct db_polls *all, const struct profile *profile,
		  const char *path);

/* It was locked, so this look is not to be the last. */
void revisit_again(struct db_polls *all, const char *path);

/* One that is due, until the next call; or NULL. */
const struct db_poll *revisit_take(struct db_polls *all);

/* By the steady clock, or NEVER. */
int64_t revisits_due(const struct db_polls *all);

/* For a barrier: each that has a look to come gets one at once. */
void revisits_hurry(struct db_polls *all);

#endif
