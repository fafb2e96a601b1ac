/*
 * Reads transcripts into the store. Each function adds the bytes that it reads
 * to `spent`, and stops at the first record's end past `budget`.
 */
#ifndef RECORD_FOLLOW_H
#define RECORD_FOLLOW_H

#include "agent/record/recorder.h"
#include "agent/store/transcript.h"

/*
 * Goes on from where the store says that we stopped. Returns 1 if there is
 * more, 0 if not, or -1 with errno set.
 */
int follow_transcript(struct recorder *r, const struct profile *profile,
		      const char *path, size_t *spent, size_t budget);

/*
 * Reads the sessions that backfill_add() asked for, and returns true if there
 * is more. `at` starts as zeros, and the caller puts its state.
 */
bool follow_recalls(struct recorder *r, struct transcript *at, size_t *spent,
		    size_t budget);

#endif
