/* Carries out lines of the feed. */
#ifndef DAEMON_FEEDER_H
#define DAEMON_FEEDER_H

#include "agent/daemon/engine.h"

struct feed_input {
	struct span lines; /* whole ones */
	const char *cwd;   /* for relative paths; may be NULL */
	/* The feed may add no root, and have no unwatched file read. */
	bool confined;
};

/*
 * Ingests the lines in one transaction, and returns 1 if one was a write. It
 * stops at a bad line, and keeps the lines before. On failure, `bad_line` is
 * the number of that line, from 1, or 0 if the store failed.
 */
int feeder_run(struct engine *e, struct feed_input input, int64_t *bad_line);

#endif
