/*
 * Links the lines of a draft to the sources of one session, in two steps.
 *
 * Pages on one subject all share a name here and a line of code there, so the
 * first step asks which sources were used at all. A source was, if it has more
 * of the whole draft than chance would give it, or if one line leaves no doubt.
 *
 * The second gives each line to the best of those. That one takes its phrases,
 * and any other must either have them too or stand on what is left.
 */
#ifndef MATCH_MATCH_H
#define MATCH_MATCH_H

#include "scanner/match/frequency.h"
#include "scanner/match/origin.h"

/* For one line. Text that more places have tells nothing about any of them. */
#define MATCHES_MAX 8

struct match {
	size_t line, source;
	enum link link;
	int score; /* the percentage of the line that is shared */
};

struct matches {
	struct match *v;
	size_t n, cap;
	bool cut; /* a line had more than MATCHES_MAX */
};

/* May this source be an origin of this line? */
typedef bool match_filter(void *context, size_t line, size_t source);

/*
 * Adds matches in the order of the lines, with at most one for each place.
 * The time is linear in the words times the sources.
 */
void match_lines(struct matches *out, const struct query *d,
		 const struct match_source *sources, size_t n,
		 match_filter *allowed, void *context);

#endif
