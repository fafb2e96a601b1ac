/* The text of a cited source, read again. Nothing of it is kept. */
#ifndef LINEAGE_ORIGINAL_H
#define LINEAGE_ORIGINAL_H

#include "agent/lineage/lineage.h"
#include "scanner/tree/profile.h"

/*
 * Replaces `out` with what the session took in, from the harness's transcript,
 * or with the stored file of a skill. Returns NULL, or else a clause for people
 * that says why it cannot be had.
 */
const char *original_text(struct lineage *l, const struct profiles *profiles,
			  const struct cited *source, struct buf *out);

#endif
