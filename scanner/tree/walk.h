/* Finds every skill below some roots, once, however many links reach it. */
#ifndef TREE_WALK_H
#define TREE_WALK_H

#include "scanner/tree/mirror.h"

/* Folders outside any skill, for each root. A link to / must not cost all. */
#define WALK_FOLDERS_MAX 20000

/* Everything in it is borrowed for the length of the call. */
struct found {
	const char *root;
	const char *route; /* the shortest path from a root, links and all */
	const struct node *dir;
	const struct node *file; /* what SKILL.md is, or leads to */
	uint64_t tick;		 /* of the latest change to any part of it */
	uint64_t state;	  /* differs also if a link turns to an older part */
	uint64_t writing; /* of the latest write to a file still open */
	bool polled;
	bool stirred; /* a file that is passed over changed in this epoch */
};

/* Makes a file or a folder that the walk passed over a part of the skill. */
void found_add(struct found *found, struct mirror *m, const char *path);

enum obstacle {
	OBSTACLE_UNREADABLE,
	OBSTACLE_TOO_DEEP,
	OBSTACLE_TOO_MANY,
	OBSTACLE_IGNORED, /* dependencies, which an agent can still run */
};

struct walk {
	struct mirror *mirror;
	int depth;
	void (*found)(void *context, const struct found *skill);
	/* Nothing is known about what lies below `route`. */
	void (*blocked)(void *context, const char *route, enum obstacle why,
			int error);
	void *context;
};

/*
 * Roots are absolute, and a component that is just "*" stands for every name.
 * A skill within a skill is one of its own. From inside a skill, a link is
 * followed only if it leads straight to another skill.
 */
void walk_roots(const struct walk *w, const struct strings *roots);

#endif
