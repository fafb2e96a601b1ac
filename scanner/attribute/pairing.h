/* A draft set against one source. */
#ifndef ATTRIBUTE_PAIRING_H
#define ATTRIBUTE_PAIRING_H

#include "scanner/attribute/census.h"

struct pairing {
	const struct draft *draft;
	const struct match_source *source;
	const struct census *census; /* of its kind */
	const uint8_t *taken; /* the hits that better sources have; or NULL */
};

/* The grams of word `i` that count neither for the source nor against it. */
static inline unsigned pairing_silent(const struct pairing *p, size_t i)
{
	return p->census->stock[i] | (p->taken ? p->taken[i] : 0);
}

/* Does the source have this gram, and does that count? */
static inline bool pairing_has(const struct pairing *p, size_t i,
			       enum gram kind)
{
	return (p->source->hits[i] & ~pairing_silent(p, i)) >> kind & 1;
}

#endif
