#include "scanner/harness/tally.h"

/*
 * After this many records in a row that yield nothing and are not understood,
 * the reader counts as blind. New kinds of bookkeeping make shorter runs.
 */
#define BLIND_RUN 20

/* The run that makes a reader blind before a session's first event. */
#define BLIND_START 5

void tally_record(struct tally *t, bool known)
{
	t->records++;
	t->unknown += !known;
	t->missed += !known;
}

void tally_unreadable(struct tally *t)
{
	t->records++;
	t->unreadable++;
	t->missed++;
}

void tally_event(struct tally *t)
{
	t->events++;
	t->missed = 0;
}

/* A session with earlier events may have been resumed by a newer harness. */
bool tally_blind(const struct tally *t)
{
	if (t->events)
		return t->missed >= BLIND_RUN;
	return t->missed >= BLIND_START || t->missed > t->records / 2;
}
