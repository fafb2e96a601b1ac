/* The proven holders of a revoked source that can still be loaded. */
#ifndef ACCOUNT_REMAINING_H
#define ACCOUNT_REMAINING_H

#include "scanner/base/json.h"
#include "scanner/tree/kind.h"

struct account_basis;

/* Owns its strings. */
struct remaining_item {
	char *path;
	enum item_kind kind;
	char *cause;  /* one word; skilltrail-json(5) lists them */
	char *reason; /* for people; it quotes no text of the item */
	struct strings harnesses; /* that load it; a root need not have any */
};

/* A place that may have a holder, and could not be looked at. */
struct unseen_place {
	char *path, *reason;
};

/* All zeros is empty. */
struct remaining {
	VEC(struct remaining_item) holders;
	VEC(struct unseen_place) unseen;
	/* The paths of the items in service that only seem to hold it. */
	struct strings undecided;
};

/*
 * Reads the disk, in the home and in each known project, and judges what it
 * finds there whether or not that is on record. It writes nothing. For a
 * preview, it leaves out what the plan would take away.
 */
void remaining_find(struct remaining *out, const struct account_basis *basis);

/* Copies both strings, unless the place is listed already. */
void remaining_add_unseen(struct remaining *r, const char *path,
			  const char *reason);
void remaining_release(struct remaining *r);

/* Sets "remaining", "unseen" and "undecided"; or reads them. */
void remaining_encode(json_object *o, const struct remaining *r);
void remaining_decode(struct remaining *r, json_object *o);

#endif
