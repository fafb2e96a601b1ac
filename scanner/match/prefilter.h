/*
 * A first pass over very many fingerprints. It looks a few phrases of each line
 * up in all of them, and so learns which texts deserve the matcher's time and
 * which phrases are common. Several drafts can share one pass.
 */
#ifndef MATCH_PREFILTER_H
#define MATCH_PREFILTER_H

#include "scanner/match/match.h"

/* A phrase of a draft, by its place in the draft's grams. */
struct phrase {
	size_t line, gram;
	bool of_anchor;
	bool of_copy; /* it speaks only for a copied sentence */
};

struct phrases {
	struct phrase *v;
	size_t n, cap;
};

/*
 * Adds those that may set a line apart, by line and its anchors' first. With
 * `copies`, each line ends with more that show a copy.
 */
void phrases_of(const struct query *d, bool copies, struct phrases *out);

/*
 * Adds just this many for each line that is a sentence, spread along it. A text
 * that has them all may have been copied.
 */
#define COPY_PHRASES 3
void phrases_of_copies(const struct query *d, struct phrases *out);

/* Among so many texts, may a sentence have no pairs of words that are rare? */
bool pairs_are_crowded(size_t texts);

/* Is it in a text, by the result of query_probe()? */
bool phrase_is_hit(struct phrase p, const uint8_t *hits);

/* What a line shares with a text, of its phrases that few other texts have. */
struct rarity {
	size_t phrases;
	bool anchor; /* some are of an anchor */
};

/* Is the match a copy that is long enough to be a sentence? */
bool is_sentence(const struct query *d, const struct match *m);

/*
 * Is that enough, where the text is the best of so many? The more texts there
 * are, the more the best of them has by chance.
 */
bool rarity_suffices(struct rarity r, bool sentence, size_t texts);

/* No match can suffice with fewer phrases than this. */
size_t rarity_floor(size_t texts);

struct holder {
	size_t text;	/* as the caller numbers them */
	uint64_t place; /* the same for two readings of one page */
};

struct probe {
	struct phrase phrase;
	size_t owner;
	uint64_t value;
	VEC(struct holder) holders; /* none, once it has proved common */
	size_t places;
};

/* Set `texts`, zero the rest, add drafts, and then pass each text. */
struct prefilter {
	size_t texts; /* about how many will be passed */
	VEC(struct probe) probes;
	VEC(size_t) hit; /* by the text in hand */

	VEC(size_t) live;
	uint64_t *values;
	uint8_t *hits;
	bool stale;
};

/* Takes up to about `most` of the phrases, spread evenly over their lines. */
void prefilter_add(struct prefilter *s, size_t owner, const struct query *d,
		   const struct phrases *phrases, size_t most);

/* Fills `hit` with the probes that a fingerprint has. */
void prefilter_pass(struct prefilter *s, struct span fingerprint);

/* Records that a text has a probe. */
void prefilter_note(struct prefilter *s, size_t probe, struct holder holder);

/* Do few places have it, apart from `copies` that took it from another? */
bool prefilter_is_rare(const struct prefilter *s, const struct probe *p,
		       size_t copies);
void prefilter_release(struct prefilter *s);

#endif
