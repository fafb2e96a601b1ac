/* Does this machine have what a skill says that it needs? */
#ifndef LOAD_NEEDS_H
#define LOAD_NEEDS_H

#include "scanner/load/harness_config.h"

/*
 * The first name in `wanted`, a list or a text with commas, that is missing;
 * or NULL. The caller frees it. `skill` is the skill's name in the settings.
 */
char *needs_unmet(const struct harness_config *h,
		  const struct disable_rule *rule, json_object *wanted,
		  const char *skill);

#endif
