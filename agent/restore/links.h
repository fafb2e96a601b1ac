/* Plans the return of the links that led to a skill. */
#ifndef RESTORE_LINKS_H
#define RESTORE_LINKS_H

#include "agent/change/plan.h"
#include "agent/store/link.h"

/*
 * Fills `out` with the links that a restore of `v` should leave in place: those
 * of p->as_of, or else of the version. A version that is in service gets the
 * links that it lost last. Returns false if the record has no links for the
 * skill at all.
 */
bool links_wanted(const struct plan *p, const struct version *v,
		  struct skill_links *out);

/*
 * Adds a step to the plan's last part for each link that is missing. One that
 * cannot come back gets a note instead. Returns whether any of the links will
 * lead to the skill.
 *
 * A missing SKILL.md gets no step, and is added to `wrappers`: the folder that
 * it lies in is a skill of its own.
 */
bool links_plan(struct plan *p, const struct skill_links *wanted,
		struct skill_links *wrappers);

/* With these links in place, did an absolute folder lead to the version? */
bool links_led_from(const struct skill_links *links, const char *dir,
		    const struct version *v);

#endif
