/*
 * Remembers which process changed which path, from the event until the skill
 * has settled and its version can name them.
 */
#ifndef RECORD_WITNESS_H
#define RECORD_WITNESS_H

#include "agent/store/version.h"
#include "scanner/base/table.h"
#include "scanner/tree/profile.h"

/* Set the first and zero the rest. */
struct witness {
	const struct profiles *harnesses;

	uint64_t serial;    /* of the latest mark; it never goes back */
	uint64_t forgotten; /* and of the last that was forgotten */
	int64_t began;	    /* with the oldest mark, by the steady clock */
	struct table marks; /* by real path */
	VEC(struct actor) actors;
	struct map by_pid; /* the newest actor's index, counted from 1 */
};

/* `pidfd` is borrowed, and is -1 if the process has gone. */
void witness_note(struct witness *w, const char *path, enum deed deed,
		  int64_t pid, int pidfd);

/*
 * Fills in v->processes: those that, since the mark numbered `after`, had a
 * part in the difference between two trees. `previous` may be all zeros.
 */
void witness_tell(const struct witness *w, uint64_t after, struct version *v,
		  const struct version *previous, const struct tree *before,
		  const struct tree *now);

/* Forgets all, and so releases it. It can be used again. */
void witness_forget(struct witness *w);

/* For when changes never all settle at once: forgets if the oldest is stale. */
void witness_expire(struct witness *w, int64_t before);

#endif
