/* How a harness decides whether to load from a project. */
#ifndef HARNESS_TRUST_RULES_H
#define HARNESS_TRUST_RULES_H

#include "scanner/base/yaml.h"

struct trust_rules {
	char *listed_in; /* `trusted`: the key of the only trusted projects */
	/* The rest is `trust`, for a file that maps folders to levels. */
	struct strings files;	 /* the first that has a path counts */
	char *distrust, *parent; /* levels */
	char *enabled_by;	 /* a key in the settings */
	char *overridden_by;	 /* a variable: "true" or "false" */
	bool enabled;		 /* unless the settings say otherwise */
	bool spares_roots;	 /* only a project's settings are dropped */
};

/* Reads from a profile's `loading`. Release the result either way. */
int trust_rules_read(struct trust_rules *rules, const struct yaml *loading);
void trust_rules_release(struct trust_rules *rules);

#endif
