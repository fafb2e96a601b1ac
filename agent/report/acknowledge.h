/* Picking the findings that a person acknowledges, and recording it. */
#ifndef REPORT_ACKNOWLEDGE_H
#define REPORT_ACKNOWLEDGE_H

#include "agent/report/report.h"

/*
 * Returns a list of the findings whose ids start with one of `ids`, or of all
 * if there are none; or NULL after saying what is wrong. They are the report's
 * open ones or, with `undo`, those acknowledged in its skills and by its rule,
 * whether or not they are still found.
 */
json_object *acknowledge_pick(struct report *r, char **ids, size_t n,
			      bool undo);

#endif
