/*
 * Searches the whole store for origins that no writer is known to have read.
 *
 * One pass over the store serves several versions, for the lines that nothing
 * else has explained. origin_judge() then decides what the hits show.
 */
#ifndef ATTRIBUTE_ORIGIN_SEARCH_H
#define ATTRIBUTE_ORIGIN_SEARCH_H

#include "agent/attribute/cite.h"
#include "agent/search/search.h"
#include "agent/store/pack.h"
#include "agent/store/review_queue.h"
#include "scanner/match/prefilter.h"

/* One version's part in the search. */
struct origin_query {
	struct delta *delta;
	struct citer *citer;
	struct burst burst; /* that the version arrived in, if any */
	bool installed;	    /* it is as a pack's installer left it */
	bool composed;	    /* a session spelled out its text */
	bool copies_only;   /* it is not searched for reworded lines */
	/* Filled in by origin_search_run(): */
	bool *open;	     /* for each line: has it no origin yet? */
	struct range probes; /* of the prefilter */
};

/* Was the text there before the version wrote a file at that time? */
bool origin_query_follows(const struct origin_query *q,
			  const struct stored_text *text, int64_t written);

/* All zeros is empty. */
struct origin_search {
	struct recorder *recorder; /* that of the queries' citers */
	VEC(struct origin_query) queries;

	struct tenures tenures;

	struct prefilter prefilter;
	/* Its phrases are numbered as the probes are. */
	struct phrase_search search;
	VEC(struct stored_text) texts; /* as the probes' hits number them */
};

void origin_search_add(struct origin_search *os, struct delta *delta,
		       struct citer *citer, bool composed);
void origin_search_run(struct origin_search *os);
void origin_search_release(struct origin_search *os);

#endif
