/* Reads again what a session took in, from the harness's own transcript. */
#ifndef TRANSCRIPT_REREAD_H
#define TRANSCRIPT_REREAD_H

#include "agent/transcript/cursor.h"

/* Either a text or a call. Everything in it is borrowed. */
struct passage {
	const char *session;
	int64_t position, time;	     /* of its record */
	const struct action *action; /* of a call; else NULL */
	struct span text;
	const struct input *from; /* one or more, as the session spelled them */
	size_t count;
};

/* Return false to stop. */
typedef bool passage_fn(void *context, const struct passage *p);

/* From the start, with each result joined to its call. Else -1 with errno. */
int reread(const struct profile *profile, const char *path, passage_fn *fn,
	   void *context);

#endif
