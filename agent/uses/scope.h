/*
 * Whether a session could load an item, by its harness and its folder. This
 * goes by the harness's settings as they are today.
 */
#ifndef USES_SCOPE_H
#define USES_SCOPE_H

#include "agent/store/load.h"
#include "agent/uses/timeline.h"
#include "scanner/load/harness_config.h"

struct scopes {
	const struct profiles *profiles; /* borrowed; set it, and no more */
	struct documents documents;
	struct table places; /* by harness and folder */
};

/* False if the session's harness has no profile. */
bool scope_holds(struct scopes *s, const struct activity *session,
		 const struct timeline *item);
void scopes_release(struct scopes *s);

#endif
