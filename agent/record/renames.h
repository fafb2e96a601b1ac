/*
 * Recognises a skill that git has renamed, which keeps neither inode nor path.
 */
#ifndef RECORD_RENAMES_H
#define RECORD_RENAMES_H

#include "agent/record/recorder.h"

/*
 * Of the skills that have just vanished from the work tree of `v`, the one
 * whose instructions are most like those in `tree`, if they share half their
 * lines; or NULL. With an `item`, only its copies count.
 */
struct skill *renames_find(struct recorder *r, const struct version *v,
			   const struct tree *tree, int64_t item);

#endif
