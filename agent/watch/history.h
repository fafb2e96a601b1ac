/*
 * What there was to read before we looked, which may be gigabytes: first every
 * transcript, the latest first, and then the sessions that have to be recalled.
 */
#ifndef WATCH_HISTORY_H
#define WATCH_HISTORY_H

#include "agent/record/follow.h"
#include "agent/store/coverage.h"

/* Set the first two and zero the rest. */
struct history {
	struct recorder *recorder;
	struct notices *obstacles;

	/* Once sorted, the file to read next is last. */
	VEC(struct unread_file *) queue;
	struct table by_path;
	bool sorted;
	int64_t total, left; /* bytes */
	struct transcript recall;
	bool recalling;
};

void history_release(struct history *b);

/* Passes over a transcript that has been read to its end. */
void history_add(struct history *b, const struct profile *profile,
		 const char *path);

/* Is it queued, and as it was then? */
bool history_holds(const struct history *b, const char *path);

/* Adds the bytes that it reads to `spent`, and stops at about `budget`. */
void history_read(struct history *b, size_t *spent, size_t budget);

/* The percentage that is still to read. It is 0 only if nothing is. */
int history_left(const struct history *b);

#endif
