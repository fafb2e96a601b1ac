/* Picks, from a search's hits, the stored texts to match a version with. */
#ifndef ATTRIBUTE_ORIGIN_CANDIDATES_H
#define ATTRIBUTE_ORIGIN_CANDIDATES_H

#include "agent/attribute/origin_search.h"

/* A stored text that has enough of some line's probes to be matched. */
struct origin_candidate {
	const struct stored_text *text;
	double weight; /* of the votes for its best line */
	struct match_source source;
	bool copied; /* for the caller: a sentence of it has been copied */
};

struct origin_candidates {
	const struct origin_search *os;
	const struct origin_query *q;
	/* Sources first, with those of one place side by side. */
	VEC(struct origin_candidate) texts;
	struct range *probes; /* of each line */
	bool *widespread;     /* for each line: many texts have most of it */
};

/* Call it after origin_search_run(). */
void origin_candidates_find(struct origin_candidates *oc,
			    const struct origin_search *os,
			    const struct origin_query *q);
void origin_candidates_release(struct origin_candidates *oc);

#endif
