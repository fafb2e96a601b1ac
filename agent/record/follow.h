/* Reads on in one transcript, from where the store says that we stopped. */
#ifndef RECORD_FOLLOW_H
#define RECORD_FOLLOW_H

#include "agent/record/recorder.h"

/*
 * Adds the bytes that it reads to `spent`, and stops at the first record
 * past `budget`. Returns 1 if there is more, 0 if not, or -1 with errno set.
 * A transcript that has been idle for longer than evidence is kept is left.
 */
int follow_transcript(struct recorder *r, const struct profile *profile,
		      const char *path, size_t *spent, size_t budget);

#endif
