/* What a harness reads in a project: settings, roots and instruction files. */
#ifndef REACH_HARNESS_CONFIG_H
#define REACH_HARNESS_CONFIG_H

#include "scanner/base/json.h"
#include "scanner/reach/project.h"

/* A root as one harness reads it here. Owns its strings. */
struct harness_root {
	char *path;
	struct layout layout;
	bool project, untrusted;
	char *plugin, *market; /* or NULL */
};

struct settings_file {
	char *path;
	json_object *root;
};

struct harness_config {
	const struct profile *profile;
	VEC(struct settings_file) files; /* the last counts most */
	VEC(struct harness_root) roots;	 /* the first wins */
	struct strings instructions;	 /* paths of instruction files */
	struct strings errors;		 /* what could not be read, and why */
};

void harness_config_init(struct harness_config *h,
			 const struct project *project,
			 const struct profile *p);
void harness_config_release(struct harness_config *h);

#endif
