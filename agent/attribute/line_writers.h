/* Names the writer of each line, in a version that more than one has made. */
#ifndef ATTRIBUTE_LINE_WRITERS_H
#define ATTRIBUTE_LINE_WRITERS_H

#include "agent/attribute/cite.h"
#include "agent/attribute/writer.h"

/* Fills in `cowriters` and `others`, once the version's writer is set. */
void line_writers_name(struct citer *citer, const struct authorship *authors);

#endif
