/* Stores what a session's events say, and never their text. */
#ifndef RECORD_INGEST_H
#define RECORD_INGEST_H

#include "agent/record/loads.h"
#include "agent/store/session.h"
#include "scanner/harness/reader.h"

struct ingest {
	struct recorder *recorder;
	const char *harness;
	int64_t arrived; /* when the events were written, by our clock */
	struct real_paths *real_paths;

	/* Set by the reader of a transcript, and left zero for the feed. */
	/* Of the record that the events come from. */
	struct transcript_position at;
	bool same_clock;  /* the records' times are known to go by our clock */
	int64_t horizon;  /* older text is skipped, and noted as unread */
	bool backfilling; /* take only the sessions asked for, at any age */

	const struct event *event; /* while it is being stored */

	/* The session of the latest event. */
	char *session_name;
	bool wanted;	 /* the backfill has asked for it */
	bool unread;	 /* unread_put() has been called for it */
	int64_t session; /* its id; 0 until something of it is stored */
	int64_t seen;	 /* the time of its latest event */
	bool seen_dirty; /* `seen` is newer than the stored value */

	struct load_recorder loads;
};

/* Borrows `harness`. */
void ingest_init(struct ingest *in, struct recorder *r, const char *harness,
		 int64_t arrived);
void ingest_event(struct ingest *in, const struct event *event);

/*
 * Stores a session's statement that it made the latest change to this file.
 * `time` is that of the change, if the file no longer shows it; or else 0.
 */
void ingest_write(struct ingest *in, const struct event *event,
		  const char *path, int64_t time);

/*
 * Stores the text's fingerprint, and returns its id. Phrases that are in the
 * stored fingerprint `minus` are left out, unless `minus` is 0.
 */
int64_t ingest_fingerprint(const struct ingest *in, struct span text,
			   int64_t minus);

/* Also stores when the last session was last seen. */
void ingest_release(struct ingest *in);

#endif
