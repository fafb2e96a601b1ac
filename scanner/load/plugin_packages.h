/* Finds the packages that the settings list: from npm, git or a folder. */
#ifndef LOAD_PLUGIN_PACKAGES_H
#define LOAD_PLUGIN_PACKAGES_H

#include "scanner/load/plugin.h"

/* Adds to h->plugins, by the profile's `plugins.packages`. */
void plugin_packages_find(struct harness_config *h,
			  const struct project *project);

#endif
