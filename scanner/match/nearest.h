/* Finds which of some lines another line was made from. */
#ifndef MATCH_NEAREST_H
#define MATCH_NEAREST_H

#include "scanner/match/query.h"

struct line_size {
	size_t grams;
	size_t own; /* the grams that no other line has */
};

/* Set draft.scheme, zero the rest, add lines, and finish. */
struct nearest {
	struct query query;
	struct map texts; /* to the first line that is that text */
	struct map index; /* from a gram to a line, and from both to 1 */
	VEC(struct line_size) sizes;
};

struct neighbour {
	size_t line;
	int share;   /* percent of the shorter line; 0 if there is none */
	bool phrase; /* more than single words */
	/* Percent of what sets that line apart; 100 if nothing does. */
	int own_share;
};

void nearest_add(struct nearest *n, struct span line);
void nearest_finish(struct nearest *n);
struct neighbour nearest_find(const struct nearest *n, struct span line);

struct line_numbers {
	size_t *v;
	size_t n, cap;
};

/*
 * Adds the lines that a line took something from, since it may join several:
 * the nearest, and any with phrases or an anchor that those before it lack.
 */
void nearest_parts(const struct nearest *n, struct span line,
		   const struct anchors *rules, struct line_numbers *out);
void nearest_release(struct nearest *n);

#endif
