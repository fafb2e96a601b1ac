/*
 * Ties files and lines that the record already has to where they were before.
 *
 * This goes by content alone, and comes before any search. A whole file is
 * known by its hash wherever it turns up. Single lines are followed only
 * between the copies of one item, where a merge or a rebase carries them.
 */
#ifndef ATTRIBUTE_KNOWN_H
#define ATTRIBUTE_KNOWN_H

#include "agent/attribute/cite.h"
#include "agent/attribute/writer.h"

/* Both add citations, and set `same` in the delta's files. */
void known_cite_item(struct citer *citer, struct delta *d);

/*
 * Looks in other skills, once the writer's sources are cited. A file that a
 * session spelled out from sources of its own is not a copy.
 */
void known_cite_others(struct citer *citer, struct delta *d,
		       const struct authorship *authors);

#endif
