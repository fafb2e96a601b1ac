/*
 * Edits to an outline, in the layout that its file already has. Each parses
 * the result, and so ends the life of every node. It fails if anything else
 * would then mean something new, and the text must not be saved.
 */
#ifndef SETUP_CONFIG_EDIT_H
#define SETUP_CONFIG_EDIT_H

#include "agent/setup/config_tree.h"
#include "scanner/base/json.h"

/*
 * Adds the items of `more`, an object or an array, at the end of `to`, which
 * is of the same kind or is nothing. `parent` is NULL for the root.
 */
int config_edit_append(struct config_tree *o, const struct yaml *parent,
		       const struct yaml *to, json_object *more);

/* Takes an item out of `from`, but not the comments around it. */
int config_edit_remove(struct config_tree *o, const struct yaml *from,
		       const struct yaml *item);

/* Puts text, as it is, in the place of a node's value. */
int config_edit_replace(struct config_tree *o, const struct yaml *node,
			struct span text);

#endif
