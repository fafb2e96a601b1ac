/*
 * Where a session's text lies that we hold no fingerprints of, because it was
 * too old to take in or has expired. It is recalled if the session turns out to
 * have written a skill.
 */
#ifndef STORE_UNREAD_H
#define STORE_UNREAD_H

#include "agent/store/store.h"

void unread_put(struct store *s, const char *harness, const char *session,
		int64_t transcript);

/* Asks for all of a session's lapses, also those that are noted later. */
void backfill_add(struct store *s, const char *harness, const char *session);

/*
 * The transcript that is being read again, or else the next that has to be. If
 * there is none, it returns 0 and forgets what was asked for.
 */
int64_t backfill_transcript(struct store *s);

/* Is this session one of those for which the transcript is being read? */
bool backfill_takes(struct store *s, const char *harness, const char *session,
		    int64_t transcript);
void backfill_done(struct store *s, int64_t transcript);

#endif
