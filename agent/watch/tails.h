/* Follows the harnesses' transcripts as they grow. */
#ifndef WATCH_TAILS_H
#define WATCH_TAILS_H

#include "agent/watch/backlog.h"
#include "agent/watch/revisit.h"
#include "scanner/tree/mirror.h"

struct tails {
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
	struct backlog backlog; /* what the first walk found */
	struct revisits revisits;
	struct notices obstacles;
};

void tails_init(struct tails *t, struct recorder *r,
		const struct mirror_owner *owner);
void tails_release(struct tails *t);

/* Notes the transcripts that have changed in the mirror. */
void tails_walk(struct tails *t, uint64_t turn);

/* Notes the databases that are due another look. */
void tails_revisit(struct tails *t, uint64_t turn);

/* Reads a few megabytes of them. */
void tails_read(struct tails *t);

/* Has all that was noticed by this turn been read, the backlog aside? */
bool tails_passed(const struct tails *t, uint64_t turn);

#endif
