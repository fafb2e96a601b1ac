/* The question that is asked before a skill is served. */
#ifndef REWIND_GATE_H
#define REWIND_GATE_H

#include "agent/store/store.h"
#include "scanner/base/json.h"

/*
 * Answers as answer_resolution() for a name or a path from `cwd`, with or
 * without @N. A skill that is not on record is not allowed, and its state is
 * "unknown". Returns -1, with what is wrong in `why`, if there is no answer.
 */
int gate_resolve(json_object *o, struct store *s, const char *cwd,
		 const char *text, struct buf *why);

#endif
