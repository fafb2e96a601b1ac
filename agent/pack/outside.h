/*
 * A plugin's hooks and scripts that lie in none of its skills. The record does
 * not have them, so they are read from the version folders as those are now.
 */
#ifndef PACK_OUTSIDE_H
#define PACK_OUTSIDE_H

#include "agent/store/blob.h"
#include "scanner/base/table.h"
#include "scanner/rule/traits.h"
#include "scanner/tree/tree.h"

/* Start from the store and zeros. */
struct outside {
	struct store *store;
	struct table contents; /* of struct buf, by hash */
	size_t size;
	bool partial; /* a file was unreadable, or a limit was reached */
};

/* Adds the files to the tree, and sorts it. False if there is no folder. */
bool outside_read(struct outside *o, const struct trait_rules *rules,
		  const char *folder, struct tree *tree);
void outside_release(struct outside *o);

/* Loads a file that was read, or else a blob. The context is the struct. */
content_fn outside_load;

#endif
