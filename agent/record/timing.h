/* How far a call's times may lie from the write that it made. */
#ifndef RECORD_TIMING_H
#define RECORD_TIMING_H

#include "agent/store/claim.h"
#include "scanner/base/clock.h"

/* The kernel stamps files by a clock that lags by up to one tick. */
#define CLOCK_TICK 10

/* A record stamped when it is flushed can be this much later than the write. */
#define LATE_RECORD SECOND

/* How long a call with no result yet is taken to be running. */
#define CALL_MAX (10 * MINUTE)

/*
 * A transcript written in a container or a virtual machine may go by another
 * clock. Then what counts is when the record arrived, give or take this.
 */
#define ARRIVAL (2 * SECOND)

/* A record that arrives further than this from its stamp is of that kind. */
#define CLOCK_SKEW MINUTE

static inline bool is_off_clock(const struct claim *c)
{
	int64_t last = c->ended == NEVER ? c->at.time : c->ended;

	return llabs(c->arrived - last) > CLOCK_SKEW;
}

#endif
