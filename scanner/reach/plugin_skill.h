/* How a skill's plugin changes its name, and whether it loads. */
#ifndef REACH_PLUGIN_SKILL_H
#define REACH_PLUGIN_SKILL_H

#include "scanner/reach/load_status.h"

/* Is the item one that the root was added for? */
bool plugin_root_holds(const struct harness_root *root,
		       const struct inventory_item *item);

/* Turns the skill's own names into those that it has in its plugin, if any. */
void plugin_skill_rename(struct load_status *skill,
			 const struct harness_config *h);

/* Demotes a skill that would otherwise load, if its plugin holds it back. */
void plugin_skill_check(struct load_status *skill,
			const struct harness_config *h, json_object *front);

#endif
