/* Reads from the disk an item of which the record keeps only a hash. */
#ifndef LINEAGE_UNSTORED_H
#define LINEAGE_UNSTORED_H

#include "agent/store/version.h"

/*
 * Adds the file's lines, and then each of its quoted strings as a line. False
 * if it cannot be read or is no text. It may hold secrets: never store or show
 * it.
 */
bool unstored_read(const struct version *v, struct buf *out);

#endif
