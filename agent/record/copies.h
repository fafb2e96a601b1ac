/*
 * Decides which item a folder is a copy of, and whether a change of it is only
 * a checkout: known content that comes or goes with a worktree, a branch or a
 * plugin's version folder.
 */
#ifndef RECORD_COPIES_H
#define RECORD_COPIES_H

#include "agent/record/recorder.h"
#include "agent/store/copy.h"

/* Where a skill's folder belongs. */
struct copy_place {
	struct copy_keys keys;
	int64_t item; /* that other copies there have, or 0 */
};

/* Also fills in the work tree and the git folder of `v`. */
struct copy_place copies_place(struct recorder *r, struct version *v);

/*
 * Sets the basis of a version that has its skill, change and tree, and says if
 * it is a checkout. `previous` is all zeros for the first version of a copy.
 */
void copies_set_basis(struct recorder *r, struct version *v,
		      const struct version *previous, const struct tree *tree,
		      const struct copy_place *place);

/* Has a skill that is gone only been put away? */
bool copies_put_away(struct recorder *r, const struct version *last);

/* Call it once the version is chained. `place` is NULL for a removal. */
void copies_note(struct recorder *r, const struct version *v,
		 const struct copy_place *place);

#endif
