/* Finds the plugins that come from marketplaces, installed or read in place. */
#ifndef LOAD_PLUGIN_INDEX_H
#define LOAD_PLUGIN_INDEX_H

#include "scanner/load/plugin.h"

/* Adds to h->plugins, by the profile's `index`, `enabled` and `markets`. */
void plugin_index_find(struct harness_config *h, const struct project *project);

#endif
