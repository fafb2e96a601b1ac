/* Finds the words that a line has in the same order as a source. */
#ifndef MATCH_COPY_H
#define MATCH_COPY_H

#include "scanner/match/query.h"

struct copy {
	int share;     /* the percentage of the line; 0 unless it is a copy */
	bool sentence; /* prose or a long passage, not a bit of code */
};

/*
 * The three arrays have a byte for each word, as from query_probe(). A copy is
 * not all `boilerplate`, and has nothing that is `assigned`, which may be NULL.
 */
struct copy copy_find(const struct query *q, struct range line,
		      const uint8_t *hits, const uint8_t *boilerplate,
		      const uint8_t *assigned);

#endif
