/* What the commands that change skills report, as JSON. */
#ifndef CHANGE_ANSWERS_H
#define CHANGE_ANSWERS_H

#include "agent/store/operation.h"

/*
 * Sets "preview", "operation", which is null if none was recorded, and
 * "changes": for each skill, what is or would be done to which path.
 */
void answer_operation(json_object *o, const struct operation *op, bool preview);

/* Only adds the changes to a list. A preview has their warnings. */
void answer_changes(json_object *list, const struct operation *op,
		    bool preview);

/*
 * Sets "revocations" to those in force, "refused" to the skills on the disk
 * that they refuse, and "unfinished" to a change that has not ended, or to
 * null.
 */
void answer_status(json_object *o, struct store *s);

#endif
