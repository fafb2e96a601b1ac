/* The findings in a set of skills, and their forms as text, JSON and SARIF. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "agent/report/findings.h"
#include "agent/store/label.h"

struct report {
	struct store *store;
	const char *rules_dir;
	/* Options, which may be set after report_init(): */
	struct versions skills; /* to judge; if none, all that exist */
	struct packs plugins;	/* whose own files are judged beside those */
	const char *rule;	/* the only rule to apply, or NULL */
	enum level level;	/* the mildest to list */
	bool quiet;		/* list quiet findings too */
	bool all;		/* list acknowledged ones too */
	bool confined;		/* as in struct findings */

	bool named; /* the caller chose the skills */
	struct rulebook book;
	struct findings findings;
	struct item_count count;   /* of `skills` */
	size_t open, acknowledged; /* counts of findings */
};

void report_init(struct report *r, struct store *s, const char *rules_dir);

/* Adds a pack's items to those to judge: as installed, or else as they are. */
void report_add_pack(struct report *r, const struct pack *p, bool installed);

int report_make(struct report *r);
void report_release(struct report *r);

/* Was there no item to judge, and no plugin named? */
bool report_is_empty(const struct report *r);

/* Adds where a finding came from, and its detail, in words. */
void finding_format(struct buf *out, const struct finding *f);

void report_encode(json_object *o, const struct report *r);

/* Paths below `base`, unless that is NULL, are given relative to it. */
json_object *report_sarif(const struct report *r, const char *base);

#endif
