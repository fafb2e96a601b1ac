/* Takes revoked lines out of an item that is one file, and puts them back. */
#ifndef REVOKE_CUT_H
#define REVOKE_CUT_H

#include "agent/change/plan.h"
#include "agent/revoke/check.h"

/*
 * Adds a part that takes the source's lines out of a latest version, and leaves
 * every other byte. It has a fault if the file would still be refused.
 */
void cut_plan(struct plan *p, struct revoke_check *c,
	      const struct version *latest);

/* A part that took lines out, and that has not been undone. */
struct cut {
	const struct operation *op;
	const struct part *part;
};

struct cuts {
	struct cut *v;
	size_t n, cap;
};

/* Adds the cuts among these operations, newest first. Free out->v. */
void cuts_find(const struct operations *list, struct cuts *out);

/* Would this check take out any of the lines that the cut did? */
bool cut_is_upheld(const struct cut *cut, struct revoke_check *c);

/*
 * Adds a part that puts a cut's lines back, into the file as it is now or as
 * the plan's earlier parts will leave it.
 */
void cut_plan_undo(struct plan *p, const struct cut *cut);

#endif
