/* How much of a transcript its reader understood. */
#ifndef HARNESS_TALLY_H
#define HARNESS_TALLY_H

#include "scanner/base/base.h"

struct tally {
	int64_t records;    /* including the unknown and unreadable */
	int64_t unknown;    /* of a type that the reader does not know */
	int64_t unreadable; /* not even JSON objects */
	int64_t events;
	int64_t missed; /* unknown or unreadable, since the last event */
};

void tally_record(struct tally *t, bool known);
void tally_unreadable(struct tally *t);
void tally_event(struct tally *t);

/* Does the transcript yield no events because its reader cannot follow it? */
bool tally_blind(const struct tally *t);

#endif
