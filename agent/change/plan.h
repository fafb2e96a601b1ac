/* Draws up an operation from the record and the disk, and changes neither. */
#ifndef CHANGE_PLAN_H
#define CHANGE_PLAN_H

#include "agent/store/blob.h"
#include "agent/store/operation.h"
#include "agent/store/version.h"
#include "scanner/tree/ignore.h"

struct plan {
	struct operation op;
	struct store *store;
	VEC(struct fresh {
		struct digest hash;
		struct buf bytes;
	}) contents;	     /* that the record does not have yet */
	json_object *waiver; /* to be chained with the intent, or NULL */
	const struct ignore *ignore; /* borrowed; a restore needs it */
};

/* `why` may be NULL. The store is borrowed until the plan is run. */
void plan_init(struct plan *p, struct store *s, const char *action,
	       const char *subject, const char *why);
void plan_release(struct plan *p);

/* Starts the part of a skill, which lasts until the next one is started. */
struct part *plan_part(struct plan *p, const struct version *latest);

/* Drops the last part if it has no step, no fault and no note. */
void plan_tidy(struct plan *p);

/* Says why the part falls short of what was asked. The first cause counts. */
void plan_fault(struct part *part, const char *fmt, ...) PRINTF(2, 3);
void plan_note(struct part *part, const char *fmt, ...) PRINTF(2, 3);

/* Is something at `name` in `dir` open for writing? If so the part says so. */
bool plan_in_use(struct part *part, const char *dir, const char *name);

/* Leaves the skill alone if the part has a fault. */
void plan_abandon(struct part *part);

/* A real path in the state folder's `area`, for the part to keep `name` at. */
char *plan_shelf(const struct plan *p, const struct part *part,
		 const char *area, const char *name);

void plan_move(struct part *part, const char *from, const char *to);

/* Changes the text of the link at `path`. NULL stands for no link. */
void plan_link(struct part *part, const char *path, const char *before,
	       const char *after);

/* Makes new content available to plan_files(), under the hash it returns. */
struct digest plan_content(struct plan *p, struct span content);

/* Such content or the record's, with the plan as context. */
content_fn plan_load;

/*
 * Adds the steps that turn the files `have` into the files `want`. The skill is
 * now at `dir`, if anywhere, and will be at part->path by then. Of what the
 * record does not hold, all stays but what is in the way, and that is shelved.
 * Credentials and runtime data stay in any case.
 */
void plan_files(struct plan *p, struct part *part, const char *dir,
		const struct tree *have, const struct tree *want);

/*
 * The same for a restore, of all files or of those at or below `only`. It also
 * brings back the modes of folders, and runtime data that is missing.
 */
void plan_restored_files(struct plan *p, struct part *part, const char *dir,
			 const struct tree *have, const struct tree *want,
			 const char *only);

/* Adds a part that takes back one part of an earlier operation. */
struct part *plan_undo(struct plan *p, const struct operation *op,
		       const struct part *done);

/* Has one of these taken back that part, and not been taken back itself? */
bool part_undone(const struct operations *list, const struct operation *op,
		 const struct part *part);

/* Did every part do all that was asked, or will it as far as can be told? */
bool plan_whole(const struct plan *p);

#endif
