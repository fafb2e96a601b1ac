/*
 * Remembers which process changed which path, from the event until the skill
 * has settled and its version can name them.
 */
#ifndef RECORD_PROCESS_WRITES_H
#define RECORD_PROCESS_WRITES_H

#include "agent/store/version.h"
#include "scanner/base/table.h"
#include "scanner/harness/profile.h"

/* Set the first and zero the rest. */
struct process_writes {
	const struct profiles *harnesses;

	uint64_t serial;    /* of the latest mark; it never goes back */
	uint64_t forgotten; /* and of the last that was forgotten */
	int64_t began;	    /* with the oldest mark, by the steady clock */
	struct table marks; /* by real path */
	VEC(struct actor) actors;
	struct map by_pid; /* the newest actor's index, counted from 1 */
};

/* `pidfd` is borrowed, and is -1 if the process has gone. */
void process_writes_note(struct process_writes *w, const char *path,
			 enum fs_action fs_action, int64_t pid, int pidfd);

/*
 * Fills in v->processes: those that, since the mark numbered `after`, had a
 * part in the difference between two trees. `previous` may be all zeros.
 */
void process_writes_tell(const struct process_writes *w, uint64_t after,
			 struct version *v, const struct version *previous,
			 const struct tree *before, const struct tree *now);

/* Forgets all, and so releases it. It can be used again. */
void process_writes_forget(struct process_writes *w);

/* For when changes never all settle at once: forgets if the oldest is stale. */
void process_writes_expire(struct process_writes *w, int64_t before);

#endif
