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

/* `key` is a hash of where the copy belongs, or 0 if that is not known. */
void copy_put(struct store *s, int64_t skill, int64_t item, int64_t key);
bool copy_is_known(struct store *s, int64_t skill);

/* The oldest item that has a copy with this key, or 0. */
int64_t item_with_key(struct store *s, int64_t key);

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
 * Steps to the item's next older version that changed something, from `v` or,
 * if that is zeroed, from the newest. Releases the version that it leaves.
 */
bool item_step_back(struct store *s, int64_t item, struct version *v);

/*
 * The history of an item, newest first, as seen from the copy that `upto`
 * belongs to: without the checkouts of other copies. The other arguments are as
 * for versions_before().
 */
void item_history(struct store *s, int64_t seq, const struct version *upto,
		  int64_t since, int64_t limit, struct versions *out);

#endif
