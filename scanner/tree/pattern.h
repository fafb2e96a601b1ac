/* Patterns for the items that are single files. */
#ifndef TREE_PATTERN_H
#define TREE_PATTERN_H

#include "scanner/base/buf.h"
#include "scanner/tree/kind.h"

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

#endif
