/* Decides which of the plugins that were found are switched on. */
#ifndef LOAD_PLUGIN_ENABLEMENT_H
#define LOAD_PLUGIN_ENABLEMENT_H

#include "scanner/load/plugin.h"

/* Turns off those of h->plugins that would not load in this project. */
void plugin_enablement_apply(struct harness_config *h,
			     const struct project *project);

#endif
