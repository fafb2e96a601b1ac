/*
 * A Bloom filter of the runs of four bytes in every reading of a file. It rules
 * most files out of a search without their being read.
 *
 * Filters are stored. A release that adds a reading must have them made again,
 * by a step of the schema that does what file_filters_reset() does.
 */
#ifndef TEXT_GRAM_FILTER_H
#define TEXT_GRAM_FILTER_H

#include "scanner/text/indicator.h"

/* Replaces `out`. It takes about an eighth of the size of a text. */
void gram_filter_make(struct buf *out, struct span bytes);

/* False only if indicator_in() is. An empty filter rules nothing out. */
bool gram_filter_admits(struct span filter, const struct indicator *x);

#endif
