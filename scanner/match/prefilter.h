/*
 * Matching a query with every stored text would take too long. The prefilter
 * picks a few phrases of each line, and is told which texts hold them. That
 * shows which texts deserve the matcher's time, and which phrases are common.
 */
#ifndef MATCH_PREFILTER_H
#define MATCH_PREFILTER_H

#include "scanner/match/match.h"

/* A phrase of a query, by its place in the query's grams. */
struct phrase {
	size_t line, gram;
	bool of_anchor;
	bool of_copy; /* it counts only towards a copied sentence */
};

struct phrases {
	struct phrase *v;
	size_t n, cap;
};

/*
 * Adds the phrases that may set each line apart: those of its anchors, then its
 * pairs of words, and with `copies` also its runs, which show a copy.
 */
void phrases_of(const struct query *q, bool copies, struct phrases *out);

/*
 * Adds COPY_PHRASES runs from along each line that is a sentence. A text that
 * has them all may have been copied.
 */
#define COPY_PHRASES 3
void phrases_of_copies(const struct query *q, struct phrases *out);

/* Among so many texts, may a sentence have no pairs of words that are rare? */
bool pairs_are_crowded(size_t texts);

/* Is the phrase in a text, by the result of query_probe()? */
bool phrase_is_hit(struct phrase p, const uint8_t *hits);

/* What a line shares with a text, of its phrases that few other texts have. */
struct rarity {
	size_t phrases;
	bool anchor; /* some are of an anchor */
};

/*
 * Is that enough for a match with the best of so many texts? The more there
 * are, the more the best of them has by chance.
 */
bool rarity_suffices(struct rarity r, bool sentence, size_t texts);

/* No match can suffice with fewer phrases than this. */
size_t rarity_floor(size_t texts);

/* A text that has a probe. */
struct holder {
	size_t text;	/* as the caller numbers them */
	uint64_t place; /* the same for two readings of one page */
};

/* A phrase that is looked up. */
struct probe {
	struct phrase phrase;
	size_t owner; /* the caller's number for its query */
	uint64_t value;
	VEC(struct holder) holders; /* none, once it has proved common */
	size_t places;
};

/* Several queries can share one. */
struct prefilter {
	size_t texts; /* about how many are searched */
	VEC(struct probe) probes;
};

void prefilter_init(struct prefilter *s, size_t texts);

/* Takes up to about `most` of the phrases, spread evenly over their lines. */
void prefilter_add(struct prefilter *s, size_t owner, const struct query *q,
		   const struct phrases *phrases, size_t most);

/* Records that a text has a probe. False once the probe has proved common. */
bool prefilter_note(struct prefilter *s, size_t probe, struct holder holder);

/* Do at most so many places have the probe, allowing for wrong hits? */
bool prefilter_is_rare(const struct prefilter *s, const struct probe *p,
		       size_t places);
void prefilter_release(struct prefilter *s);

#endif
