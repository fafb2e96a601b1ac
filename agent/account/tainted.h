/* How one version holds a revoked source, as far as a session could see it. */
#ifndef ACCOUNT_TAINTED_H
#define ACCOUNT_TAINTED_H

#include "agent/revoke/check.h"
#include "scanner/text/sketch.h"

struct tainted_version {
	enum ground ground; /* GROUND_NONE for a clean version */
	bool wrote;	    /* some of the lines are new in this version */
	/* The version cannot have had the lines before this time. */
	int64_t earliest;
	bool in_description; /* a harness shows that to every session */
	/* The lines, if all are in the main file. Otherwise it is empty. */
	struct strings lines;
};

/* Set `check`, and leave the rest zero. Each version is judged once. */
struct tainted_cache {
	struct revoke_check *check;
	struct table by_seq;
};

/* Borrowed from `all`. A removal, or NULL, is clean. */
const struct tainted_version *tainted_of(struct tainted_cache *all,
					 const struct version *v);
void tainted_cache_release(struct tainted_cache *all);

/* Did a main file with this sketch have all of the lines, or none? */
enum sketch_answer tainted_probe(const struct tainted_version *t,
				 struct span sketch);

#endif
