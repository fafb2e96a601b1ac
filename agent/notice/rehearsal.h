/*
 * Has the watcher compose the notices that were lately asked for, once changes
 * have stopped, and throw them away. What they rest on is then in the reach
 * cache, and the next hook finds it there. Without a change, nothing is due.
 * A request interrupts the work, which then starts again as after a change.
 */
#ifndef NOTICE_REHEARSAL_H
#define NOTICE_REHEARSAL_H

#include "agent/notice/reach_cache.h"

struct rehearsal {
	const struct settings *settings;
	struct reach_cache *cache;
	int requests;  /* a descriptor that is ready when one has come */
	int64_t head;  /* the chain's length, at the last change */
	uint64_t tick; /* the mirror's, likewise */
	size_t done;   /* notices that have been composed since */
	/* By the steady clock: */
	int64_t due;	/* or NEVER */
	int64_t rested; /* it is not due before this */
};

void rehearsal_init(struct rehearsal *r, const struct settings *settings,
		    struct reach_cache *cache, int requests);

/*
 * Between turns: notes any change, and composes one notice if that is due.
 * cache->mirror must be up to date.
 */
void rehearsal_step(struct rehearsal *r, struct store *s);

/* As rehearsal_step(), but composes all that are left, at once. */
void rehearsal_finish(struct rehearsal *r, struct store *s);

#endif
