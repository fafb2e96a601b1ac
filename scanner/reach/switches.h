/* Whether a flag or a setting turns a skill off. */
#ifndef REACH_SWITCHES_H
#define REACH_SWITCHES_H

#include "scanner/reach/harness_config.h"

/* The skill in question. */
struct switched {
	const char *name;
	const char *route, *real; /* of its file */
	const struct site_root *root;
	json_object *front; /* NULL if the harness disregards it */
};

/* The first rule that holds, with the place that says so added to `why`. */
const struct off_rule *switches_find(const struct harness_config *h,
				     const struct switched *skill,
				     struct buf *why);

#endif
