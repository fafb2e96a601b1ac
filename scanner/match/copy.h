/* Finds the words that a line has in the same order as a source. */
#ifndef MATCH_COPY_H
#define MATCH_COPY_H

#include "scanner/match/pairing.h"

struct copy {
	int share;     /* the percentage of the line; 0 unless it is a copy */
	bool sentence; /* it is prose or a long passage, not a scrap of code */
};

struct copy copy_find(const struct pairing *p, struct range line);

#endif
