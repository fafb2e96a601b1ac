/* Plans the return of all of a pack's skills to one revision. */
#ifndef RESTORE_ROLLBACK_H
#define RESTORE_ROLLBACK_H

#include "agent/change/plan.h"
#include "agent/store/pack.h"

struct rollback {
	const struct pack *revision; /* what comes back */
	/* It comes back as it last stood, with its local edits. */
	bool as_left;
	struct strings notes; /* sentences on what stays as it is */
};

/*
 * Chooses what undoes the pack's last change: a removal, an edit or an update.
 */
void rollback_choose(struct rollback *r, struct store *s,
		     const struct packs *revisions);

/*
 * Adds a part for each skill that differs from r->revision, which points into
 * `revisions`. Skills that later revisions brought are removed. `install` is
 * the latest state.
 */
int rollback_plan(struct rollback *r, struct plan *p,
		  const struct pack *install, const struct packs *revisions);

#endif
