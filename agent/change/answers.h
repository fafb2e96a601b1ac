/* What the commands that change skills report, as JSON. */
#ifndef CHANGE_ANSWERS_H
#define CHANGE_ANSWERS_H

#include "agent/store/operation.h"

/*
 * Sets "revocations" to those in force, "refused" to the skills on the disk
 * that they refuse, and "unfinished" to a change that has not ended, or to
 * null.
 */
void answer_status(json_object *o, struct store *s);

#endif
