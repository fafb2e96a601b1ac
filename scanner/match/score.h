/* Grades a line's link to a source, and shares lines out among sources. */
#ifndef MATCH_SCORE_H
#define MATCH_SCORE_H

#include "scanner/match/evidence.h"

struct line_score {
	size_t line, source;
	enum link link; /* LINK_CONTEXT if the source has too little */
	int score;	/* the percentage of the line that is shared */
	double bits;	/* as weigh_line(), and more for a copy */
	double nearby;	/* what the lines around it add to `bits` */
	double proof;	/* as weigh_proof(), and more for a copy */
	double rank;	/* set by the caller, to order a line's sources */
	bool sentence;	/* a copy of prose or of a long passage */
	enum anchoring anchoring;
};

/* The phrases and lines that have been assigned to sources so far. */
struct assigned {
	uint8_t *hits; /* as from query_probe() */
	struct assigned_line {
		enum link link; /* the best; LINK_CONTEXT while there is none */
		bool user;	/* assigned to no source but the user */
		bool page;	/* assigned to a web page */
	} * lines;
};

void assigned_init(struct assigned *a, const struct query *q);
void assigned_release(struct assigned *a);

/* Scores `ls->line` as if the source were the only one. */
void line_score_make(struct line_score *ls, const struct pairing *p);

/* Adds bits from the next or previous line, which may be enough for a link. */
void line_score_add_neighbour(struct line_score *ls,
			      const struct line_score *neighbour);

/* Links a line whose `proof` was enough, however few its `bits`. */
void line_score_accept(struct line_score *ls);

/* Rescores the line on what better sources have left, unless this one ties. */
void line_score_reduce(struct line_score *ls, const struct pairing *p,
		       const struct assigned *a);

/* Assigns the line to the source, with the phrases that the two share. */
void line_score_assign(const struct line_score *ls, const struct pairing *p,
		       struct assigned *a);

#endif
