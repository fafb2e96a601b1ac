/* A profile's `loading.plugins`: where its harness finds plugins. */
#ifndef HARNESS_PLUGIN_RULES_H
#define HARNESS_PLUGIN_RULES_H

#include "scanner/base/yaml.h"

struct plugin_rules {
	char *folders, *index;
	bool prefix, bare;
};

/* `map` may be NULL. Release the result either way. */
int plugin_rules_read(struct plugin_rules *rules, const struct yaml *map);
void plugin_rules_release(struct plugin_rules *rules);

#endif
