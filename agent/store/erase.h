/* Finding what is stored, and taking it off the disk. */
#ifndef STORE_ERASE_H
#define STORE_ERASE_H

#include "agent/store/tombstone.h"

/* The bytes are borrowed. */
typedef void fingerprint_fn(void *context, int64_t id, struct span fingerprint);
void fingerprints_each(struct store *s, fingerprint_fn *fn, void *context);

/* Empties it, so that it matches nothing. False if it was empty or gone. */
bool fingerprint_erase(struct store *s, int64_t id);

/* Drops the fingerprints of what versions added to these files. */
void added_erase(struct store *s, const struct digests *blobs);

/* Adds the hash of every blob. */
void blobs_list(struct store *s, struct digests *out);

/* It leaves no tombstone, so `verify` fails if an entry holds the blob. */
void blob_drop(struct store *s, const struct digest *hash);

/* Adds the tables of working state that have this text in a value. */
void tables_holding(struct store *s, struct span text, struct strings *out);

/*
 * Between transactions: writes the database anew and empties its log, so that
 * nothing deleted is left in either. It needs room for two more copies.
 */
int store_compact(struct store *s);

/* The bytes in the database and its log. */
int64_t store_size(const struct store *s);

#endif
