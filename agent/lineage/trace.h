/* The sources that a version holds, line by line through other skills too. */
#ifndef LINEAGE_TRACE_H
#define LINEAGE_TRACE_H

#include "agent/lineage/limits.h"

struct traced {
	/* The best, from the version to the hop that cites the source. */
	const struct hop *path;
	size_t lines; /* of the version, in all its files */
	size_t last;  /* the one counted last */
};

/* It borrows from the lineage. */
struct trace {
	struct traced *v;
	size_t n, cap;
	VEC(struct hop *) hops;
	struct limits_met limits; /* for a whole version only */
};

/*
 * The nearest and best come first. Rejected links are not followed. Release
 * the result either way.
 */
int trace_version(struct trace *out, struct lineage *l,
		  const struct version_view *page);
void trace_release(struct trace *t);

/* The same for one line. Damage is left for the caller to find in `l`. */
void trace_one_line(struct trace *out, struct lineage *l, int64_t skill,
		    struct line_id at);

#endif
