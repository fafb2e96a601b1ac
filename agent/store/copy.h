/*
 * Which skills are copies of one item.
 *
 * A skill's number stands for one place on the disk. Worktrees, clones and a
 * plugin's version folders hold copies of one item, which has the number of its
 * first copy. Version numbers run through the whole item.
 */
#ifndef STORE_COPY_H
#define STORE_COPY_H

#include "agent/store/version.h"

/* A skill with no other copies is its own item. */
int64_t copy_item(struct store *s, int64_t skill);

/* Adds the latest version of each copy of the skill, itself included. */
void copies_of(struct store *s, int64_t skill, struct versions *out);

/* Hashes of where a copy belongs. Both are 0 for a skill that stands alone. */
struct copy_keys {
	int64_t here;	  /* equal in all worktrees of one clone */
	int64_t anywhere; /* equal in all clones */
	bool plugin;	  /* they are of a plugin, and not of a repository */
};

void copy_put(struct store *s, int64_t skill, int64_t item,
	      struct copy_keys keys);
bool copy_is_known(struct store *s, int64_t skill);
bool copy_is_in_plugin(struct store *s, int64_t skill);

/* The oldest item that has a copy with either key, or 0. */
int64_t item_with_keys(struct store *s, struct copy_keys keys);

/* Adds the latest versions of the newest skills to have had this name. */
void copies_named(struct store *s, const char *name, int64_t limit,
		  struct versions *out);

/*
 * The number for a version of the item that has this tree and follows version
 * `previous` of its copy. It is that of another copy's version with the same
 * tree, if one is high enough, and otherwise a new one.
 */
int64_t item_next_number(struct store *s, int64_t item,
			 const struct digest *tree, int64_t previous);

/*
 * Each gives a version of any copy, but not a checkout if there is another.
 * They return false, with `v` zeroed, if there is none.
 */
bool item_version_numbered(struct store *s, int64_t item, int64_t number,
			   struct version *v);
bool item_version_with_tree(struct store *s, int64_t item,
			    const struct digest *tree, struct version *v);

/*
 * Adds, newest first, the versions of the item that are no checkouts: all those
 * of other copies, and up to `own` that came before the one that `v` follows.
 */
void item_changes(struct store *s, const struct version *v, int64_t own,
		  struct version_ids *out);

typedef void added_text_fn(void *context, int64_t written,
			   struct span fingerprint);

/*
 * Visits the fingerprints of the latest `limit` texts that the item's versions
 * added before `v`.
 */
void item_added_texts(struct store *s, const struct version *v, int64_t limit,
		      added_text_fn *fn, void *context);

/*
 * The history of an item, newest first, as seen from the copy that `upto`
 * belongs to: without the checkouts of other copies. The other arguments are as
 * for versions_before().
 */
void item_history(struct store *s, int64_t seq, const struct version *upto,
		  int64_t since, int64_t limit, struct versions *out);

#endif
