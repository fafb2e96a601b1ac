/* Judges by its times whether a tool call may have made a write. */
#ifndef ATTRIBUTE_TIMING_H
#define ATTRIBUTE_TIMING_H

#include "agent/attribute/delta.h"
#include "agent/store/call_write.h"
#include "scanner/base/clock.h"

/* How closely a call write names a skill's path, from the weakest. */
enum proximity {
	PROXIMITY_NAMED,  /* it only names the path */
	PROXIMITY_ABOVE,  /* it changes a folder above */
	PROXIMITY_DIRECT, /* it changes the file, or a folder of the skill */
};

enum proximity timing_proximity(const struct call_write *c,
				const struct delta_path *path);

/* When a call ran, relative to the write. From the worst. */
enum timing_grade {
	TIMING_NONE,
	TIMING_EARLIER,	 /* since the last scan, but before the last write */
	TIMING_PROBABLE, /* it has no result yet, or its times are off */
	TIMING_COVERS,	 /* it was running at the time of the write */
};

struct timing {
	enum timing_grade grade;
	bool late; /* by its recorded times, the call began after the write */
	bool text_counts; /* its text may explain lines, whatever the grade */
	/* It explains an older version, but fits this one better. */
	bool takes_over;
};

/* Judges a call write on one of the delta's paths, for a file's write time. */
struct timing timing_judge(const struct call_write *c,
			   const struct delta_path *path, const struct delta *d,
			   int64_t written);

#endif
