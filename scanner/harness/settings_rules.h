/* A profile's `settings`: the files in which its harness is configured. */
#ifndef HARNESS_SETTINGS_RULES_H
#define HARNESS_SETTINGS_RULES_H

#include "scanner/base/yaml.h"
#include "scanner/harness/search.h"

struct settings_layer {
	char *path;    /* relative, if the file is a project's */
	char *group;   /* a name for `disable` rules to use, or NULL */
	char *trust;   /* the key of a map that says which projects count */
	char *include; /* the key by which a JSON5 file takes in others */
	enum search search;
	bool strict; /* a comment, a last comma or a wrong choice voids it */
};

/* The values that a strict file may give the members of the map at `key`. */
struct settings_choice {
	char *key;
	struct strings values; /* as JSON */
};

struct settings_rules {
	VEC(struct settings_layer) layers; /* the last counts most */
	VEC(struct settings_choice) choices;
	char *markers; /* the key of the names that mark a project's top */
};

/* Reads from a profile's `loading`. Release the result either way. */
int settings_rules_read(struct settings_rules *rules,
			const struct yaml *loading);
void settings_rules_release(struct settings_rules *rules);

#endif
