/* Finds the paths that a profile's rule stands for, by the settings. */
#ifndef LOAD_PATH_RULE_H
#define LOAD_PATH_RULE_H

#include "scanner/load/harness_config.h"

/*
 * Adds the paths, in the order of the settings files and of their lists. A
 * relative path of the profile's own is looked for as `search` says.
 */
void path_rule_expand(struct harness_config *h, const struct project *project,
		      const struct path_rule *rule, enum search search,
		      struct strings *out);

#endif
