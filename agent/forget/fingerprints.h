/* Finds the fingerprints that were made from some text. */
#ifndef FORGET_FINGERPRINTS_H
#define FORGET_FINGERPRINTS_H

#include "scanner/match/query.h"

/* Set draft.scheme and zero the rest. Add lines, finish, and then ask. */
struct traces {
	struct query query;    /* of the line in hand */
	struct buf text;       /* of all the lines */
	VEC(size_t) ends;      /* of each in the text */
	VEC(uint64_t) samples; /* a phrase of each line, to rule most out */
	uint8_t *hits;
};

void traces_add(struct traces *t, struct span line);
void traces_finish(struct traces *t);

/* Has the fingerprint every word and phrase of one of the lines? */
bool traces_in(struct traces *t, struct span fingerprint);
void traces_release(struct traces *t);

#endif
