/* Lists of patterns that choose among the skills of a folder. */
#ifndef REACH_PATH_FILTER_H
#define REACH_PATH_FILTER_H

#include "scanner/base/json.h"

/*
 * Does a list keep this file? "-PATH" drops it; else "+PATH" keeps it; else
 * "!PATTERN" drops it. With `selects`, it must also fit a plain pattern, if
 * there is any. A path is absolute or counts from `base`, and a pattern may
 * also be a base name. A SKILL.md goes by its folder too.
 */
bool path_filter_keeps(json_object *list, bool selects, const char *base,
		       const char *file);

#endif
