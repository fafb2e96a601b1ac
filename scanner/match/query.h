/* A query: lines, prepared for looking up in fingerprints. */
#ifndef MATCH_QUERY_H
#define MATCH_QUERY_H

#include "scanner/text/anchors.h"
#include "scanner/text/strip_markup.h"
#include "scanner/text/words.h"

/* The words from `first` up to `end`. */
struct range {
	size_t first, end;
};

struct query {
	const struct hasher *hasher;
	const struct anchors *rules; /* may be NULL */

	struct words words; /* of the lines, then of the anchors */
	uint64_t *grams;    /* from words_grams() */
	VEC(struct range) lines;
	VEC(struct range) anchors; /* in the order of their lines */
	VEC(bool) weak;		   /* for each anchor, by anchors_is_weak() */
	VEC(struct range) line_anchors; /* each line's part of `anchors` */

	/* Used only while the query is built. */
	struct words anchor_words;
	struct map everyday;
	struct stripped stripped;
};

/* Without `rules` there are no anchors. Add the lines, and then finish. */
void query_init(struct query *q, const struct hasher *hasher,
		const struct anchors *rules);

/* query_init(), query_add() and query_finish(), for one line. */
void query_of_line(struct query *q, const struct hasher *hasher,
		   const struct anchors *rules, struct span line);

/* If the line `follows` the previous one in its file, phrases can span both. */
void query_add(struct query *q, struct span line, bool follows);
void query_finish(struct query *q);
void query_release(struct query *q);

static inline size_t query_words(const struct query *q, size_t line)
{
	return q->lines.v[line].end - q->lines.v[line].first;
}

/* Returns fingerprint_find()'s hits for all the words, to be freed. */
uint8_t *query_probe(const struct query *q, struct span fingerprint);

/* The first word from `i` on that has a hit, or the number of words. */
size_t query_next_hit(const struct query *q, const uint8_t *hits, size_t i);

#define EACH_HIT(i, q, hits)                                                \
	for (size_t i = query_next_hit((q), (hits), 0); (i) < (q)->words.n; \
	     (i) = query_next_hit((q), (hits), (i) + 1))

/* Does word `i` have a gram of this kind that starts within `s`? */
bool query_has_gram(const struct query *q, struct range s, size_t i,
		    enum gram kind);

/* How much of a range of words some text has. */
struct share {
	size_t grams, hits;
	size_t phrases; /* the hits of more than one word */
};

struct share query_share(const struct query *q, struct range s,
			 const uint8_t *hits);

/* Does the text with these hits have every gram of the range? */
bool query_has_all(const struct query *q, struct range s, const uint8_t *hits);

/* Is the range all common words? */
bool query_is_common(const struct query *q, struct range s);

/* Does the text have all of the anchor? One common word is no anchor. */
bool query_has_anchor(const struct query *q, size_t anchor,
		      const uint8_t *hits);

#endif
