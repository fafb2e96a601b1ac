/* The lines that a version added, made ready to look up in fingerprints. */
#ifndef ATTRIBUTE_DRAFT_H
#define ATTRIBUTE_DRAFT_H

#include "scanner/text/anchors.h"
#include "scanner/text/decode.h"
#include "scanner/text/words.h"

/* The words from `first` up to `end`. */
struct stretch {
	size_t first, end;
};

/* Set the first two, zero the rest, add lines, and finish. */
struct draft {
	const struct scheme *scheme;
	const struct anchors *rules; /* may be NULL */

	struct words words; /* of the lines, then of the anchors */
	uint64_t *grams;
	VEC(struct stretch) lines;
	VEC(struct stretch) anchors; /* in the order of their lines */
	VEC(bool) weak;		     /* for each anchor, by anchors_is_weak() */
	VEC(struct stretch) line_anchors; /* for each line, which it has */

	struct words anchor_words;
	struct map everyday;
	struct decoded decoded;
};

/* Phrases run on from the line before if this one `follows` it in its file. */
void draft_add(struct draft *d, struct span line, bool follows);
void draft_finish(struct draft *d);
void draft_release(struct draft *d);

/* Returns the hits of print_probe() for all the words. */
uint8_t *draft_probe(const struct draft *d, struct span print);

/* Is phrase `kind` of word `i` there, and does it start within `s`? */
bool draft_has_gram(const struct draft *d, struct stretch s, size_t i,
		    enum gram kind);

/* How much of a stretch some text has. */
struct share {
	size_t grams, hits;
	size_t phrases; /* the hits of more than one word */
};

struct share draft_share(const struct draft *d, struct stretch s,
			 const uint8_t *hits);

/* Is it all common words? */
bool draft_is_plain(const struct draft *d, struct stretch s);

/* Does some text have all of it? One common word is no anchor. */
bool draft_has_anchor(const struct draft *d, size_t anchor,
		      const uint8_t *hits);

#endif
