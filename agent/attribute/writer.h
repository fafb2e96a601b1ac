/*
 * Decides which tool call wrote each added line.
 *
 * A call must name the path, and either have the line in its hunks or its own
 * text, or have been running at the time. Where two sessions fit equally well,
 * neither is blamed. A "pipe" is a call write that fills its path from other
 * places, so that the text was never in the session.
 */
#ifndef ATTRIBUTE_WRITER_H
#define ATTRIBUTE_WRITER_H

#include "agent/attribute/delta.h"
#include "agent/store/call_write.h"

struct line_author {
	const struct call_write *call_write; /* NULL if no call wrote it */
	bool doubtful; /* the line may be older than the call */
	bool exact;    /* the call's hunks tell its new lines from the old */
	bool older;    /* most likely it is, and the call at most moved it */
	/* The calls that may have piped the line in: a range of `pipes`. */
	size_t first_pipe, end_pipe;
	bool pipe_is_sure; /* only one place can have supplied the line */
};

struct authorship {
	struct call_writes call_writes; /* all that were considered */
	const struct call_write *last;	/* the writer's, or NULL if unknown */
	struct line_author *lines;	/* one for each added line, or NULL */
	/* For each of those, a time when its file had it; or NEVER. */
	int64_t *had;
	int64_t began; /* the first reading by the sessions that were at work */
	struct map sessions; /* those whose calls had a part */
	VEC(const struct call_write *) pipes;
	unsigned limits; /* that kept some call from being considered */
};

/* Fills in `a`. Reads the delta's lines only if some call may fit. */
void writer_find(struct authorship *a, struct recorder *r, struct delta *d);

/* Reads the delta's lines and allocates a->lines, unless that has been done. */
void authorship_read_lines(struct authorship *a, struct recorder *r,
			   struct delta *d);

/* The call that added the line, or NULL. `a` may be without lines. */
const struct call_write *authorship_call(const struct authorship *a,
					 size_t line);

/*
 * May a line that no call added be from what a session read at that time? Not
 * if the file had the line by then, or is likely to have had it.
 */
bool authorship_may_follow(const struct authorship *a, const struct delta *d,
			   size_t line, int64_t session, int64_t time);

/* The limits that may have changed the result. Call it once `a` is final. */
unsigned authorship_limits(const struct authorship *a, const struct delta *d);
void authorship_release(struct authorship *a);

#endif
