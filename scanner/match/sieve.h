/*
 * Finds the few, among many fingerprints, in which MATCH_REVOKED could match
 * some line of a query. It errs only by finding too many.
 */
#ifndef MATCH_SIEVE_H
#define MATCH_SIEVE_H

#include "scanner/match/query.h"
#include "scanner/text/fingerprint.h"

/* What shows a match lies within so many words. */
#define SIEVE_REACH 32

/* Sets found[id] for each such member. The query need not be finished. */
void sieve_query(struct fingerprint_set *set, const struct query *q,
		 bool *found);

/* Is any of these few sources such a one? */
bool sieve_any(const struct fingerprint_index *sources, size_t n,
	       const struct query *q);

#endif
