/* Carries out lines of the feed. */
#ifndef DAEMON_FEEDER_H
#define DAEMON_FEEDER_H

#include "agent/daemon/engine.h"

struct feed_input {
	struct span lines; /* whole ones */
	const char *cwd;   /* for relative paths; may be NULL */
	/* It may add no root, and name no file to us that is not watched. */
	bool confined;
};

/* Which line was bad, counted from 1, and how. 0 if the store failed. */
struct feed_fault {
	int64_t line;
	struct buf why;
};

/*
 * Takes the lines in one transaction. It stops at the first bad line and
 * returns -1, and the lines before are kept. Returns 1 if one was a write.
 */
int feeder_run(struct engine *e, struct feed_input input,
	       struct feed_fault *fault);

#endif
