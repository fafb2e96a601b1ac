/* One pass of a revocation, or of its undoing. */
#ifndef REVOKE_REVOKE_H
#define REVOKE_REVOKE_H

#include "agent/change/run.h"
#include "agent/lineage/source_spec.h"
#include "agent/store/revocation.h"

/*
 * Fills in `r` for a pass: a further one if the source is revoked already, and
 * then in no weaker mode. `mode` is MODES if none was asked for.
 */
void revoke_prepare(struct revocation *r, struct store *s,
		    const struct source_spec *source_spec, enum mode mode,
		    const char *why);
int revoke_prepare_again(struct revocation *r, struct store *s, int64_t id,
			 enum mode mode, const char *why);
int revoke_prepare_undo(struct revocation *r, struct store *s, int64_t id,
			const char *why);

/*
 * Both fill `o` as skilltrail-json(5) says. `text` is the source's content, or
 * empty; only its fingerprint and its hash are kept.
 */
int revoke_preview(struct change_run *rw, const struct revocation *r,
		   struct span text, json_object *o);
int revoke_run(struct change_run *rw, struct revocation *r, struct span text,
	       json_object *o);

/* Finishes a pass that was cut short, if there is one. */
int revoke_recover(struct change_run *rw);

#endif
