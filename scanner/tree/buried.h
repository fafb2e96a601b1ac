/*
 * Finds the skills in folders that are not watched, such as node_modules, since
 * a harness may load them all the same.
 */
#ifndef TREE_BURIED_H
#define TREE_BURIED_H

#include "scanner/base/table.h"
#include "scanner/tree/mirror.h"

/* What earlier searches found. All zeros is empty. */
struct buried {
	struct table now, before; /* of struct buried_skills, by real path */
};

/*
 * The skills' paths within the folder. It is searched again only if its node
 * has changed.
 */
const struct strings *buried_find(struct buried *b, const struct node *dir);

/* Forgets the folders that were not asked about since the last call. */
void buried_sweep(struct buried *b);
void buried_release(struct buried *b);

#endif
