/* Shows what a line and a source share, in words that a person can check. */
#ifndef MATCH_OVERLAP_H
#define MATCH_OVERLAP_H

#include "scanner/match/nearest.h"
#include "scanner/match/origin.h"

/*
 * Adds the parts of the line that the fingerprint has and that make a link of
 * this kind: anchors, copied runs, or phrases and words.
 */
void overlap_find(const struct hasher *hasher, const struct anchors *rules,
		  struct span line, struct span fingerprint, enum link link,
		  struct strings *out);

/* A text cut into pieces that are short enough to quote. */
struct quotable {
	struct stripped stripped;
	VEC(struct span) pieces;
	struct nearest nearest;
};

void quotable_init(struct quotable *quotable, const struct hasher *hasher,
		   struct span text);
void quotable_release(struct quotable *quotable);

/* Adds the pieces that the line is made from, with " [...] " between them. */
void quotable_find(const struct quotable *quotable, const struct anchors *rules,
		   struct span line, struct buf *out);

#endif
