/* The JSON and SARIF forms of what `reach` finds. */
#ifndef NOTICE_VERDICTS_H
#define NOTICE_VERDICTS_H

#include "scanner/reach/reach.h"
#include "scanner/rule/sarif.h"

/* Fills in one element of "harnesses". */
void verdicts_encode(json_object *o, const struct reach_report *report);

/* A SARIF log with the rules of `reach`, and no results yet. */
json_object *verdicts_sarif_new(void);
void verdicts_sarif_add(json_object *log, const struct project *project,
			const struct reach_report *report);

#endif
