/* Would a revocation refuse an item, if these files came onto the disk? */
#ifndef ELSEWHERE_RETURNING_H
#define ELSEWHERE_RETURNING_H

#include "agent/revoke/check.h"
#include "agent/revoke/resolve.h"
#include "agent/store/overlay.h"

/* All zeros is an item without files. */
struct returning {
	enum item_kind kind;
	const char *path;	      /* where it would be */
	const struct version *latest; /* of the item there, or NULL */
	struct tree tree;
	struct overlay overlay;
};

/*
 * The strongest match of the revoked text in one file. A file with none gives
 * the check nothing to find by its text, so it need not be added.
 */
enum line_copy returning_match(struct revoke_check *c, struct span content);

void returning_add(struct returning *item, const char *name,
		   struct span content);

/* Judges it as the item's next version, with no waiver, and releases it. */
enum resolve_state returning_resolve(struct returning *item,
				     struct revoke_check *c,
				     const struct revocation *r);

#endif
