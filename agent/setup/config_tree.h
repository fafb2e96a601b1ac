/* Parses a JSON, JSON5 or YAML file into nodes that know their offsets. */
#ifndef SETUP_CONFIG_TREE_H
#define SETUP_CONFIG_TREE_H

#include "scanner/base/json.h"
#include "scanner/base/yaml.h"

enum config_syntax { SYNTAX_JSON, SYNTAX_JSON5, SYNTAX_YAML };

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

/* The first offset from `at` that is neither space nor a comment. */
size_t config_tree_skip_space(const struct config_tree *tree, size_t at);

#endif
