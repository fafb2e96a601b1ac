/* The revisions of a pack, and the local edits between them. */
#ifndef PACK_HISTORY_H
#define PACK_HISTORY_H

#include "agent/pack/update.h"

/* The part of a history that is wanted, as for versions_before(). */
struct history_range {
	int64_t before, since, limit;
};

/* Each list is newest first, and has at most `limit` items. */
struct pack_history {
	VEC(struct update) updates; /* each from the revision before it */
	struct versions versions;   /* of all the pack's skills */
	struct versions edits;	    /* those of them that no revision brought */
};

/*
 * Reads the history up to revision `upto`, which points into `revisions`, and
 * the edits that were made to that. Release `h` even on failure.
 */
int pack_history_get(struct pack_history *h, struct store *s,
		     const struct packs *revisions, const struct pack *upto,
		     struct history_range range);
void pack_history_release(struct pack_history *h);

#endif
