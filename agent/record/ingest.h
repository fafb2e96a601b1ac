/* Stores what a session's events say, and never their text. */
#ifndef RECORD_INGEST_H
#define RECORD_INGEST_H

#include "agent/record/recorder.h"
#include "agent/store/session.h"
#include "scanner/harness/reader.h"

/* Set what applies of the first group, and zero the rest. */
struct ingest {
	struct recorder *recorder;
	const char *harness;
	struct position at; /* of the record that the events come from */
	int64_t arrived;    /* when the file was last written, by our clock */
	bool same_clock;    /* its stamps are known to go by that clock */
	int64_t horizon;    /* older text is passed over, as a lapse */
	bool recalling; /* take the sessions asked for, whatever their age */

	char *session_name;
	bool wanted;	 /* by the recall */
	bool lapsed;	 /* and that is noted */
	int64_t session; /* 0 until something of it is stored */
	int64_t seen;	 /* the session's latest age */
	bool aged;	 /* and that is not stored yet */
};

/* For struct reading: the context is the intake. */
void ingest_event(void *context, const struct event *event);

/*
 * The session says that it made the latest change to this file. `removed` is
 * when the whole skill went, or 0.
 */
void ingest_write(struct ingest *in, const struct event *event,
		  const char *path, int64_t removed);

/* Stores what is left to store. */
void ingest_release(struct ingest *in);

#endif
