/* Which harnesses load each item, in a session that starts in any project. */
#ifndef REACH_LOADERS_H
#define REACH_LOADERS_H

#include "scanner/load/harness_config.h"
#include "scanner/reach/inventory.h"

struct loaded_item {
	char *path; /* real: of a skill's folder, or of the file */
	enum item_kind kind;
	bool imported; /* only another file's @path leads to it */
	VEC(const struct profile *) by; /* may be empty */
};

/* A place below which nothing is known. */
struct unread_place {
	char *path, *cause;
};

/* All zeros is empty. */
struct loaders {
	VEC(struct loaded_item *) items;
	struct table by_path;
	VEC(struct unread_place) unread;
};

/*
 * Reads the disk. A skill that another hides counts as loaded, since that other
 * may go. What lies in `roots` is listed even if no harness loads it.
 */
void loaders_find(struct loaders *out, const struct profiles *profiles,
		  const struct ignore *ignore, const struct strings *projects,
		  const struct strings *roots, int depth);
void loaders_release(struct loaders *l);

/* Returns the item at this real path, which is added if need be. */
struct loaded_item *loaders_add(struct loaders *l, const char *path,
				enum item_kind kind);

/* Adds the harnesses' names: of those that are in use, if any of them is. */
void loaded_item_harnesses(const struct loaded_item *item, struct strings *out);

#endif
