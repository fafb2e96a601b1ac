/* Will a harness really load the skills that its instructions name? */
#ifndef REACH_REACH_H
#define REACH_REACH_H

#include "scanner/reach/catalog.h"
#include "scanner/reach/keywords.h"

enum reach_verdict {
	VERDICT_REACHABLE,
	VERDICT_DARK,
	VERDICT_DUPLICATE,
	VERDICT_GONE
};

const char *verdict_name(enum reach_verdict verdict);

/* What a name or a path leads to. Owns its strings. */
struct route_verdict {
	char *name;
	enum reach_verdict kind;
	char *reason, *fix; /* either may be NULL */
	char *compare;	    /* for a DUPLICATE: a command, or NULL */
};

struct route {
	const struct route_verdict *verdict;
	const char *file;
	size_t line;
};

struct remark {
	const char *kind;
	char *text;
};

struct reach_report {
	const struct catalog *catalog;
	/* In the order of their first routes. */
	VEC(struct route_verdict *) verdicts;
	VEC(struct route) routes;
	size_t not_skills;
	VEC(struct remark) remarks;
	struct strings unreadable;
	const char *blind;    /* why nothing can be said to pass, or NULL */
	struct strings files; /* that were searched for routes */
};

/*
 * What became of a skill that had the name and no longer has it, as in "it was
 * removed on ...", or NULL. It is asked about every word of an instruction.
 */
typedef const char *departed_fn(void *context, const char *name);

/* What reach_open() is to go by. It is all borrowed. */
struct reach_options {
	const struct profiles *profiles;
	const struct keywords *keywords;
	const struct ignore *ignore;
	const struct strings *more_roots, *more_routes;
	departed_fn *departed;
	void *context;
	bool all;	  /* look for routes inside skills too */
	int64_t deadline; /* as in struct inventory */
};

struct reach {
	struct reach_options options;
	struct project project;
	struct inventory inventory;
	struct harness_config *configs; /* one for each profile */
	struct catalog *catalogs;	/* likewise */
};

void reach_open(struct reach *r, const struct reach_options *options,
		const char *cwd, bool repository_only);
void reach_close(struct reach *r);

/* Is it among the roots that are searched from here? */
bool reach_has_root(const struct reach *r, const char *root);

/* By its index among the profiles. */
bool reach_in_use(struct reach *r, size_t harness);
const struct catalog *reach_catalog(struct reach *r, size_t harness);
void reach_judge(struct reach *r, size_t harness, struct reach_report *out);
void reach_report_release(struct reach_report *report);

#endif
