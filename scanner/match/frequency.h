/*
 * How many of a session's sources have each phrase of a draft. Only sources of
 * one kind are counted together: a page is no less rare for having been saved
 * to a file, summed up by a subagent or quoted by the user. Nothing outside the
 * session is counted, so a growing store changes no result.
 */
#ifndef MATCH_FREQUENCY_H
#define MATCH_FREQUENCY_H

#include "scanner/match/query.h"
#include "scanner/source/action.h"

struct match_source {
	uint8_t *hits; /* from query_probe() */
	size_t size;   /* from fingerprint_count() */
	enum source_kind kind;
	/* Two readings of one page are one place, and lie side by side. */
	size_t place;
};

/* Of the sources of one kind. */
struct frequency {
	size_t places, size; /* in all; a place is as large as its largest */
	uint16_t *grams;     /* for each, the places that have it */
	uint16_t *anchors;   /* likewise */
	uint8_t *stock;	     /* for each word, the grams that are boilerplate */
};

/* A kind with no sources is left all zeros. */
void frequency_take(struct frequency out[SOURCE_KINDS], const struct query *d,
		    const struct match_source *sources, size_t n);
void frequency_release(struct frequency c[SOURCE_KINDS]);

/* Do too many places have the anchor for it to point to any? */
bool frequency_is_stock_anchor(const struct frequency *c, size_t anchor);

#endif
