/* Turns a place that a profile names into paths, by the harness's settings. */
#ifndef REACH_PLACE_H
#define REACH_PLACE_H

#include "scanner/reach/harness_config.h"

/*
 * Adds the paths, in the order of the settings files and of their lists. A
 * relative path of the profile's own is looked for as `search` says.
 */
void place_paths(struct harness_config *h, const struct project *project,
		 const struct place_rule *rule, enum search search,
		 struct strings *out);

#endif
