/* All that one harness would offer here, and what each name leads to. */
#ifndef REACH_CATALOG_H
#define REACH_CATALOG_H

#include "scanner/reach/load_status.h"

/* The skills that go by one name, best first. */
struct named_skills {
	VEC(struct load_status *) skills;
};

struct catalog {
	const struct harness_config *config;
	const struct ignore *ignore;	/* when comparing copies */
	VEC(struct load_status) skills; /* in the order of precedence */
	struct table names;		/* of struct named_skills */
	struct table best; /* from a file to its best load_status */
};

/* `inv` must have listed every root, including those of other harnesses. */
void catalog_init(struct catalog *c, const struct harness_config *h,
		  struct inventory *inv, const struct ignore *ignore);
void catalog_release(struct catalog *c);

/* Of all the paths to the skill's file, does this one have the best state? */
bool catalog_is_best(const struct catalog *c, const struct load_status *skill);

/* The distinct files that answer to a name. The caller frees skills.v. */
struct name_match {
	VEC(const struct load_status *) skills; /* any winner is first */
	bool bundled;	/* a skill built into the harness has the name too */
	bool identical; /* there are several, with the same content */
};

void catalog_match(const struct catalog *c, const char *name,
		   struct name_match *out);

/* Says which skills have the name, and which of them loads. */
char *name_match_describe(const struct name_match *m, const struct profile *p);

#endif
