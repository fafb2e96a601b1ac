/* Lists of patterns that choose among the skills of a folder. */
#ifndef LOAD_PATH_FILTER_H
#define LOAD_PATH_FILTER_H

#include "scanner/base/json.h"
#include "scanner/harness/disable_rules.h"

/*
 * Does a list keep this file? "-PATH" drops it; else "+PATH" keeps it; else
 * "!PATTERN" drops it. It must also fit one of the entries that `selects`
 * stands for, if there is any. A path is absolute or counts from `base`, and a
 * pattern may also be a base name. A SKILL.md goes by its folder too.
 */
bool path_filter_keeps(json_object *list, enum selects selects,
		       const char *base, const char *file);

#endif
