/*
 * Hidden lineage: origins that no writer is known to have read. The matcher
 * judges the texts that an origin search found, and a match counts only if it
 * rests on phrases that are rare in the whole store.
 */
#ifndef ATTRIBUTE_HIDDEN_H
#define ATTRIBUTE_HIDDEN_H

#include "agent/attribute/origin_search.h"
#include "agent/attribute/writer.h"
#include "agent/lineage/lineage.h"

/* Adds `inferred` citations. `lineage` should know the earlier versions'. */
void hidden_cite(const struct origin_search *os, const struct origin_query *q,
		 const struct authorship *authors, struct lineage *lineage);

#endif
