/* The text of a cited source, read again. Nothing of it is kept. */
#ifndef LINEAGE_SOURCE_TEXT_H
#define LINEAGE_SOURCE_TEXT_H

#include "agent/lineage/lineage.h"
#include "scanner/harness/profile.h"

/*
 * Replaces `out` with what the session took in, from the harness's transcript,
 * or with the stored file of a skill. Returns NULL, or else a clause for people
 * that says why it cannot be had.
 */
const char *source_text_read(struct lineage *l, const struct profiles *profiles,
			     const struct cited *source, struct buf *out);

#endif
