/*
 * Decides which tool call wrote each added line. A call must name the path,
 * and either spell out the text or have been running at the time. Where two
 * sessions fit equally well, neither is blamed.
 */
#ifndef ATTRIBUTE_WRITER_H
#define ATTRIBUTE_WRITER_H

#include "agent/attribute/delta.h"
#include "agent/store/call_write.h"

struct line_author {
	const struct call_write *call_write; /* NULL if no call wrote it */
	bool doubtful; /* the line may be older than the call */
	/* The calls that may have piped it in, unseen: a range of `pipes`. */
	size_t first_pipe, end_pipe;
	bool pipe_is_sure;
};

struct authorship {
	struct call_writes call_writes;
	const struct call_write
		*last; /* the writer's; NULL if that is unknown */
	struct line_author *lines;
	VEC(const struct call_write *) pipes;
	unsigned limits; /* that kept some call from being considered */
};

/* Reads the delta's lines if there is a call to compare them with. */
void writer_find(struct authorship *a, struct recorder *r, struct delta *d);

/* Those of its limits that may have changed it, once it is complete. */
unsigned authorship_limits(const struct authorship *a, const struct delta *d);
void authorship_release(struct authorship *a);

#endif
