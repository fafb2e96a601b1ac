/*
 * Edits one value of a JSON or YAML file, in the layout that the file already
 * has, and keeps every other byte.
 */
#ifndef SETUP_CONFIG_EDIT_H
#define SETUP_CONFIG_EDIT_H

#include "agent/setup/config_tree.h"

/*
 * Each edit below parses the new text, and so frees every old node. An edit
 * fails if another setting would change its meaning; do not save the text then.
 */

/*
 * Adds the items of `more`, an object or an array, at the end of `to`, which is
 * of the same kind or null. `parent` is the parent of `to`; NULL for the root.
 */
int config_edit_append(struct config_tree *tree, const struct yaml *parent,
		       const struct yaml *to, json_object *more);

/* Takes an item out of `from`, but not the comments around it. */
int config_edit_remove(struct config_tree *tree, const struct yaml *from,
		       const struct yaml *item);

/* Replaces a node's value with `text`, which is not quoted or escaped. */
int config_edit_replace(struct config_tree *tree, const struct yaml *node,
			struct span text);

#endif
