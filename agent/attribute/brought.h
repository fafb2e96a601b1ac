/* Tells the lines that git brought for a session from those that it wrote. */
#ifndef ATTRIBUTE_BROUGHT_H
#define ATTRIBUTE_BROUGHT_H

#include "agent/attribute/cite.h"
#include "agent/attribute/writer.h"

/*
 * Takes the brought lines away from their calls, and notes them in the citer's
 * result. They keep their pipes, which name the repository, unless they are
 * known from another copy. a->last becomes NULL if no call wrote anything.
 */
void brought_split(struct authorship *a, struct citer *citer);

#endif
