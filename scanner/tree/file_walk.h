/* Finds each item that is a single file, and the files that it imports. */
#ifndef TREE_FILE_WALK_H
#define TREE_FILE_WALK_H

#include "scanner/base/table.h"
#include "scanner/tree/pattern.h"
#include "scanner/tree/walk.h"

/* The most paths that are looked up for one file's imports. */
#define IMPORTS_MAX 1000

/* What the last walk read, so that the next reads only what has changed. */
struct import_cache {
	struct table by_file; /* of struct file_imports, by the path read */
};

void import_cache_release(struct import_cache *cache);

/*
 * Gives each file to w->on_item, with no `dir`. Its `root` is the pattern that
 * found it, or NULL if it is only imported. Then calls `on_links`, if that is
 * not NULL, for each.
 */
void walk_files(const struct walk *w, const struct file_patterns *patterns,
		struct import_cache *cache, links_fn *on_links);

#endif
