/* Finds a pack's local edits in its history, and the updates that undid them.
 */
#ifndef PACK_EDITS_H
#define PACK_EDITS_H

#include "agent/pack/update.h"

/*
 * Adds to u->dropped the edits that were dropped on the way from u->from to
 * u->to. Both must point into `revisions`.
 */
int edits_find_dropped(struct update *u, struct store *s,
		       const struct packs *revisions);

#endif
