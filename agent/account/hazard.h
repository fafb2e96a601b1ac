/* How one version holds a revoked source, as far as a session could see it. */
#ifndef ACCOUNT_HAZARD_H
#define ACCOUNT_HAZARD_H

#include "agent/revoke/check.h"
#include "scanner/text/sketch.h"

struct hazard {
	enum ground ground; /* GROUND_NONE for a clean version */
	bool wrote;	    /* some of the lines are new in this version */
	/* The version cannot have had the lines before this time. */
	int64_t earliest;
	bool in_description; /* a harness shows that to every session */
	/* The lines, if all are in the main file. Otherwise it is empty. */
	struct strings lines;
};

/* Set `check`, and leave the rest zero. Each version is judged once. */
struct hazards {
	struct revoke_check *check;
	struct table by_seq;
};

/* Borrowed from `all`. A removal, or NULL, is clean. */
const struct hazard *hazard_of(struct hazards *all, const struct version *v);
void hazards_release(struct hazards *all);

/* Did a main file with this sketch have all of the lines, or none? */
enum sketch_answer hazard_probe(const struct hazard *h, struct span sketch);

#endif
