/*
 * When to look at a database that has been written. A commit goes to the log
 * first, and is then made visible through shared memory, which raises no event.
 * So any one look may come too early. The first also waits a moment, to serve
 * for a whole burst of commits.
 */
#ifndef WATCH_REVISIT_H
#define WATCH_REVISIT_H

#include "scanner/tree/profile.h"

struct revisit {
	char *path;
	const struct profile *profile;
	int64_t due, delay;
};

/* All zeros is empty. */
struct revisits {
	struct revisit *v;
	size_t n, cap;
};

void revisits_release(struct revisits *all);

/* It has just been written: a few looks follow, ever further apart. */
void revisit_soon(struct revisits *all, const struct profile *profile,
		  const char *path);

/* It was locked, so this look is not to be the last. */
void revisit_again(struct revisits *all, const char *path);

/* One that is due, until the next call; or NULL. */
const struct revisit *revisit_take(struct revisits *all);

/* By the steady clock, or NEVER. */
int64_t revisits_due(const struct revisits *all);

/* For a barrier: each that has a look to come gets one at once. */
void revisits_hurry(struct revisits *all);

#endif
