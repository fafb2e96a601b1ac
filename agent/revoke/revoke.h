/* One pass of a revocation, or of its undoing. */
#ifndef REVOKE_REVOKE_H
#define REVOKE_REVOKE_H

#include "agent/change/run.h"
#include "agent/lineage/source_spec.h"
#include "agent/revoke/affected.h"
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

#define REVOKED_FILE_MAX (64 * MIB)

/*
 * A skill may be a copy of a file that no session has read, so the first pass
 * of a file's revocation takes its text from the disk, if `text` is empty. By a
 * later pass the file may have been mended. `name` is as the user gave it.
 */
void revoke_read_file(struct buf *text, const struct revocation *r,
		      const struct source_spec *source, const char *name);

/* Recorded descendants are blocked first, and then the rest is searched for. */
enum revoke_stage { STAGE_BLOCK, STAGE_SEARCH, STAGE_RELEASE, STAGES };

/* A copy that another revocation keeps in quarantine. */
struct kept_copy {
	char *skill, *path, *at, *reason;
};

/* What a pass did, or would do. */
struct revoke_pass {
	struct change_run *rw;
	const struct revocation *r;
	struct span text;
	bool preview;
	bool knows_source; /* the source's own text was searched for */
	bool damaged; /* the record is; the pass goes on, or it could never end
		       */
	struct plan plans[STAGES];
	struct affected affected;
	VEC(struct kept_copy) kept;
};

/*
 * Gives `r` its id, unless this is a preview. `text` is the source's content,
 * or empty; only its fingerprint and its hash are kept. Release the pass either
 * way.
 */
int revoke_run(struct revoke_pass *pass, struct change_run *rw,
	       struct revocation *r, struct span text, bool preview);
void revoke_pass_release(struct revoke_pass *pass);

/* Is a skill not where it should be: not blocked, or not brought back? */
bool revoke_falls_short(const struct revoke_pass *pass);

/* Sets the fields that the closure entry and the command's answer share. */
void revoke_pass_encode(json_object *o, const struct revoke_pass *pass);

/* Finishes a pass that was cut short, if there is one. */
int revoke_recover(struct change_run *rw);

#endif
