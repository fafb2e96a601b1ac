/*
 * Reads transcripts into the store.
 *
 * Each function adds the bytes that it reads to `spent`, and stops at the end
 * of the first record that takes `spent` past `budget`.
 */
#ifndef RECORD_FOLLOW_H
#define RECORD_FOLLOW_H

#include "agent/record/recorder.h"
#include "agent/store/transcript.h"

/*
 * Reads on from the stored offset. Returns 1 if there is more to read, 0 if
 * not, or -1 with errno set. `former` is NULL, or a path that the transcript
 * may have been moved from.
 */
int follow_transcript(struct recorder *r, const struct profile *profile,
		      const char *path, const char *former, size_t *spent,
		      size_t budget);

/*
 * Reads the sessions that reread_request() asked for, and returns true if there
 * is more. `at` keeps the place between calls: it starts as zeros, and the
 * caller puts `at->state` in the end.
 */
bool follow_backfill(struct recorder *r, struct transcript *at, size_t *spent,
		     size_t budget);

#endif
