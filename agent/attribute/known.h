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

/* Adds the citations, and sets `same` in the delta's files. */
void known_cite(struct citer *citer, struct delta *d);

#endif
