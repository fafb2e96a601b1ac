/* One pass of a revocation, or of its undoing. */
#ifndef REWIND_REVOKE_H
#define REWIND_REVOKE_H

#include "agent/lineage/suspect.h"
#include "agent/rewind/rewind.h"
#include "agent/store/revocation.h"

/*
 * Fills in `r` for a pass: a further one if the source is revoked already, and
 * then in no weaker mode. `mode` is MODES if none was asked for.
 */
void revoke_prepare(struct revocation *r, struct store *s,
		    const struct suspect *suspect, enum mode mode,
		    const char *why);
int revoke_prepare_undo(struct revocation *r, struct store *s, int64_t id,
			const char *why);

/*
 * Both fill `o` with id, source, mode, undone, damaged, skills, changes,
 * operations, and the names in quarantined, not_blocked, unresolved, waived and
 * released.
 */
int revoke_preview(struct rewind *rw, const struct revocation *r,
		   json_object *o);
int revoke_run(struct rewind *rw, struct revocation *r, json_object *o);

/* Finishes a pass that was cut short, if there is one. */
int revoke_recover(struct rewind *rw);

#endif
