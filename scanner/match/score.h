/* Scores how much one source has of a line, or of a query. Only for match.c. */
#ifndef MATCH_SCORE_H
#define MATCH_SCORE_H

#include "scanner/match/match.h"

/*
 * How many of the sources of one kind have each phrase of a query. Kinds are
 * counted apart, since a page is no less rare for having been saved to a file
 * or quoted by the user. Only the given sources count, so a growing store
 * changes no result.
 */
struct frequency {
	size_t places, size;  /* a place has the size of its largest text */
	uint16_t *grams;      /* for each gram, the places that have it */
	uint16_t *anchors;    /* for each anchor, the places that have it */
	uint8_t *boilerplate; /* for each word, a bit per boilerplate gram */
};

/* A kind with no sources is left all zeros. */
void frequency_count(struct frequency out[SOURCE_KINDS], const struct query *q,
		     const struct match_source *sources, size_t n);
void frequency_release(struct frequency f[SOURCE_KINDS]);

/* A query set against one source. */
struct pairing {
	const struct query *query;
	const struct match_source *source;
	const struct frequency *frequency; /* among the sources of its kind */
	const uint8_t *assigned; /* hits assigned to better sources, or NULL */
};

struct line_score {
	size_t line, source;
	enum link link; /* LINK_CONTEXT if the source has too little */
	int score;	/* the percentage of the line that is shared */
	double bits;	/* the log-odds of a rewording, more with an anchor */
	double nearby;	/* what the lines around it add to `bits` */
	bool sentence;	/* a copy of prose or of a long passage */
	bool decisive;	/* has a rare, unassigned anchor that is not weak */
};

/* The phrases and lines that have been assigned to sources so far. */
struct assigned {
	uint8_t *hits; /* as from query_probe() */
	struct assigned_line {
		enum link link; /* the best; LINK_CONTEXT while there is none */
		bool user;	/* assigned to no source but the user */
	} * lines;
};

void assigned_init(struct assigned *a, const struct query *q);
void assigned_release(struct assigned *a);

/* Scores `ls->line` as if the source were the only one. */
void line_score_make(struct line_score *ls, const struct pairing *p);

/* Adds bits from the next or previous line, which may be enough for a link. */
void line_score_add_neighbour(struct line_score *ls,
			      const struct line_score *neighbour);

/* Rescores the line on what better sources have left, unless this one ties. */
void line_score_reduce(struct line_score *ls, const struct pairing *p,
		       const struct assigned *a);

/* Assigns the line to the source, with the phrases that the two share. */
void line_score_assign(const struct line_score *ls, const struct pairing *p,
		       struct assigned *a);

/* For each word, the grams that no word before it has. The caller frees it. */
uint8_t *score_first_grams(const struct query *q);

/* Counts the line's grams in `firsts` that the source has, by their rarity. */
double score_overlap(const struct pairing *p, struct range line,
		     const uint8_t *firsts);

/* The overlap that a source on the query's subject seldom passes by chance. */
double score_chance(const struct pairing *p);

/*
 * How much of these words the source shares with other sources, whose hits are
 * `others`. The result is high for pages on one subject, whatever their size.
 */
double score_subject(const struct pairing *p, struct range words,
		     const uint8_t *others);

#endif
