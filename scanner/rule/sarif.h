/* A SARIF 2.1.0 log of one run, with all that GitHub's code scanning requires.
 */
#ifndef RULE_SARIF_H
#define RULE_SARIF_H

#include "scanner/base/json.h"

struct sarif_result {
	const char *rule, *level, *message;
	const char *key; /* tells apart a rule's results on one line; or NULL */
	const char *path; /* absolute; it is read, to measure the line */
	const char *base; /* paths below it are written relative; or NULL */
	int64_t line;	  /* from 1, or 0 for the whole file: its first line */
};

json_object *sarif_new(void);

/* `help` says what to do about a result. If NULL, the summary stands for it. */
void sarif_add_rule(json_object *log, const char *id, const char *summary,
		    const char *help);

/* Returns the new result, which the log owns, so that fields can be added. */
json_object *sarif_add_result(json_object *log, const struct sarif_result *r);

/* Marks the run as one that could not look at everything. */
void sarif_add_failure(json_object *log, const char *message);

#endif
