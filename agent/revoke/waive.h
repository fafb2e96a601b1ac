/* Plans that waive revocations for one skill. They fail only with a message. */
#ifndef REVOKE_WAIVE_H
#define REVOKE_WAIVE_H

#include "agent/change/plan.h"
#include "agent/config/settings.h"

/* For a skill's latest version. The plan's `why` is the reason. */
int waive_plan(struct plan *p, const struct version *latest, int64_t expires);

/* Ends its waiver, and puts it back in quarantine. */
int waive_plan_undo(struct plan *p, const struct settings *settings,
		    const struct version *latest);

#endif
