/*
 * Finds the repositories and the uncommitted work that a planned move would
 * take along. It reads git's index, and runs nothing.
 */
#ifndef CHANGE_UNCOMMITTED_H
#define CHANGE_UNCOMMITTED_H

#include "agent/store/operation.h"

/*
 * Adds {kind, path, text} to the list for each finding in what the part moves
 * out of its skill's place. The kinds are in skilltrail-json(5).
 */
void uncommitted_warn(json_object *warnings, const struct part *part);

#endif
