/* Finds the tool calls in a model's JavaScript, without running it. */
#ifndef HARNESS_SCRIPT_H
#define HARNESS_SCRIPT_H

#include "scanner/base/json.h"

/*
 * Moves past the next use of "tools.NAME", and returns false if there is none.
 * `arguments`, which the caller puts, is NULL unless the tool is called with an
 * object that holds only literals.
 */
bool script_next_call(struct span *script, struct span *name,
		      json_object **arguments);

#endif
