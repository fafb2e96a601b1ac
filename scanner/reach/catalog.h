/* All that one harness would offer here, and what each name leads to. */
#ifndef REACH_CATALOG_H
#define REACH_CATALOG_H

#include "scanner/reach/load_status.h"

/* The offers that go by one name, best first. */
struct name_conflict {
	VEC(struct load_status *) offers;
};

struct catalog {
	const struct harness_config *setting;
	const struct ignore *ignore;	/* when comparing copies */
	VEC(struct load_status) offers; /* in the order of precedence */
	struct table names;		/* of struct name_conflict */
	struct table best;		/* the best offer of each file */
};

/* `inv` has every shelf already. Another harness's are foreign. */
void catalog_init(struct catalog *c, const struct harness_config *h,
		  struct inventory *inv, const struct ignore *ignore);
void catalog_release(struct catalog *c);

/* Is this the offer that stands for its file? */
bool catalog_is_best(const struct catalog *c, const struct load_status *o);

/* The distinct files that claim a name. */
struct claimants {
	VEC(const struct load_status *)
	offers;	      /* the winner first, if there is one */
	bool bundled; /* and so does a part of the harness */
	bool identical;
};

void catalog_claimants(const struct catalog *c, const char *name,
		       struct claimants *out);

/* Says who claims the name, and which of them loads. */
char *claimants_describe(const struct claimants *c, const struct profile *p);

#endif
