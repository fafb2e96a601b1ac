/*
 * Matches a version with the texts that the search of the whole store found. A
 * match counts only if it rests on phrases that are rare in the whole store.
 */
#ifndef ATTRIBUTE_ORIGIN_JUDGE_H
#define ATTRIBUTE_ORIGIN_JUDGE_H

#include "agent/attribute/origin_search.h"
#include "agent/attribute/writer.h"
#include "agent/lineage/lineage.h"

/*
 * Adds a query's `inferred` citations, after origin_search_run(). `lineage`
 * should know the attributions of the earlier versions.
 */
void origin_judge(const struct origin_search *os, const struct origin_query *q,
		  const struct authorship *authors, struct lineage *lineage);

#endif
