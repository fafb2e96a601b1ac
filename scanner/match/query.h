/* The lines that a version added, made ready to look up in fingerprints. */
#ifndef MATCH_QUERY_H
#define MATCH_QUERY_H

#include "scanner/text/anchors.h"
#include "scanner/text/strip_markup.h"
#include "scanner/text/words.h"

/* The words from `first` up to `end`. */
struct range {
	size_t first, end;
};

/* Set the first two, zero the rest, add lines, and finish. */
struct query {
	const struct hasher *hasher;
	const struct anchors *rules; /* may be NULL */

	struct words words; /* of the lines, then of the anchors */
	uint64_t *grams;
	VEC(struct range) lines;
	VEC(struct range) anchors; /* in the order of their lines */
	VEC(bool) weak;		   /* for each anchor, by anchors_is_weak() */
	VEC(struct range) line_anchors; /* for each line, which it has */

	struct words anchor_words;
	struct map everyday;
	struct stripped decoded;
};

/* Phrases run on from the line before if this one `follows` it in its file. */
void query_add(struct query *d, struct span line, bool follows);
void query_finish(struct query *d);
void query_release(struct query *d);

/* Returns the hits of fingerprint_probe() for all the words. */
uint8_t *query_probe(const struct query *d, struct span fingerprint);

/* Is phrase `kind` of word `i` there, and does it start within `s`? */
bool query_has_gram(const struct query *d, struct range s, size_t i,
		    enum gram kind);

/* How much of a stretch some text has. */
struct share {
	size_t grams, hits;
	size_t phrases; /* the hits of more than one word */
};

struct share query_share(const struct query *d, struct range s,
			 const uint8_t *hits);

/* Is it all common words? */
bool query_is_plain(const struct query *d, struct range s);

/* Does some text have all of it? One common word is no anchor. */
bool query_has_anchor(const struct query *d, size_t anchor,
		      const uint8_t *hits);

#endif
