/* Follows the harnesses' transcripts as they grow. */
#ifndef WATCH_TAILS_H
#define WATCH_TAILS_H

#include "agent/record/recorder.h"
#include "agent/store/coverage.h"
#include "scanner/tree/mirror.h"

struct tails {
	struct recorder *recorder;
	struct mirror mirror;
	uint64_t tick; /* the mirror's, at the last walk */
	/* Last in, first read: a live session never waits on history. */
	VEC(struct tail {
		char *path;
		const struct profile *profile;
		uint64_t turn;
	}) waiting;
	struct notices obstacles;
};

void tails_init(struct tails *t, struct recorder *r,
		const struct mirror_owner *owner);
void tails_release(struct tails *t);

/* Notes the transcripts that have changed in the mirror. */
void tails_walk(struct tails *t, uint64_t turn);

/* Reads a few megabytes of them. */
void tails_read(struct tails *t);

/* Has all that was noticed by this turn been read? */
bool tails_passed(const struct tails *t, uint64_t turn);

/* Forgets transcripts that are gone, or were last written before `time`. */
void tails_expire(struct store *s, int64_t time);

#endif
