/* The sources that a version holds, line by line through other skills too. */
#ifndef LINEAGE_TRACE_H
#define LINEAGE_TRACE_H

#include "agent/lineage/lineage.h"

/* A path is as good as its worst step, and a source as its best path. */
struct traced {
	const struct cited *source;
	const struct cited *via; /* the skill that cites it; NULL at one hop */
	enum link link;
	enum evidence evidence;
	size_t hops;  /* 1 if the version cites it itself */
	size_t lines; /* of the version, in all its files */
	size_t last;  /* the one counted last */
};

/* It borrows from the lineage. */
struct trace {
	struct traced *v;
	size_t n, cap;
};

/* The nearest and best come first. Free trace->v either way. */
int trace_version(struct trace *out, struct lineage *l,
		  const struct page *page);

#endif
