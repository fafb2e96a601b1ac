/* A YAML document as a tree of strings that knows its line numbers. */
#ifndef BASE_YAML_H
#define BASE_YAML_H

#include "scanner/base/buf.h"

#define YAML_DEPTH_MAX 128

enum yaml_type { YAML_NULL, YAML_TEXT, YAML_LIST, YAML_MAP };

struct yaml {
	enum yaml_type type;
	const char *file; /* borrowed from the caller of yaml_parse() */
	size_t line;
	char *key; /* in a map */
	char *text;
	VEC(struct yaml) items;
};

/*
 * Reads a map, or nothing, from a file as people save it. Aliases and
 * repeated keys are refused. A fault is logged with its file and line.
 * Release the tree either way.
 */
int yaml_parse(struct yaml *root, const char *file, struct span bytes);
void yaml_release(struct yaml *node);

/* The member of a map, or NULL. */
const struct yaml *yaml_get(const struct yaml *map, const char *key);

/* The rest log what is wrong, with the node's place, and return -1. */
int yaml_fault(const struct yaml *node, const char *fmt, ...) PRINTF(2, 3);

/* Requires a map whose keys are all among these, separated by spaces. */
int yaml_check_keys(const struct yaml *map, const char *known);

/* Requires the member, and that it is text. */
int yaml_text(const struct yaml *map, const char *key, const char **text);

/* Puts a copy of a text in *slot, which it leaves alone if the key is absent.
 */
int yaml_copy(const struct yaml *map, const char *key, char **slot);

/* Adds a list of texts, or a single one. `node` may be NULL. */
int yaml_strings(const struct yaml *node, struct strings *out);

/* Leaves the value alone if the key is absent. */
int yaml_number(const struct yaml *map, const char *key, int64_t min,
		int64_t max, int64_t *value);

/*
 * A member as its index among `names`, which have spaces between them, or as
 * true or false. Both leave the value alone if the key is absent.
 */
int yaml_choice(const struct yaml *map, const char *key, const char *names,
		unsigned *value);
int yaml_flag(const struct yaml *map, const char *key, bool *value);

#endif
