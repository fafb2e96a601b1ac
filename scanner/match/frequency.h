/*
 * How many of a session's sources have each phrase of a query. Only sources of
 * one kind are counted together: a page is no less rare for having been saved
 * to a file, summed up by a subagent or quoted by the user. Nothing outside the
 * session is counted, so a growing store changes no result.
 */
#ifndef MATCH_FREQUENCY_H
#define MATCH_FREQUENCY_H

#include "scanner/match/match.h"

/* Of the sources of one kind. */
struct frequency {
	size_t places, size; /* a place has the size of its largest text */
	uint16_t *grams;     /* for each gram, the places that have it */
	uint16_t *anchors;   /* likewise */
	uint8_t *
		boilerplate; /* for each word, the grams that are boilerplate */
};

/* A kind with no sources is left all zeros. */
void frequency_count(struct frequency out[SOURCE_KINDS], const struct query *q,
		     const struct match_source *sources, size_t n);
void frequency_release(struct frequency f[SOURCE_KINDS]);

/* Do too many places have the anchor for it to point to any? */
bool frequency_anchor_is_common(const struct frequency *f, size_t anchor);

#endif
