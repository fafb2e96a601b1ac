/* How much of skilltrail a platform's feed makes possible. */
#ifndef HARNESS_CONFORMANCE_H
#define HARNESS_CONFORMANCE_H

#include "scanner/base/base.h"

/* Each grade needs all that the grade before it needs. */
enum grade {
	GRADE_NONE,
	GRADE_CAPTURE,
	GRADE_LINEAGE,
	GRADE_REPLAYABLE,
	GRADES
};

const char *grade_name(enum grade grade);

/* GRADES if there is no grade of that name. */
enum grade grade_named(const char *name);

/* How many shortfalls are listed for each grade. The rest are only counted. */
#define SHORTFALLS_LISTED 20

struct conformance {
	enum grade reached;
	bool empty; /* the feed has only blank lines */
	int64_t lines, sessions, sources, writes;
	int64_t missed[GRADES]; /* the number of shortfalls from each grade */
	VEC(struct shortfall {
		enum grade grade;
		int64_t line; /* 0 for the feed as a whole */
		char *reason;
	}) shortfalls;
};

void conformance_judge(struct conformance *c, struct span feed);
void conformance_release(struct conformance *c);

#endif
