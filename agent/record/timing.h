/* How far a call's times may lie from the write that it made. */
#ifndef RECORD_TIMING_H
#define RECORD_TIMING_H

#include "agent/record/delta.h"
#include "agent/store/claim.h"
#include "scanner/base/clock.h"

/* The kernel stamps files by a clock that lags by up to one tick. */
#define CLOCK_TICK 10

/* A record stamped when it is flushed can be this much later than the write. */
#define LATE_RECORD SECOND

/*
 * A longer call has mostly been waiting, for approval or in the background.
 * Only its end is taken as a time when it wrote.
 */
#define BRIEF_CALL MINUTE

/* How long a call with no result yet is taken to be running. */
#define CALL_MAX (10 * MINUTE)

/*
 * A transcript written in a container or a virtual machine may go by another
 * clock. Then what counts is when the record arrived, give or take this.
 */
#define ARRIVAL (2 * SECOND)

/* A record that arrives further than this from its stamp is of that kind. */
#define CLOCK_SKEW MINUTE

bool is_off_clock(const struct claim *c);

/* How a call bears on a skill. Weakest first. */
enum aim {
	AIM_NAMED, /* it only names the path */
	AIM_ABOVE, /* it changes a folder above */
	AIM_DIRECT,
};

enum aim timing_aim(const struct claim *c, const struct delta_path *path);

/* When a call ran, as against the write. Worst first. */
enum timing {
	TIMING_NONE,
	TIMING_EARLIER,	 /* since the last look, but not at the last write */
	TIMING_PROBABLE, /* it has no result yet, or its times are off */
	TIMING_COVERS,
};

struct fit {
	enum timing timing;
	bool belated;	 /* by its stamps, it began after the write */
	bool may_spell;	 /* its text counts, whenever it ran */
	bool takes_over; /* this version fits better than the one it explains */
};

/* For a claim on one of the delta's paths, and a file written at that time. */
struct fit timing_fit(const struct claim *c, const struct delta_path *path,
		      const struct delta *d, int64_t written);

#endif
