/* Carries out lines of the feed. */
#ifndef WATCH_FEEDER_H
#define WATCH_FEEDER_H

#include "agent/watch/engine.h"

/* Which line was bad, counted from 1, and how. 0 if the store failed. */
struct feed_fault {
	int64_t line;
	struct buf why;
};

/*
 * Takes whole lines, with relative paths from `cwd`, in one transaction. It
 * stops at the first bad line and returns -1, and the lines before are kept.
 */
int feeder_run(struct engine *e, struct span lines, const char *cwd,
	       struct feed_fault *fault);

#endif
