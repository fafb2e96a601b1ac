/*
 * Picks the stored texts that are worth matching with a query, since matching
 * all would take too long. The prefilter takes a few phrases of each line, and
 * the caller notes which texts hold them. That also shows which phrases are
 * common.
 */
#ifndef MATCH_PREFILTER_H
#define MATCH_PREFILTER_H

#include "scanner/match/match.h"

/* A phrase of a query. `gram` is an index into the query's grams. */
struct phrase {
	size_t line, gram;
	bool of_anchor;
	bool of_copy; /* counts only towards a copied sentence */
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

/* Are there so many texts that a sentence may have no rare pair of words? */
bool pairs_are_crowded(size_t texts);

/* Is the phrase in a text, by the result of query_probe()? */
bool phrase_is_hit(struct phrase p, const uint8_t *hits);

/* The rare phrases that a line shares with a text. */
struct rarity {
	size_t phrases;
	bool anchor; /* some of them are in an anchor */
	/* From prefilter_weigh(), if the caller uses it: */
	double bits; /* how unlikely it is that a text has their pairs */
	size_t anchor_phrases; /* those in anchors that are not common */
	bool name;	       /* no other place has one of those */
};

/*
 * Are the rare phrases enough for a match, when so many texts were searched?
 * The more texts there are, the more the best of them has by chance.
 */
bool rarity_suffices(struct rarity r, bool sentence, size_t texts);

/*
 * Is it a rewording, though too few of its phrases are rare? A phrase that ten
 * in thousands of texts have says as much as one that one in a hundred has, so
 * this is as often true in a full store as in a new one.
 */
bool rarity_shows_rewording(struct rarity r, const struct match *m,
			    size_t texts);

/* The fewest phrases for which rarity_suffices() can be true. */
size_t rarity_floor(size_t texts);

/* A text that holds a probe's phrase. */
struct probe_hit {
	size_t text;	/* as the caller numbers them */
	uint64_t place; /* the same for two readings of one page */
};

/* A phrase that is looked up. */
struct probe {
	struct phrase phrase;
	size_t query; /* the caller's number for its query */
	uint64_t value;
	VEC(struct probe_hit) hits; /* only the first, if it is common */
	size_t places;
};

/* Several queries can share one prefilter. */
struct prefilter {
	size_t texts; /* about how many are searched */
	VEC(struct probe) probes;
};

void prefilter_init(struct prefilter *filter, size_t texts);

/* Takes up to about `most` of the phrases, spread evenly over their lines. */
void prefilter_add(struct prefilter *filter, size_t owner,
		   const struct query *q, const struct phrases *phrases,
		   size_t most);

/* Records that a text has a probe. False once the probe has proved common. */
bool prefilter_note(struct prefilter *filter, size_t probe,
		    struct probe_hit hit);

/* Have so many places the probe that it is no longer looked for? */
bool prefilter_is_common(const struct prefilter *filter, const struct probe *p);

/* Do at most so many places have the probe, allowing for wrong hits? */
bool prefilter_is_rare(const struct prefilter *filter, const struct probe *p,
		       size_t places);

/*
 * Is the probe of an anchor that only so many places have? A match then needs
 * only NAME_PHRASES of the line's anchors.
 */
#define NAME_PHRASES 2
bool prefilter_is_name(const struct prefilter *filter, const struct probe *p,
		       size_t places);

/* Adds a shared phrase. `copies` of its places took it from another. */
void prefilter_weigh(const struct prefilter *filter, const struct probe *p,
		     size_t copies, struct rarity *r);
void prefilter_release(struct prefilter *filter);

#endif
