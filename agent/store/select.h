/* From what a person types to one version of one skill. */
#ifndef STORE_SELECT_H
#define STORE_SELECT_H

#include "agent/store/version.h"

/*
 * Takes NAME or a path from `cwd`, with or without @N; without, the latest.
 * Sets `numbered` to say which. Returns -1 with what is wrong in `why`, which
 * may take several lines; or likewise SELECT_UNKNOWN, if no skill fits at all,
 * or SELECT_NO_VERSION.
 */
#define SELECT_UNKNOWN (-2)
#define SELECT_NO_VERSION (-3)
int select_version(struct store *s, const char *cwd, const char *text,
		   struct version *v, bool *numbered, struct buf *why);

/* Raises what is in `why`, if anything, as the error for `rc`. Releases it. */
void select_raise(struct buf *why, int rc);

/*
 * The newest version recorded at a real path, or else at the nearest folder
 * above it. False if there is none.
 */
bool select_holder(struct store *s, const char *path, struct version *v);

#endif
