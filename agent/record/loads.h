/* Keeps the lasting record of what sessions load, and of where they work. */
#ifndef RECORD_LOADS_H
#define RECORD_LOADS_H

#include "agent/record/real_paths.h"
#include "agent/record/recorder.h"
#include "agent/store/load.h"
#include "scanner/harness/reader.h"

/* Set the first two members, and leave the rest zero. */
struct load_recorder {
	struct recorder *recorder;
	const char *harness;
	struct real_paths *real_paths;

	/* The current session's, which is stored on leaving it. */
	struct activity activity;
	int64_t key;  /* stands for that session among the pending loads */
	bool pending; /* it may have some */
};

/*
 * Takes an event of any age, any number of times. `time` stands in for a time
 * that the event lacks, and `transcript` is 0 for the feed.
 */
void loads_record(struct load_recorder *l, const struct event *e, int64_t time,
		  int64_t transcript);

/* As loads_record(), for an event that shows only that a session is active. */
void loads_record_activity(struct load_recorder *l, const struct event *e,
			   int64_t time, int64_t transcript);

/* Stores what is left, and frees it. */
void loads_finish(struct load_recorder *l);

#endif
