/*
 * A JSON or YAML file as a tree that knows where each value lies, so that one
 * value can be edited and every other byte kept.
 */
#ifndef SETUP_CONFIG_TREE_H
#define SETUP_CONFIG_TREE_H

#include "scanner/base/buf.h"

#define CONFIG_TREE_DEPTH_MAX 128

enum config_syntax { SYNTAX_JSON, SYNTAX_YAML };

enum part_type {
	PART_NOTHING, /* null, or no value at all */
	PART_SCALAR,
	PART_LIST,
	PART_MAP,
	PART_SHARED, /* has a YAML anchor, or is an alias */
};

struct config_node {
	enum part_type type;
	bool bracketed; /* and not laid out by indentation */
	char *key;	/* in a map */
	char *text;	/* of a scalar */
	/* Offsets. An item starts at its key, if it has one. */
	size_t start, value, end;
	VEC(struct config_node) items;
};

struct config_tree {
	const char *file; /* borrowed, for messages */
	enum config_syntax syntax;
	struct buf text; /* less any byte order mark */
	struct config_node root;
};

/* Makes the tree anew from the text. A fault is logged with file and line. */
int config_tree_parse(struct config_tree *o);
void config_tree_release(struct config_tree *o);

/* The member of a map, or NULL. `map` may be NULL. */
const struct config_node *part_get(const struct config_node *map,
				   const char *key);

/* Logs what is wrong at that offset, and returns -1. */
int config_tree_fault(const struct config_tree *o, size_t at, const char *fmt,
		      ...) PRINTF(3, 4);

/* The parsers behind config_tree_parse(). JSON may have comments. */
int config_tree_json(struct config_tree *o);
int config_tree_yaml(struct config_tree *o);

/* The first offset from `at` that is neither space nor a comment. */
size_t config_tree_skip(const struct config_tree *o, size_t at);

#endif
