/* Of the items that fit a name, those that an agent would load in a folder. */
#ifndef STORE_NEAREST_COPY_H
#define STORE_NEAREST_COPY_H

#include "agent/store/version.h"

/*
 * Keeps one copy of each item: that of the innermost project around `cwd`, or
 * else the installed one, or else the first. `cwd` may be NULL.
 */
void nearest_copies(struct store *s, const char *cwd, struct versions *list);

/*
 * Drops the skills of other projects, and then those of plugins, which have a
 * prefix, and then one that another shadows. It never drops all.
 */
void nearest_loadable(struct store *s, const char *cwd, struct versions *list);

/*
 * `list` has the single files that have had this base name, and may be empty.
 * Leaves those of the nearest folder or project, or else the user's own, or
 * else all. One that has been deleted counts, as `restore` needs.
 */
void nearest_files(struct store *s, const char *cwd, const char *name,
		   struct versions *list);

#endif
