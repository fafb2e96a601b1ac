/* What one harness reads at a site: settings, roots and instruction files. */
#ifndef REACH_HARNESS_CONFIG_H
#define REACH_HARNESS_CONFIG_H

#include "scanner/base/json.h"
#include "scanner/reach/project.h"

/* A root as one harness reads it here. Owns its strings. */
struct site_root {
	char *path;
	struct layout layout;
	bool project, untrusted;
	char *plugin, *market; /* or NULL */
};

struct settings_file {
	char *path;
	json_object *root;
};

/* One harness at a site. */
struct harness_config {
	const struct profile *profile;
	VEC(struct settings_file) files; /* the last counts most */
	VEC(struct site_root) roots;	 /* the first wins */
	struct strings instructions;	 /* the files that it reads */
	struct strings troubles;	 /* what could not be read, and why */
};

void setting_init(struct harness_config *h, const struct project *s,
		  const struct profile *p);
void setting_release(struct harness_config *h);

/* Copies the strings. A root that is there already keeps its place. */
void setting_add_root(struct harness_config *h, struct site_root root);

/* The caller's. NULL, and one more trouble, if the file cannot be read. */
json_object *setting_read(struct harness_config *h, const char *path);

#endif
