/* Will a harness really load the skills that its instructions name? */
#ifndef REACH_REACH_H
#define REACH_REACH_H

#include "scanner/reach/catalog.h"
#include "scanner/reach/mention.h"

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
	/* What a name leads to, and for a DUPLICATE the next; or NULL. */
	const struct load_status *skill, *rival;
	bool by_path, for_person;
};

/* A place where prose asks for a skill. */
struct route {
	const struct route_verdict *verdict;
	const char *file;
	size_t line;
	uint64_t wording; /* these three as in struct mention */
	bool firm, as_skill;
	bool in_skill;
};

/* A place where prose plainly asks for a skill that is nowhere. */
struct missing_route {
	char *name;
	const char *file;
	size_t line;
	uint64_t wording;
};

/* A note about a skill, whether or not a route leads to the skill. */
struct remark {
	const char *kind;
	char *text;
	const struct missing_route *route; /* that it is about, or NULL */
};

struct reach_report {
	const struct catalog *catalog;
	/* In the order of their first routes. */
	VEC(struct route_verdict *) verdicts;
	VEC(struct route) routes;
	VEC(struct missing_route) missing;
	size_t not_skills; /* names and paths that are no skill's */
	VEC(struct remark) remarks;
	struct strings unreadable;
	const char *blind;    /* why nothing can be said to pass, or NULL */
	struct strings files; /* that were searched for routes */
};

/*
 * Says what became of a skill that once had the name, as in "it was removed on
 * ...", or returns NULL. It is called for every word of an instruction file.
 */
typedef const char *departed_fn(void *context, const char *name);

/* The options of reach_open(). Every pointer is borrowed. */
struct reach_options {
	const struct profiles *profiles;
	const struct keywords *keywords;
	const struct ignore *ignore;
	const struct strings *more_roots, *more_routes;
	struct mention_cache *mentions; /* or NULL */
	departed_fn *departed;
	/* Is the file at this real path to be searched? NULL for all. */
	bool (*searches)(void *context, const char *path);
	void *context;
	bool all;      /* look for routes inside skills too */
	bool no_fixes; /* leave `fix` out of each verdict */
	/* As in struct inventory: */
	int64_t deadline;
	int interrupt;
};

struct reach {
	struct reach_options options;
	struct documents documents;
	struct project project;
	struct inventory inventory;
	struct harness_config *configs; /* one for each profile */
	struct catalog *catalogs; /* the same, each made when first used */
};

void reach_open(struct reach *r, const struct reach_options *options,
		const char *cwd, bool repository_only);
void reach_close(struct reach *r);

/* Is `root` among the roots that are searched from this directory? */
bool reach_has_root(const struct reach *r, const char *root);

/* `harness` is an index into the profiles. */
bool reach_in_use(struct reach *r, size_t harness);
void reach_judge(struct reach *r, size_t harness, struct reach_report *out);
void reach_report_release(struct reach_report *report);

/* Returns NULL if no skill has or had the name. */
struct route_verdict *reach_judge_name(struct reach *r, size_t harness,
				       const char *name, bool for_person);
void route_verdict_free(struct route_verdict *verdict);

#endif
