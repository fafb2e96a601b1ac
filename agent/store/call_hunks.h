/*
 * The hunks of call writes on items, as match/placement.h hashes them. Each has
 * beside it the fingerprint of those of its lines that the file had before.
 */
#ifndef STORE_CALL_HUNKS_H
#define STORE_CALL_HUNKS_H

#include "agent/store/call_write.h"

/* Replaces any that the call write has. */
void call_hunks_put(struct store *s, const struct call_write *c,
		    struct span hashed, int64_t earlier);

/* Replaces `out`. Returns false if the call write has none. */
bool call_hunks_get(struct store *s, const struct call_write *c,
		    struct buf *out);

/* The number of the fingerprint, or 0. */
int64_t call_hunks_earlier(struct store *s, const struct call_write *c);

/* Drops those whose call write is gone. */
void call_hunks_prune(struct store *s);

#endif
