/* Asks git which commit brought each version. */
#ifndef ATTRIBUTE_COMMITS_H
#define ATTRIBUTE_COMMITS_H

#include "agent/store/commit.h"

/*
 * In a worker: returns an array of the commits that are found, for versions
 * that have none yet. With `strict`, no remote is named.
 */
json_object *commits_find(struct store *s, const struct versions *versions,
			  bool strict);

/* In the engine: chains what commits_find() returned. */
void commits_store(struct store *s, json_object *found);

#endif
