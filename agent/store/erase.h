/* Finding stored content and erasing it, for `forget` and `gc`. */
#ifndef STORE_ERASE_H
#define STORE_ERASE_H

#include "agent/store/chain.h"

struct digests {
	struct digest *v;
	size_t n, cap;
};

/* Visits the fingerprints of sessions' texts. The bytes are borrowed. */
typedef void fingerprint_fn(void *context, int64_t id, struct span fingerprint);
void fingerprints_each(struct store *s, fingerprint_fn *fn, void *context);

/* Empties a fingerprint. False if it was empty or gone already. */
bool fingerprint_erase(struct store *s, int64_t id);

/* Drops the fingerprints of the lines that versions added to these blobs. */
void stored_text_erase_files(struct store *s, const struct digests *blobs);

/* Adds the hash of every blob. */
void blobs_list(struct store *s, struct digests *out);

/*
 * No other blob is lost with them. Leaves no tombstone, so `verify` fails if an
 * entry refers to one.
 */
void blobs_drop(struct store *s, const struct digests *blobs);

/*
 * Drops the blobs and appends a tombstone: an entry that says they were erased
 * on purpose. `fingerprints` is how many were erased with them.
 */
void tombstone_append(struct store *s, const struct digests *blobs,
		      int64_t fingerprints);

/* The body of a tombstone. */
json_object *tombstone_encode(const struct digests *blobs,
			      int64_t fingerprints);

/* Adds the blobs that a tombstone names. False if it cannot be read. */
bool tombstone_from_entry(struct digests *blobs, const struct entry *e);

/* When the blob was forgotten, or 0. */
int64_t tombstone_time(struct store *s, const struct digest *hash);

/* Adds each table, other than `entry` and `blob`, with this text in a value. */
void tables_holding(struct store *s, struct span text, struct strings *out);

#endif
