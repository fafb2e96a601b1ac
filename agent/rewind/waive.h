/* Plans that waive revocations for one skill. They fail only with a message. */
#ifndef REWIND_WAIVE_H
#define REWIND_WAIVE_H

#include "agent/config/settings.h"
#include "agent/rewind/plan.h"

/* For a skill's latest version. The plan's `why` is the reason. */
int waive_plan(struct plan *p, const struct version *latest, int64_t expires);

/* Ends its waiver, and puts it back in quarantine. */
int waive_plan_undo(struct plan *p, const struct settings *settings,
		    const struct version *latest);

#endif
