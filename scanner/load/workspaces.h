/* The agents of a harness whose project is a workspace, and not the cwd. */
#ifndef LOAD_WORKSPACES_H
#define LOAD_WORKSPACES_H

#include "scanner/load/harness_config.h"

typedef void workspace_fn(struct harness_config *h,
			  const struct project *workspace);

/*
 * Calls `fn` for each agent that counts: with FOR_USER all of them, and for a
 * session the one whose workspace it is in, or else the default. The agent's id
 * is in h->agent, and its entry is the setting "agent". Not for FOR_PROJECT.
 */
void workspaces_visit(struct harness_config *h, const struct project *project,
		      workspace_fn *fn);

#endif
