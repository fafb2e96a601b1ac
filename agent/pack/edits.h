/*
 * Finds a pack's local edits in its history, and the updates that undid them.
 */
#ifndef PACK_EDITS_H
#define PACK_EDITS_H

#include "agent/pack/update.h"

/*
 * As pack_member_edited(), where `next` is NULL or points into a list of
 * revisions. A reset also cleans the skills that `next` does not change. If it
 * did, `cleaned` is the version that it made, and `last` the one before.
 * Release both either way.
 */
bool edits_left(struct store *s, const struct pack_member *m,
		const struct pack *next, struct version *last,
		struct version *cleaned);

/*
 * Adds to u->dropped the edits that were dropped on the way from u->from to
 * u->to. Both must point into `revisions`.
 */
int edits_find_dropped(struct update *u, struct store *s,
		       const struct packs *revisions);

#endif
