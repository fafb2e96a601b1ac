/* Patterns for the items that are single files. */
#ifndef TREE_PATTERN_H
#define TREE_PATTERN_H

#include "scanner/tree/kind.h"
#include "scanner/tree/mirror.h"

/* The most folders and files that one pattern's wildcards stand for. */
#define PATTERN_NAMES_MAX 20000

/*
 * An absolute path. In a component, '*' stands for any characters, and the
 * component "**" stands for any number of folders.
 */
struct file_pattern {
	char *path;
	enum item_kind kind;
};

struct file_patterns {
	struct file_pattern *v;
	size_t n, cap;
};

/* Copies the path. */
void file_patterns_add(struct file_patterns *list, enum item_kind kind,
		       const char *path);
void file_patterns_release(struct file_patterns *list);

/* Does the path fit the pattern? Both are absolute, or neither is. */
bool pattern_fits(const char *pattern, const char *path);

/*
 * Takes a relative pattern for what is in a folder, and one name there. Adds to
 * `below` the patterns for what is within that name. An empty one means that
 * the name itself fits.
 */
void pattern_descend(const struct file_pattern *pattern, struct span name,
		     struct file_patterns *below);

struct pattern_search {
	struct mirror *mirror;
	/* `file` is NULL, and `error` is set, if `path` could not be read. */
	void (*found)(void *context, const char *path, struct node *file,
		      int error);
	void *context;
};

/*
 * Reports each file that fits, through any links. Only the folders that a
 * wildcard stands in are listed. Past the limit, the error is E2BIG.
 */
void pattern_expand(const struct pattern_search *search, const char *pattern);

#endif
