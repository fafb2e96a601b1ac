/* Finds the plugins that load because of the folder in which they lie. */
#ifndef LOAD_PLUGIN_FOLDERS_H
#define LOAD_PLUGIN_FOLDERS_H

#include "scanner/load/plugin.h"

/* Adds to h->plugins, by the profile's `plugins.folders`. */
void plugin_folders_find(struct harness_config *h,
			 const struct project *project);

#endif
