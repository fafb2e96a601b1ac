/* The entries that say which blobs were erased on purpose. */
#ifndef STORE_TOMBSTONE_H
#define STORE_TOMBSTONE_H

#include "agent/store/chain.h"

struct digests {
	struct digest *v;
	size_t n, cap;
};

/* Deletes the blobs and appends the entry. `fingerprints` is only for the
 * record. */
void tombstone_append(struct store *s, const struct digests *blobs,
		      int64_t fingerprints);

/* Adds the blobs that such an entry names. False if it cannot be read. */
bool tombstone_from_entry(struct digests *blobs, const struct entry *e);

/* When the blob was forgotten, or 0. */
int64_t tombstone_time(struct store *s, const struct digest *hash);

#endif
