/* Finds which of some lines another line was made from. */
#ifndef MATCH_NEAREST_H
#define MATCH_NEAREST_H

#include "scanner/match/query.h"

struct line_size {
	size_t grams;
	size_t own; /* the grams that no other line has */
};

struct nearest {
	struct query query;
	struct map texts; /* from a text's hash to its first line, plus 1 */
	struct map index; /* gram to first line; gram_in_line() to 1 */
	VEC(struct line_size) sizes;
};

struct neighbour {
	size_t line;
	int share;   /* percent of the shorter line; 0 if there is none */
	bool phrase; /* more than single words */
	/* Percent of what sets that line apart; 100 if nothing does. */
	int own_share;
};

/* Add the lines, and then finish. */
void nearest_init(struct nearest *n, const struct hasher *hasher);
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
