/* Stores which agent read each text, and the keys that lead to its author. */
#ifndef RECORD_RELAYS_H
#define RECORD_RELAYS_H

#include "agent/record/ingest.h"

/* The number of a subagent with this id, or 0 for NULL. */
int64_t relay_agent(const struct recorder *r, const char *id);

/*
 * Keys that stand for a session's evidence, and for its subagents that are
 * sessions of their own. Versions wait on keys as they do on changed paths.
 */
int64_t relay_session_key(const struct recorder *r, const char *harness,
			  const char *session);
int64_t relay_children_key(const struct recorder *r, const char *harness,
			   const char *session);

/*
 * Notes what the event's model wrote that may be read later: a plan, a message,
 * notes, or the prompt of another harness. Text that is `too_old` gets only its
 * keys. A subagent's call that `writes_item` is noted under the call's number.
 */
void relays_note_author(struct ingest *in, const struct event *e,
			bool writes_item, bool too_old);

/*
 * Notes that the current event's agent read a source, which has been stored,
 * and has its id only if it is new. `echo` is the fingerprint of the model's
 * text that was left out of it, or 0.
 */
void relays_note_source(struct ingest *in, const struct source *source,
			struct span text, int64_t echo);

/* Has the versions that the session's text went into reviewed again. */
void relays_review_readers(const struct ingest *in);

#endif
