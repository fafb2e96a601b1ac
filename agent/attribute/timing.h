/* How far a call's times may lie from the write that it made. */
#ifndef ATTRIBUTE_TIMING_H
#define ATTRIBUTE_TIMING_H

#include "agent/attribute/delta.h"
#include "agent/store/call_write.h"
#include "scanner/base/clock.h"

/* How a call bears on a skill. Weakest first. */
enum aim {
	AIM_NAMED, /* it only names the path */
	AIM_ABOVE, /* it changes a folder above */
	AIM_DIRECT,
};

enum aim timing_aim(const struct call_write *c, const struct delta_path *path);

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
struct fit timing_fit(const struct call_write *c, const struct delta_path *path,
		      const struct delta *d, int64_t written);

#endif
