/* Finds the fingerprints that were made from some text. */
#ifndef UPKEEP_TRACES_H
#define UPKEEP_TRACES_H

#include "scanner/attribute/draft.h"

/* Set draft.scheme and zero the rest. Add lines, finish, and then ask. */
struct traces {
	struct draft draft;    /* of the line in hand */
	struct buf text;       /* of all the lines */
	VEC(size_t) ends;      /* of each in the text */
	VEC(uint64_t) samples; /* a phrase of each line, to rule most out */
	uint8_t *hits;
};

void traces_add(struct traces *t, struct span line);
void traces_finish(struct traces *t);

/* Has the fingerprint every word and phrase of one of the lines? */
bool traces_in(struct traces *t, struct span print);
void traces_release(struct traces *t);

#endif
