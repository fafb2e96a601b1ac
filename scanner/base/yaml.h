/* A YAML document as a tree of strings that knows its line numbers. */
#ifndef BASE_YAML_H
#define BASE_YAML_H

#include "scanner/base/buf.h"

#define YAML_DEPTH_MAX 128

enum yaml_type { YAML_NULL, YAML_TEXT, YAML_LIST, YAML_MAP, YAML_ALIAS };

struct yaml {
	enum yaml_type type;
	bool plain;	  /* a scalar with neither quotes nor a tag */
	bool bracketed;	  /* a list or map in [] or {} */
	bool key_only;	  /* a member without a colon, as in {a, b} */
	const char *file; /* borrowed from the caller of yaml_parse() */
	size_t line;
	/* Offsets in the text. A member of a map starts at its key. */
	size_t start, value, end;
	char *key; /* of a member of a map, if the key is a scalar */
	struct yaml *complex_key; /* of a member whose key is a list or a map */
	char *anchor;  /* its &anchor, or the one that an alias names */
	char *text;    /* of a scalar */
	size_t length; /* of `text`, which may hold NULs */
	VEC(struct yaml) items;
};

/* Says why a text is not YAML. The pointers are to constants. */
struct yaml_syntax_error {
	const char *problem; /* libyaml's words, for a list of findings */
	char advice[128];    /* the problem, worded for the file's author */
	size_t offset, line;
	const char *context; /* what was being read, or NULL */
	size_t context_line; /* where `context` began; else `line`, or 0 */
};

/*
 * Reads any YAML in UTF-8 into a list of its documents, each of which starts at
 * its "---". Aliases are never expanded. Returns false with `error` filled in,
 * and raises nothing. Release the list either way.
 */
bool yaml_read(struct yaml *documents, struct span text,
	       struct yaml_syntax_error *error);

/*
 * Reads one of our own files: a map, or nothing. Aliases and repeated keys are
 * refused, and a null has no text. Release the tree either way.
 */
int yaml_parse(struct yaml *root, const char *file, struct span bytes);

/* Leaves an empty node. */
void yaml_release(struct yaml *node);

/* The member of a map, or NULL. `map` may be NULL. */
const struct yaml *yaml_get(const struct yaml *map, const char *key);

/*
 * Raises an error that starts with the node's file and line, and returns -1.
 * The functions below report a wrong value in this way.
 */
int yaml_fault(const struct yaml *node, const char *fmt, ...) PRINTF(2, 3);

/* Requires a map with no key outside `known`, a space-separated list. */
int yaml_check_keys(const struct yaml *map, const char *known);

/* Requires a member that is a single value, and borrows its text. */
int yaml_text(const struct yaml *map, const char *key, const char **text);

/* Copies a member's text to *slot. Leaves *slot alone if the key is absent. */
int yaml_copy(const struct yaml *map, const char *key, char **slot);

/* Adds a list of texts, or a single one. `node` may be NULL. */
int yaml_strings(const struct yaml *node, struct strings *out);

/* yaml_strings() of a member, which may be absent. */
int yaml_list(const struct yaml *map, const char *key, struct strings *out);

/* Calls `read` on each item of a list, or a lone value. `node` may be NULL. */
int yaml_each(const struct yaml *node,
	      int (*read)(void *out, const struct yaml *item), void *out);

/* Reads a number within a range. Leaves *value alone if the key is absent. */
int yaml_number(const struct yaml *map, const char *key, int64_t min,
		int64_t max, int64_t *value);

/*
 * Read a member as its index in the space-separated `names`, or as a boolean.
 * Both leave *value alone if the key is absent.
 */
int yaml_choice(const struct yaml *map, const char *key, const char *names,
		unsigned *value);
int yaml_flag(const struct yaml *map, const char *key, bool *value);

#endif
