/* Decides which of the plugins that were found are switched on. */
#ifndef REACH_PLUGIN_ENABLEMENT_H
#define REACH_PLUGIN_ENABLEMENT_H

#include "scanner/reach/plugin.h"

/* Turns off those of h->plugins that would not load in this project. */
void plugin_enablement_apply(struct harness_config *h,
			     const struct project *project);

#endif
