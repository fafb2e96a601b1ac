/* Plans an operation from the record and the disk, and changes neither. */
#ifndef CHANGE_PLAN_H
#define CHANGE_PLAN_H

#include "agent/store/blob.h"
#include "agent/store/operation.h"
#include "agent/store/taint.h"
#include "scanner/tree/ignore.h"

struct plan {
	struct operation op;
	struct store *store;
	/* Content that the record does not have yet. */
	VEC(struct new_content {
		struct digest hash;
		struct buf bytes;
	}) contents;
	struct waiver waiver;	     /* chained with the intent; or zeros */
	const struct ignore *ignore; /* borrowed; a restore needs it */
	int64_t as_of;		     /* the time that a restore goes to, or 0 */
};

/* `reason` may be NULL. The store is borrowed until the plan is run. */
void plan_init(struct plan *p, struct store *s, const char *action,
	       const char *subject, const char *reason);
void plan_release(struct plan *p);

/* Adds a part for an item. The pointer is valid until the next is added. */
struct part *plan_add_part(struct plan *p, const struct version *latest);

/* Each drops a part, or the last, if it has no step, no fault and no note. */
void plan_drop_part_if_empty(struct plan *p, size_t index);
void plan_drop_empty_part(struct plan *p);

/* Says why the part falls short of what was asked. The first fault is kept. */
void plan_fault(struct part *part, const char *fmt, ...) PRINTF(2, 3);
void plan_note(struct part *part, const char *fmt, ...) PRINTF(2, 3);

/* Drops the part's steps if it has a fault, so that the skill is left alone. */
void plan_cancel_if_faulty(struct part *part);

/*
 * A real path below the state folder's `area`, where the part can keep `name`.
 * The caller frees it.
 */
char *plan_state_path(const struct plan *p, const struct part *part,
		      const char *area, const char *name);

void plan_move(struct part *part, const char *from, const char *to);

/*
 * Replaces the one file at `path`, whatever names `before` and `after` have.
 * NULL stands for no file. Missing folders above it are made, and an undo
 * removes them if they are empty. No other folder is touched.
 */
struct step *plan_replace(struct part *part, const char *path,
			  const struct tree_file *before,
			  const struct tree_file *after);

/* As plan_replace(), for a link with this text. */
void plan_link(struct part *part, const char *path, const char *before,
	       const char *after);

/* Says that a link cannot come back, since something else has its name. */
void plan_note_link_taken(struct part *part, const char *path,
			  const char *text);

/* Makes new content available to plan_files(), and returns its hash. */
struct digest plan_add_content(struct plan *p, struct span content);

/* Reads the plan's new content, or else a blob. The context is the plan. */
content_fn plan_load;

/* Gives the part a fault unless its item can be written at part->path. */
void plan_check_place(struct part *part);

/* Is `name` in `dir` open for writing? If so, the part gets a fault. */
bool plan_check_in_use(struct part *part, const char *dir, const char *name);

/* Adds a part that undoes `done`, a part of `op`; but without any steps. */
struct part *plan_add_undo_part(struct plan *p, const struct operation *op,
				const struct part *done);

/* As plan_add_undo_part(), with the steps of `done` in reverse. */
struct part *plan_undo(struct plan *p, const struct operation *op,
		       const struct part *done);

/* Has an operation in `list` undone the part, and not been undone itself? */
bool part_undone(const struct operations *list, const struct operation *op,
		 const struct part *part);

/* Is every part free of faults and, if the plan has been run, of errors? */
bool plan_succeeds(const struct plan *p);

#endif
