/*
 * Everything in some roots that is a skill or was meant to be one, by every
 * path that leads to it. load_status.h decides what a harness does with each.
 */
#ifndef REACH_INVENTORY_H
#define REACH_INVENTORY_H

#include "scanner/base/table.h"
#include "scanner/tree/frontmatter.h"
#include "scanner/tree/mirror.h"

#define INVENTORY_DEPTH_MAX 64
#define INVENTORY_FOLDERS_MAX 50000

/* A file's front matter, as a harness with a dialect reads it. */
struct dialect_reading {
	const struct dialect *dialect;
	struct frontmatter front;
};

/* One real file, however many paths lead to it. */
struct skill_file {
	char *path;
	struct frontmatter front;
	VEC(struct dialect_reading *) readings;
	int64_t size;
	int error; /* errno, if the file could not be read */
};

enum item_shape {
	SHAPE_SKILL,
	SHAPE_MISCASED, /* skill.md, SKILL.MD */
	SHAPE_FLAT,	/* any other NAME.md outside a skill */
	SHAPE_BROKEN,	/* a link that leads nowhere, or a FIFO or the like */
};

/* One path to a file that may be a skill. */
struct inventory_item {
	enum item_shape shape;
	char *path; /* below the root: of the file, or of a broken link */
	struct skill_file *file; /* NULL for SHAPE_BROKEN */
	int error;		 /* errno, for a link that cannot be followed */
	int depth;		 /* of the item's folder */
	int outer; /* the depth of the nearest skill around it, or -1 */
	bool linked_folder, linked_file;
	bool beside_skill; /* its folder has a SKILL.md, in any case */
};

struct root_listing {
	char *root;
	bool commands; /* it has the NAME.md files within skills too */
	VEC(struct inventory_item) items; /* by depth, then by name */
	struct strings errors;
	int cut;       /* the depth from which folders were left out, or 0 */
	bool too_deep; /* some folders lay below INVENTORY_DEPTH_MAX */
};

/* All zeros is empty. */
struct inventory {
	struct mirror mirror;
	VEC(struct root_listing *) listings;
	struct table by_root, files;
	struct buf scratch;
	/* By clock_steady(), or 0. After it, walks go one folder deep. */
	int64_t deadline;
	bool late; /* the deadline caused something to be left out */
	/* A descriptor, or 0. Once it can be read, walks stop altogether. */
	int interrupt;
	bool interrupted;
};

/* The mirror of every path that has been examined so far. */
struct mirror *inventory_mirror(struct inventory *inv);

/* Walks the root, the first time that it is asked for. It may be a NAME.md. */
const struct root_listing *inventory_list(struct inventory *inv,
					  const char *root);

/* The same, for a root in which any NAME.md is a command. Call this first. */
void inventory_list_commands(struct inventory *inv, const char *root);
void inventory_release(struct inventory *inv);

/* The result lasts as long as the inventory. */
const struct frontmatter *skill_file_front(struct skill_file *f,
					   const struct dialect *dialect);

/* The name of the item's folder, or a flat file's name without ".md". */
char *item_name(const struct root_listing *listing,
		const struct inventory_item *item);

#endif
