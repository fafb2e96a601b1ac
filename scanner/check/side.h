/* One side of a change: its files, its items, and their hits. */
#ifndef CHECK_SIDE_H
#define CHECK_SIDE_H

#include "scanner/check/items.h"
#include "scanner/rule/hits.h"

struct placed_hit {
	struct hit hit;
	struct checkout_file *file;
	const struct repo_item *item;
	size_t old_line; /* where the base's file has the line, or 0 */
	bool old;	 /* the other side has it too */
};

struct side {
	struct checkout files;
	struct repo_items items;
	VEC(struct placed_hit) hits; /* by file, then by line */
	struct table changed; /* of a head: the paths that were searched on both
				 sides */
};

/*
 * Searches the items of `head`. With a `base`, it searches on both sides only
 * the files that differ, or that count differently, and marks the hits that are
 * old.
 */
void side_search(struct side *head, struct side *base,
		 const struct rulebook *book);
void side_release(struct side *s);

#endif
