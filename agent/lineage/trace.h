/* The sources that a version holds, directly or through other skills. */
#ifndef LINEAGE_TRACE_H
#define LINEAGE_TRACE_H

#include "agent/lineage/limits.h"

struct traced_source {
	/* The best path, from the version to the hop that cites the source. */
	const struct hop *path;
	size_t lines;	  /* how many of the version's lines come from it */
	size_t last_line; /* the line counted last, so that each counts once */
};

/* Borrows from the lineage. */
struct trace {
	struct traced_source *v;
	size_t n, cap;
	struct hop_pool hops;
	struct limits_met limits; /* set by trace_version() only */
};

/*
 * Lists the nearest and best sources first. Rejected links are not followed.
 * Release the result even on failure.
 */
int trace_version(struct trace *out, struct lineage *l,
		  const struct version_view *view);
void trace_release(struct trace *t);

/* Traces one line. The caller checks l->damaged. */
void trace_one_line(struct trace *out, struct lineage *l, int64_t skill,
		    struct line_id at);

#endif
