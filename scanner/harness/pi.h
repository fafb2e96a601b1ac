/* What the readers of harnesses that are built on Pi share with its own. */
#ifndef HARNESS_PI_H
#define HARNESS_PI_H

#include "scanner/harness/reader.h"

/* Describes a call to one of Pi's tools. */
void pi_describe(struct action *a, const char *cwd, const char *name,
		 json_object *arguments);

/* Does an answer have calls? Those of one that broke off are never run. */
bool pi_makes_calls(json_object *message);

#endif
