/*
 * Hidden lineage: origins that no writer is known to have read. The matcher
 * judges the texts that a trawl brought up, and a match counts only if it
 * rests on phrases that are rare in the whole store.
 */
#ifndef RECORD_HIDDEN_H
#define RECORD_HIDDEN_H

#include "agent/lineage/lineage.h"
#include "agent/record/trawl.h"
#include "agent/record/writer.h"

/* Adds `inferred` citations. `lineage` should know those of earlier versions.
 */
void hidden_cite(const struct trawl *t, const struct quest *q,
		 const struct authorship *authors, struct lineage *lineage);

#endif
