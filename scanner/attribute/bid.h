/* What a source has of a line, once better sources have taken their part. */
#ifndef ATTRIBUTE_BID_H
#define ATTRIBUTE_BID_H

#include "scanner/attribute/origin.h"
#include "scanner/attribute/pairing.h"

struct bid {
	size_t line, source;
	enum link link; /* LINK_CONTEXT if it has too little */
	int score;	/* the percentage of the line that is shared */
	double bits;	/* from likeness_bits(), with more for an anchor */
	double nearby;	/* what the lines around it add to that */
	bool sentence;	/* as in struct copy */
	bool operative; /* a rare anchor, not weak, that is not yet taken */
};

/* What has been given to sources so far. */
struct spoils {
	uint8_t *taken; /* like the hits of draft_probe() */
	struct line_spoils {
		enum link link; /* the best; LINK_CONTEXT while there is none */
		bool user;	/* only the user has taken any of it */
	} * lines;
};

void spoils_init(struct spoils *s, const struct draft *d);
void spoils_release(struct spoils *s);

/* Fills in what the source has of `b->line`, as if it were the only one. */
void bid_make(struct bid *b, const struct pairing *p);

/* Adds bits from a line nearby, which may be enough for a link. */
void bid_lend(struct bid *b, const struct bid *neighbour);

/* Unless the source ties with those before it, judges it by what they left. */
void bid_reduce(struct bid *b, const struct pairing *p, const struct spoils *s);

void bid_take(const struct bid *b, const struct pairing *p, struct spoils *s);

#endif
