/* Finds every skill below some roots, once, however many links reach it. */
#ifndef TREE_WALK_H
#define TREE_WALK_H

#include "scanner/tree/kind.h"
#include "scanner/tree/links.h"

/* The most folders outside skills below one root, in case a link leads to /. */
#define WALK_FOLDERS_MAX 20000

/* An item that a walk found. Its pointers last only for the callback. */
struct found_item {
	enum item_kind kind; /* see file_walk.h for the other kinds */
	const char *root;
	/* The shortest path from a root, links and all. */
	const char *logical_path;
	const struct node *dir;
	const struct node *file; /* what SKILL.md is, or leads to */
	uint64_t tick;		 /* the mirror's tick at the last change */
	/*
	 * A hash of all the ticks. Unlike `tick`, it changes when a link is
	 * turned to an older file.
	 */
	uint64_t state;
	uint64_t writing;     /* the last tick of a file that is still open */
	bool polled;	      /* some change may go unreported */
	bool skipped_changed; /* a skipped file changed in this epoch */
};

/* Counts a file or a folder that the walk skipped as a part of the item. */
void found_item_add_path(struct found_item *item, struct mirror *m,
			 const char *path);

enum obstacle {
	OBSTACLE_UNREADABLE,
	OBSTACLE_TOO_DEEP,
	OBSTACLE_TOO_MANY,
	OBSTACLE_IMPORTS, /* a file has too many to follow */
	OBSTACLE_IGNORED, /* dependencies, which an agent can still run */
};

struct walk {
	struct mirror *mirror;
	int depth;
	void (*on_item)(void *context, const struct found_item *item);
	/* Nothing is known about what lies below `logical_path`. */
	void (*on_obstacle)(void *context, const char *logical_path,
			    enum obstacle obstacle, int error); /* or NULL */
	void *context;
};

/*
 * Roots are absolute, and a component that is just "*" stands for every name. A
 * skill within a skill is reported separately. From inside a skill, a link is
 * followed only if it leads straight to another skill.
 */
void walk_roots(const struct walk *w, const struct strings *roots);

/* Takes over `links`, which are only some of the skill's if not `complete`. */
typedef void links_fn(void *context, const struct node *dir,
		      struct skill_links *links, bool complete);

/* The paths of the skills within an ignored folder, or NULL. */
typedef const struct strings *buried_fn(void *context, const char *logical_path,
					const struct node *dir);

/*
 * As walk_roots(), with the skills that `buried` names too. Then calls
 * `on_links` for each skill that it found.
 */
void walk_roots_and_links(const struct walk *w, const struct strings *roots,
			  buried_fn *buried, links_fn *on_links);

#endif
