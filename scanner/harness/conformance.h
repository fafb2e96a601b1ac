/* How much of skilltrail a platform's feed makes possible. */
#ifndef HARNESS_CONFORMANCE_H
#define HARNESS_CONFORMANCE_H

#include "scanner/base/buf.h"
#include "scanner/base/table.h"

/* Each grade needs all that the one before does. */
enum grade {
	GRADE_NONE,
	GRADE_CAPTURE,
	GRADE_LINEAGE,
	GRADE_REPLAYABLE,
	GRADES
};

/* A name that is not known gives GRADES. */
const char *grade_name(enum grade grade);
enum grade grade_named(const char *name);

/* How many shortfalls are listed for each grade. The rest are only counted. */
#define SHORTFALLS_LISTED 20

/* Starts as all zeros. */
struct conformance {
	int64_t lines, sources, writes;
	struct table sessions;
	int64_t missed[GRADES]; /* how often each was fallen short of */
	VEC(struct shortfall {
		enum grade grade;
		int64_t line; /* 0 for the feed as a whole */
		char *reason;
	}) shortfalls;
};

void conformance_take(struct conformance *c, struct span line);

/* Once, after the last line. */
enum grade conformance_finish(struct conformance *c);
void conformance_release(struct conformance *c);

#endif
