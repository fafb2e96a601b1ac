/* Works out where a plugin keeps its skills, commands and other items. */
#ifndef LOAD_PLUGIN_PARTS_H
#define LOAD_PLUGIN_PARTS_H

#include "scanner/load/plugin.h"

/* Adds the roots and the patterns of `p` to `h`, whether or not it loads. */
void plugin_parts_add(struct harness_config *h, struct plugin *p);

/* Turns `p` off if its entry and its manifest both claim to define it. */
void plugin_parts_check(const struct harness_config *h, struct plugin *p);

#endif
