/*
 * The symbolic links by which skills are reached from the roots: links to a
 * skill's folder, to a folder above it or to its SKILL.md, and every link on
 * the way to one of those.
 */
#ifndef TREE_LINKS_H
#define TREE_LINKS_H

#include "scanner/base/table.h"
#include "scanner/tree/mirror.h"

/* The most links that are listed for one skill. */
#define SKILL_LINKS_MAX 1024

/* Owns its strings. */
struct skill_link {
	char *path; /* real, except for the last component */
	char *text;
};

/* Sorted by path, each path once. All zeros is empty. */
struct skill_links {
	struct skill_link *v;
	size_t n, cap;
};

void skill_links_release(struct skill_links *set);
bool skill_links_equal(const struct skill_links *a,
		       const struct skill_links *b);

/* The text of the link at `path`, or NULL. */
const char *skill_links_get(const struct skill_links *set, const char *path);

/* Adds or replaces the link at `path`. A NULL text removes it. */
void skill_links_put(struct skill_links *set, const char *path,
		     const char *text);

/* What one walk has seen of links. It borrows the mirror's nodes. */
struct link_map {
	struct table by_target; /* the links that were followed to a node */
	struct table skills;	/* a set of folders */
	struct nodes home;	/* the links on the way to the home directory */
};

void link_map_init(struct link_map *map, struct mirror *m);
void link_map_release(struct link_map *map);

/* Notes that `target` was reached through these links. */
void link_map_add(struct link_map *map, const struct node *target,
		  const struct nodes *links);
void link_map_add_skill(struct link_map *map, const struct node *dir);

/* Adds the links on one way to a single file. False if some found no room. */
bool link_map_put_all(const struct link_map *map, const struct nodes *links,
		      struct skill_links *out);

/*
 * Fills `out` with the links that lead to a skill. A link that lies in a skill
 * is one of that skill's files, and is left out, unless it is the SKILL.md of
 * another skill. Returns false if there are more than SKILL_LINKS_MAX.
 */
bool link_map_get(const struct link_map *map, const struct node *dir,
		  struct skill_links *out);

#endif
