/* Follows the harnesses' transcripts as they grow. */
#ifndef WATCH_TRANSCRIPT_WATCH_H
#define WATCH_TRANSCRIPT_WATCH_H

#include "agent/watch/db_poll.h"
#include "agent/watch/history.h"
#include "scanner/tree/mirror.h"

struct transcript_watch {
	struct recorder *recorder;
	struct mirror mirror;
	bool walked;
	uint64_t tick; /* the mirror's, at the last walk */
	/* Last in, first read, and all of them before the backlog. */
	VEC(struct tail {
		char *path;
		const struct profile *profile;
		uint64_t turn;
	}) waiting;
	struct history backlog; /* what the first walk found */
	struct db_polls revisits;
	struct notices obstacles;
};

void transcript_watch_init(struct transcript_watch *t, struct recorder *r,
			   const struct mirror_owner *owner);
void transcript_watch_release(struct transcript_watch *t);

/* Notes the transcripts that have changed in the mirror. */
void transcript_watch_walk(struct transcript_watch *t, uint64_t turn);

/* Notes the databases that are due another look. */
void transcript_watch_revisit(struct transcript_watch *t, uint64_t turn);

/* Reads a few megabytes of them. */
void transcript_watch_read(struct transcript_watch *t);

/* Has all that was noticed by this turn been read, the backlog aside? */
bool transcript_watch_passed(const struct transcript_watch *t, uint64_t turn);

#endif
