/* What the commands that change skills report, as JSON. */
#ifndef REWIND_ANSWERS_H
#define REWIND_ANSWERS_H

#include "agent/store/operation.h"

/*
 * Sets "operation", which is null in a preview, and "changes": for each skill,
 * what is or would be done to which path.
 */
void answer_operation(json_object *o, const struct operation *op);

/* Sets "unfinished" to the operation that has no outcome, or to null. */
void answer_unfinished(json_object *o, struct store *s);

#endif
