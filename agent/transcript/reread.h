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
	/* The text's `count` sources, as the session named them. */
	const struct input *from;
	size_t count;
	struct input through; /* if it is a part of that tool's answer */
};

/* Return false to stop. */
typedef bool passage_fn(void *context, const struct passage *p);

/*
 * Joins each result to its call, and cuts it into its parts. `path` may be
 * where the transcript used to be. Returns -1 with errno set.
 */
int reread(const struct profile *profile, const char *path, passage_fn *fn,
	   void *context);

/*
 * Adds the texts of one record: its sources, results and relays. Nothing shows
 * that the file was not replaced. Returns -1 with errno set.
 */
int reread_record(const struct profile *profile, const char *path,
		  int64_t position, struct strings *texts);

#endif
