/* An index from a file's hash to the versions that brought those bytes. */
#ifndef STORE_HOLDER_H
#define STORE_HOLDER_H

#include "agent/store/version.h"

/*
 * Indexes the files that the newest versions changed. A checkout brings nothing
 * new, and is left out.
 */
void holders_update(struct store *s);

/*
 * The last version to bring bytes with this hash, before the version in entry
 * `seq` wrote them at `written`. With an `item`, only its copies count. The
 * index has a part of each hash, so the caller must find the file in the tree.
 */
bool holder_before(struct store *s, const struct digest *hash, int64_t written,
		   int64_t seq, int64_t item, struct version *v);

/* Adds every version that brought such bytes. The same caution applies. */
void holders_of(struct store *s, const struct digest *hash,
		struct version_ids *out);

#endif
