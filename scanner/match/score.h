/* For match.c: how much one source has of a line, and of a whole query. */
#ifndef MATCH_SCORE_H
#define MATCH_SCORE_H

#include "scanner/match/match.h"

/*
 * How many of the sources of one kind have each phrase of a query. A page is no
 * less rare for having been saved to a file or quoted by the user. Nothing else
 * is counted, so a growing store changes no result.
 */
struct frequency {
	size_t places, size;  /* a place has the size of its largest text */
	uint16_t *grams;      /* for each gram, the places that have it */
	uint16_t *anchors;    /* likewise */
	uint8_t *boilerplate; /* for each word, a bit for each such gram */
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
	const uint8_t *taken; /* the hits that better sources have; or NULL */
};

struct line_score {
	size_t line, source;
	enum link link; /* LINK_CONTEXT if the source has too little */
	int score;	/* the percentage of the line that is shared */
	double bits;	/* the log-odds of a rewording, more with an anchor */
	double nearby;	/* what the lines around it add to `bits` */
	bool sentence;	/* a copy of prose or of a long passage */
	bool decisive;	/* a rare anchor, not weak, that is not yet taken */
};

/* The phrases and lines that have been given to sources so far. */
struct taken {
	uint8_t *hits; /* as from query_probe() */
	struct line_taken {
		enum link link; /* the best; LINK_CONTEXT while there is none */
		bool user;	/* only the user has taken any of it */
	} * lines;
};

void taken_init(struct taken *t, const struct query *q);
void taken_release(struct taken *t);

/* Scores `ls->line` as if the source were the only one. */
void line_score_make(struct line_score *ls, const struct pairing *p);

/* Adds bits from the next or previous line, which may be enough for a link. */
void line_score_lend(struct line_score *ls, const struct line_score *neighbour);

/* Unless the source ties with better ones, scores it by what they have left. */
void line_score_reduce(struct line_score *ls, const struct pairing *p,
		       const struct taken *t);

/* Gives the line's phrases to the source. */
void line_score_take(const struct line_score *ls, const struct pairing *p,
		     struct taken *t);

/* For each word, the grams that no word before it has. The caller frees it. */
uint8_t *score_first_grams(const struct query *q);

/* Counts the line's grams in `firsts` that the source has, by their rarity. */
double score_overlap(const struct pairing *p, struct range line,
		     const uint8_t *firsts);

/* The overlap that a source on the query's subject seldom passes by chance. */
double score_chance(const struct pairing *p);

/*
 * How much of these words the source has in common with other sources, whose
 * hits are given. It is high for pages on one subject, whatever their size.
 */
double score_subject(const struct pairing *p, struct range words,
		     const uint8_t *others);

#endif
