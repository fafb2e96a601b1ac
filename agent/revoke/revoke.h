/* Runs one pass of a revocation, or of its undoing. */
#ifndef REVOKE_REVOKE_H
#define REVOKE_REVOKE_H

#include "agent/change/run.h"
#include "agent/lineage/source_spec.h"
#include "agent/revoke/affected.h"
#include "agent/store/revocation.h"

/*
 * Each fills in `r` for a pass. A source that is revoked already gets a further
 * pass of the same revocation, and never in a weaker mode. `mode` is
 * REVOKE_MODES if none was asked for.
 */
void revoke_prepare(struct revocation *r, struct store *s,
		    const struct source_spec *source, enum revoke_mode mode,
		    const char *reason);
int revoke_prepare_again(struct revocation *r, struct store *s, int64_t id,
			 enum revoke_mode mode, const char *reason);
int revoke_prepare_undo(struct revocation *r, struct store *s, int64_t id,
			const char *reason);

/* Recorded descendants are blocked first, since the search takes longer. */
enum revoke_stage { STAGE_BLOCK, STAGE_SEARCH, STAGE_RELEASE, STAGES };

/*
 * A copy that another revocation keeps in quarantine; or lines, with no `at`.
 */
struct kept_copy {
	char *skill, *path, *at, *reason;
};

/* What a pass did, or would do. */
struct revoke_pass {
	struct change_run *run;
	const struct revocation *r;
	bool preview;
	bool knows_source; /* the source's own text was searched for */
	bool damaged; /* the record is damaged; a pass must end regardless */
	struct plan plans[STAGES];
	struct affected affected;
	VEC(struct kept_copy) kept;
};

/*
 * Runs a pass, and gives `r` its id unless this is a preview. `text` is the
 * source's content, or empty; only its fingerprint and its hash are kept.
 * Release the pass either way.
 */
int revoke_run(struct revoke_pass *pass, struct change_run *run,
	       struct revocation *r, struct span text, bool preview);
void revoke_pass_release(struct revoke_pass *pass);

/*
 * Adds a part for each of these latest versions, which the revocation refuses:
 * it goes into quarantine, or loses its revoked lines.
 */
void revoke_plan_block(struct plan *p, const struct settings *settings,
		       struct revoke_check *c, const struct versions *refused);

/* Did the pass fail to block some skill, or to bring one back? */
bool revoke_falls_short(const struct revoke_pass *pass);

/*
 * Sets the fields that the `closure` entry and the command's result share.
 * `hops` is as for affected_encode().
 */
void revoke_pass_encode(json_object *o, const struct revoke_pass *pass,
			size_t hops);

/* Finishes an interrupted pass, if there is one. */
int revoke_recover(struct change_run *run);

#endif
