/* Finds which of a set of lines another line was made from. */
#ifndef MATCH_NEAREST_H
#define MATCH_NEAREST_H

#include "scanner/match/query.h"

struct line_size {
	size_t grams;
	size_t unique; /* the grams that no other line has */
};

struct nearest {
	struct query query;
	struct map texts; /* from a line's hash to its first number, plus 1 */
	/*
	 * From a gram to the number of the first line with it, plus 1; and from
	 * gram_in_line() to 1 for each later line with it.
	 */
	struct map index;
	VEC(struct line_size) sizes;
};

struct nearest_line {
	size_t line;
	/* The shared percentage of the shorter line; 0 if none is near. */
	int share;
	bool phrase; /* the two share a phrase, not only words */
	/* The shared percentage of its unique grams; 100 if it has none. */
	int unique_share;
};

/* Add each line, and call nearest_finish(), before any search. */
void nearest_init(struct nearest *n, const struct hasher *hasher);
void nearest_add(struct nearest *n, struct span line);
void nearest_finish(struct nearest *n);
struct nearest_line nearest_find(const struct nearest *n, struct span line);

struct line_numbers {
	size_t *v;
	size_t n, cap;
};

/*
 * Adds the lines that `line` took something from, since it may join several:
 * the nearest, and any with phrases or an anchor that those already added lack.
 */
void nearest_parts(const struct nearest *n, struct span line,
		   const struct anchors *rules, struct line_numbers *out);
void nearest_release(struct nearest *n);

#endif
