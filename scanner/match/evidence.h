/*
 * Weighs the words and phrases that a source shares with a query. The unit is
 * the bit: roughly the logarithm of the odds that they were borrowed.
 */
#ifndef MATCH_EVIDENCE_H
#define MATCH_EVIDENCE_H

#include "scanner/match/frequency.h"

/* Even the smallest source has something by chance, as if of so many grams. */
#define SIZE_FLOOR 120

/* What is known of a query, apart from any one source. */
struct query_survey {
	const struct query *query;
	size_t words;	     /* of the lines, without the anchors */
	size_t common, rare; /* the distinct words */
	uint8_t *repeats;    /* for each gram, how often the lines have it */
	uint8_t *firsts;     /* for each word, the grams that are new there */
	bool *prose;	     /* for each line */
	double *spread; /* for each word, the share of other places with it */
	struct frequency frequency[SOURCE_KINDS];
};

void survey_init(struct query_survey *s, const struct query *q,
		 const struct match_source *sources, size_t n);
void survey_release(struct query_survey *s);

/* A query set against one source. */
struct pairing {
	const struct query_survey *survey;
	const struct query *query;
	const struct match_source *source;
	const struct frequency *frequency; /* among the sources of its kind */
	const uint8_t *assigned; /* hits assigned to better sources, or NULL */
};

/* The best kind of anchor that a line shares with a source. */
enum anchoring {
	ANCHORING_NONE,
	ANCHORING_WEAK,
	ANCHORING_FIRM,
	ANCHORING_DECISIVE, /* firm and rare */
};

enum anchoring weigh_anchors(const struct pairing *p, size_t line);

/* The evidence that a line is from the source, if the source was used. */
double weigh_line(const struct pairing *p, size_t line);

/* The evidence of one line that the source was used at all. */
double weigh_proof(const struct pairing *p, size_t line);

/* How much of the source's vocabulary a line is the first to have. */
double weigh_subject(const struct pairing *p, size_t line);

/* What a source has of a whole query. */
struct overlap {
	double borrowed; /* the evidence that the source was used */
	double pairs;	 /* each is shared among the places that have it */
	double subject;	 /* the sum of weigh_subject() */
	double on_topic; /* that sum, less what any text would share */
};

/* The `n` lines are in order, and the source has nothing of any other. */
struct overlap weigh_overlap(const struct pairing *p, const size_t *lines,
			     size_t n);

#endif
