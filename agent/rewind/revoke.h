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
int revoke_prepare_again(struct revocation *r, struct store *s, int64_t id,
			 enum mode mode, const char *why);
int revoke_prepare_undo(struct revocation *r, struct store *s, int64_t id,
			const char *why);

/*
 * Both fill `o` as skilltrail-json(5) says. `text` is the source's content, or
 * empty; only its fingerprint and its hash are kept.
 */
int revoke_preview(struct rewind *rw, const struct revocation *r,
		   struct span text, json_object *o);
int revoke_run(struct rewind *rw, struct revocation *r, struct span text,
	       json_object *o);

/* Finishes a pass that was cut short, if there is one. */
int revoke_recover(struct rewind *rw);

#endif
