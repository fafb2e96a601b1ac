/* Plans a waiver of the revocations that refuse one skill, or its end. */
#ifndef REVOKE_WAIVE_H
#define REVOKE_WAIVE_H

#include "agent/change/plan.h"
#include "agent/config/settings.h"

/*
 * Takes the skill out of quarantine, or accepts one that is unresolved. Only
 * the first needs an expiry, and a reason, which is the plan's.
 */
int waive_plan(struct plan *p, const struct version *latest, int64_t expires);

/* Ends the skill's waiver, and puts the skill back in quarantine. */
int waive_plan_undo(struct plan *p, const struct settings *settings,
		    const struct version *latest);

#endif
