/* The answers of `report` and `acknowledge`. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "agent/report/findings.h"

/* Set the first five and zero the rest. */
struct report {
	struct store *store;
	const char *rules_dir;
	const char *rule; /* the only one to apply, or NULL */
	enum level level; /* the mildest to apply */
	bool all;	  /* list acknowledged findings too */

	struct versions skills; /* the caller may add those to judge */
	bool named;		/* it did */
	struct rulebook book;
	struct findings findings;
	json_object *acknowledgements;
	size_t open, acknowledged; /* counts */
};

/* Judges the given skills, or else all that exist. */
int report_make(struct report *r);
void report_release(struct report *r);

/* NULL if the finding is open. */
json_object *report_acknowledgement(const struct report *r,
				    const struct finding *f);

/* Adds its origin and detail in words, if it has any. */
void report_describe(struct buf *out, const struct finding *f);

void report_json(json_object *o, const struct report *r);

/* Paths below `base`, unless that is NULL, are given from there. */
json_object *report_sarif(const struct report *r, const char *base);

#endif
