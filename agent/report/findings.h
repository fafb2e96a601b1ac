/*
 * Applies the rules of `report` to a skill's lines, origins and history.
 *
 * A finding that a pattern, an origin or a writer can describe is a new rule in
 * rules/report.yaml. Any other needs a test in judge_statement(), if it is
 * about a line, or in judge_history(), if it is about a change.
 */
#ifndef REPORT_FINDINGS_H
#define REPORT_FINDINGS_H

#include "agent/lineage/lineage.h"
#include "agent/store/acknowledgement.h"
#include "scanner/rule/rulebook.h"

/* Owns its strings. */
struct finding {
	char id[17];
	const struct rule *rule;
	const struct version *skill; /* the version that was judged */
	int64_t written;      /* the version that introduced the finding */
	struct writer writer; /* of version `written` */
	char *file;
	size_t line;	/* from 1, or 0 for the whole file */
	char *text;	/* the line or a part of it, secrets masked; or NULL */
	char *detail;	/* or NULL */
	bool undecided; /* the pattern gave up */
	struct {
		char *locator; /* NULL if the rule asks for no source */
		char *via;     /* the skill that cites the source, or NULL */
		char *label;   /* both of those, for people */
		int64_t skill; /* if the source is one */
		enum source_kind kind;
		enum link link;
		enum evidence evidence;
	} origin;
	/* Set by report_make(), and borrowed from the report. NULL if open. */
	const struct acknowledgement *acknowledgement;
};

struct findings {
	struct store *store;
	const struct rulebook *book;
	/* Options, which may be set after findings_init(): */
	const struct table *only; /* judge only these {skill, version} keys */
	int64_t deadline;	  /* by the steady clock */

	VEC(struct finding) list;
	struct strings unexamined; /* for people: what was skipped, and why */
	bool late;		   /* the deadline cut the work short */
};

void findings_init(struct findings *f, struct store *s,
		   const struct rulebook *book);
void findings_release(struct findings *f);

/* Adds a version's findings, by file and line. They borrow the version. */
void findings_add(struct findings *f, const struct version *v);
void finding_release(struct finding *f);

#endif
