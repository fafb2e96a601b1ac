/* Applies a profile's `disable` rules to a skill. */
#ifndef LOAD_DISABLE_H
#define LOAD_DISABLE_H

#include "scanner/load/harness_config.h"

/* A skill, as the profile's `disable` rules see it. */
struct disable_subject {
	const char *name;
	const char *path, *real; /* of its file, as found and resolved */
	const struct harness_root *root;
	json_object *front; /* NULL if the harness disregards it */
};

/* The first rule that holds. Adds its key, and the file with it, to `place`. */
const struct disable_rule *disable_find(const struct harness_config *h,
					const struct disable_rules *rules,
					const struct disable_subject *skill,
					struct buf *place);

#endif
