/*
 * A plugin's hooks and scripts that lie in none of its skills. The record does
 * not have them, so they are read from the version folders as those are now.
 */
#ifndef PACK_OUTSIDE_H
#define PACK_OUTSIDE_H

#include "agent/store/blob.h"
#include "agent/store/pack.h"
#include "scanner/base/table.h"
#include "scanner/rule/traits.h"
#include "scanner/tree/tree.h"

/* Start from the store and zeros. */
struct outside {
	struct store *store;
	/* Takes manifests too; tests and documents only if a file names them.
	 */
	bool for_search;
	bool hooks_only;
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

/* A hook, script or manifest of an installed plugin. All is borrowed. */
struct outside_file {
	const char *plugin, *installer, *folder;
	const struct pack *pack; /* NULL if it is not on record yet */
	const char *path;
	bool hook;
	struct span content;
};

typedef void outside_file_fn(void *context, const struct outside_file *f);

/*
 * Reads those of each plugin's installed revision. Adds to `partial` the
 * folders that could not be read in full.
 */
void outside_each(struct store *s, const char *rules_dir, outside_file_fn *fn,
		  void *context, struct strings *partial);

#endif
