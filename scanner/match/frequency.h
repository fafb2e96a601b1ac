/* Counts where a query's phrases are: what many sources have points to none. */
#ifndef MATCH_FREQUENCY_H
#define MATCH_FREQUENCY_H

#include "scanner/match/match.h"

/*
 * How many of the sources of one kind have each phrase of a query. Kinds are
 * counted apart, since a page is no less rare for having been saved to a file
 * or quoted by the user. Only the given sources count, so a growing store
 * changes no result.
 */
struct frequency {
	size_t places;
	uint16_t *grams;      /* for each gram, the places that have it */
	uint16_t *anchors;    /* for each anchor, the places that have it */
	uint8_t *boilerplate; /* for each word, a bit per boilerplate gram */
};

/* A kind with no sources is left all zeros. */
void frequency_count(struct frequency out[SOURCE_KINDS], const struct query *q,
		     const struct match_source *sources, size_t n);
void frequency_release(struct frequency f[SOURCE_KINDS]);

/* Are so many places too many to tie for a line? */
bool frequency_is_high(const struct frequency *f, size_t places);

#endif
