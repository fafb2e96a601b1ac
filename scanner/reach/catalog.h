/* All that one harness would offer here, and what each name leads to. */
#ifndef REACH_CATALOG_H
#define REACH_CATALOG_H

#include "scanner/reach/load_status.h"

/* The skills that go by one name, best first. */
struct name_conflict {
	VEC(struct load_status *) skills;
};

struct catalog {
	const struct harness_config *config;
	const struct ignore *ignore;	/* when comparing copies */
	VEC(struct load_status) skills; /* in the order of precedence */
	struct table names;		/* of struct name_conflict */
	struct table best;		/* the best load_status of each file */
};

/* `inv` must have listed every root. Those of other harnesses are foreign. */
void catalog_init(struct catalog *c, const struct harness_config *h,
		  struct inventory *inv, const struct ignore *ignore);
void catalog_release(struct catalog *c);

/* Is this the best of the ways in which the harness sees its file? */
bool catalog_is_best(const struct catalog *c, const struct load_status *o);

/* The distinct files that claim a name. */
struct claimants {
	VEC(const struct load_status *) skills; /* any winner is first */
	bool bundled; /* a skill built into the harness claims it too */
	bool identical;
};

void catalog_claimants(const struct catalog *c, const char *name,
		       struct claimants *out);

/* Says who claims the name, and which of them loads. */
char *claimants_describe(const struct claimants *c, const struct profile *p);

#endif
