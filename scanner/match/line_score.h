/* What a source has of a line, once better sources have taken their part. */
#ifndef MATCH_LINE_SCORE_H
#define MATCH_LINE_SCORE_H

#include "scanner/match/origin.h"
#include "scanner/match/pairing.h"

struct line_score {
	size_t line, source;
	enum link link; /* LINK_CONTEXT if it has too little */
	int score;	/* the percentage of the line that is shared */
	double bits;	/* from similarity_bits(), with more for an anchor */
	double nearby;	/* what the lines around it add to that */
	bool sentence;	/* as in struct copy */
	bool operative; /* a rare anchor, not weak, that is not yet taken */
};

/* What has been given to sources so far. */
struct taken {
	uint8_t *taken; /* like the hits of query_probe() */
	struct line_taken {
		enum link link; /* the best; LINK_CONTEXT while there is none */
		bool user;	/* only the user has taken any of it */
	} * lines;
};

void taken_init(struct taken *s, const struct query *d);
void taken_release(struct taken *s);

/* Fills in what the source has of `b->line`, as if it were the only one. */
void line_score_make(struct line_score *b, const struct pairing *p);

/* Adds bits from a line nearby, which may be enough for a link. */
void line_score_lend(struct line_score *b, const struct line_score *neighbour);

/* Unless the source ties with those before it, judges it by what they left. */
void line_score_reduce(struct line_score *b, const struct pairing *p,
		       const struct taken *s);

void line_score_take(const struct line_score *b, const struct pairing *p,
		     struct taken *s);

#endif
