/* The JSON and SARIF forms of what `reach` finds. */
#ifndef NOTICE_REPORT_H
#define NOTICE_REPORT_H

#include "scanner/reach/reach.h"

/* Fills in one element of "harnesses". */
void report_json(json_object *o, const struct reach_report *report);

/* A SARIF 2.1.0 log with no results yet. */
json_object *report_sarif_new(void);
void report_sarif_add(json_object *log, const struct site *site,
		      const struct reach_report *report);

/* For a run that had no harness to look at. */
void report_sarif_blind(json_object *log, const char *why);

#endif
