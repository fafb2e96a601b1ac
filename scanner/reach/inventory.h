/*
 * Everything in some roots that is a skill or was meant to be one, by every
 * path that leads to it. What a harness makes of each is decided elsewhere.
 */
#ifndef REACH_INVENTORY_H
#define REACH_INVENTORY_H

#include "scanner/base/table.h"
#include "scanner/tree/frontmatter.h"
#include "scanner/tree/mirror.h"

#define INVENTORY_DEPTH_MAX 64
#define INVENTORY_FOLDERS_MAX 50000

/* One real file, however many paths lead to it. */
struct skill_file {
	char *path;
	struct frontmatter front;
	int64_t size;
	int error; /* if it could not be read */
};

enum shape {
	SHAPE_SKILL,
	SHAPE_MISCASED, /* skill.md, SKILL.MD */
	SHAPE_FLAT,	/* any other NAME.md outside a skill */
	SHAPE_BROKEN,	/* a link that leads nowhere, or a FIFO or the like */
};

struct item {
	enum shape shape;
	char *path; /* below the root: of the file, or of a broken link */
	struct skill_file *file; /* NULL if it is broken */
	int error;		 /* then why, for a link */
	int depth;		 /* of its folder */
	int outer;		 /* of the nearest skill around it, or -1 */
	bool linked_folder, linked_file;
};

struct root_listing {
	char *root;
	VEC(struct item) items; /* the shallowest first, then by name */
	struct strings errors;
	int cut;       /* the depth from which folders were left out, or 0 */
	bool too_deep; /* some lay below INVENTORY_DEPTH_MAX */
};

/* All zeros is empty. */
struct inventory {
	struct mirror mirror;
	VEC(struct root_listing *) listings;
	struct table by_root, files;
	struct buf scratch;
	/* By clock_steady(), or 0. After it, walks go one folder deep. */
	int64_t deadline;
	bool late; /* so something was left out */
};

/* For a table that is keyed by where something lies in memory. */
#define ADDRESS(pointer) \
	((struct span){ (const char *)&(pointer), sizeof(void *) })

/* Has all that has been looked at so far. */
struct mirror *inventory_mirror(struct inventory *inv);

/* Walks the root, the first time that it is asked for. */
const struct root_listing *inventory_list(struct inventory *inv,
					  const char *root);
void inventory_release(struct inventory *inv);

/* The folder that holds the item, or a flat file's name without ".md". */
char *item_name(const struct root_listing *listing, const struct item *item);

#endif
