/* Applies the rules of `report` to a skill's lines, origins and history. */
#ifndef REPORT_FINDINGS_H
#define REPORT_FINDINGS_H

#include "agent/lineage/lineage.h"
#include "scanner/rule/rulebook.h"

/* Of one rule in one skill. Past it, the skill is not examined in full. */
#define FINDINGS_MAX 1000

/* Owns its strings. */
struct finding {
	char id[17];
	const struct rule *rule;
	const struct version *skill; /* the version that was judged */
	int64_t written;	     /* the version that brought it in */
	struct writer writer;	     /* of that version */
	char *file;
	size_t line;	/* from 1, or 0 for the whole file */
	char *text;	/* the line or a part of it, secrets masked; or NULL */
	char *detail;	/* or NULL */
	bool undecided; /* the pattern gave up */
	struct {
		char *locator; /* NULL if the rule asks for no source */
		char *via;     /* the skill that cites it, or NULL */
		enum source_kind kind;
		enum link link;
		enum evidence evidence;
	} origin;
};

/* Set the first four and zero the rest. */
struct findings {
	struct store *store;
	const struct rulebook *book;
	/* NULL, or a table_add() set of the {skill, version} to judge. */
	const struct table *only;
	int64_t deadline; /* by the steady clock */

	VEC(struct finding) list;
	struct strings unexamined; /* for people: what, and why */
	bool late;		   /* the deadline cut it short */
};

/* Adds those of a version, by file and line. They borrow the version. */
void findings_add(struct findings *f, const struct version *v);
void finding_release(struct finding *f);
void findings_release(struct findings *f);

#endif
