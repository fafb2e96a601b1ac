/*
 * Chooses among sources for a line that is known to be made from some of them,
 * as a subagent's answer is. That needs less proof than match_lines() asks for.
 */
#ifndef MATCH_LIKELIEST_H
#define MATCH_LIKELIEST_H

#include "scanner/match/match.h"

struct shortlist {
	const struct query *query;
	const struct span *lines; /* the query's */
	const struct match_source *sources;
	const char *const *locators; /* one for each source */
	size_t n;
};

/*
 * Each returns a match whose link is LINK_CONTEXT if no one place stands out.
 * The first takes a page or file that the line names, and that has some of its
 * words. The second takes a source that has most of them, and either is named
 * above the line or has far more of its phrases than any other.
 */
struct match likeliest_named(const struct shortlist *c, size_t line);
struct match likeliest_unnamed(const struct shortlist *c, size_t line);

#endif
