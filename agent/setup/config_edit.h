/*
 * Edits one value of a JSON or YAML file, in the layout that the file already
 * has, and keeps every other byte.
 */
#ifndef SETUP_CONFIG_EDIT_H
#define SETUP_CONFIG_EDIT_H

#include "scanner/base/json.h"
#include "scanner/base/yaml.h"

enum config_syntax { SYNTAX_JSON, SYNTAX_YAML };

struct config_tree {
	const char *file; /* borrowed, for messages */
	enum config_syntax syntax;
	struct buf text; /* less any byte order mark */
	/* A node with an anchor counts as an alias: neither may be edited. */
	struct yaml root;
};

/*
 * Parses `text` into `root`, replacing any earlier nodes. JSON may have
 * comments. An error names the file and line.
 */
int config_tree_parse(struct config_tree *tree);
void config_tree_release(struct config_tree *tree);

/* Raises an error about the line that holds offset `at`, and returns -1. */
int config_tree_fault(const struct config_tree *tree, size_t at,
		      const char *fmt, ...) PRINTF(3, 4);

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
