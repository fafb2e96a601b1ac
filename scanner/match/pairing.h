/* A draft set against one source. */
#ifndef MATCH_PAIRING_H
#define MATCH_PAIRING_H

#include "scanner/match/frequency.h"

struct pairing {
	const struct query *query;
	const struct match_source *source;
	const struct frequency *frequency; /* of its kind */
	const uint8_t *taken; /* the hits that better sources have; or NULL */
};

/* The grams of word `i` that count neither for the source nor against it. */
static inline unsigned pairing_silent(const struct pairing *p, size_t i)
{
	return p->frequency->stock[i] | (p->taken ? p->taken[i] : 0);
}

/* Does the source have this gram, and does that count? */
static inline bool pairing_has(const struct pairing *p, size_t i,
			       enum gram kind)
{
	return (p->source->hits[i] & ~pairing_silent(p, i)) >> kind & 1;
}

#endif
