/* Turns an answer that holds several things into several sources. */
#ifndef RECORD_ANSWER_H
#define RECORD_ANSWER_H

#include "agent/record/ingest.h"
#include "agent/store/outline.h"

/* Fills `out` with what may be stored of a call's sections, if that is of use.
 */
void outline_of_call(const struct ingest *in, const struct event *call,
		     struct outline *out);

/* A text, and where it was read. Everything in it is borrowed. */
struct text_read {
	const struct places *places;
	struct span text;
	int64_t minus; /* the fingerprint of what it may echo, or 0 */
	bool mixed;    /* as in struct source */
};

typedef void text_read_fn(struct ingest *in, const struct text_read *part);

/*
 * Calls `fn` for each part of a result. `whole` is the result as one text, and
 * is the only part if the result cannot be cut.
 */
void outline_cut(struct ingest *in, const struct event *result,
		 struct outline *outline, const struct text_read *whole,
		 text_read_fn *fn);

#endif
