/*
 * The hashes of one entry. skilltrail-chain(5) gives their bytes.
 *
 * An entry of format 2 is hashed in three steps:
 *
 *	text	of a random salt and every field
 *	digest	of `text` and the outline, which is all that cannot be erased
 *	hash	of the previous hash and `digest`
 *
 * When `forget` rewrites an entry, it keeps the first `text` as `original` and
 * replaces the salt. The hash stays, and confirms no guess at what was erased.
 */
#ifndef STORE_ENTRY_HASH_H
#define STORE_ENTRY_HASH_H

#include "agent/store/chain.h"

#define SALT_SIZE 16

/* Fills in `salt` and returns it. A failure fails the transaction. */
struct span entry_salt(struct store *s, char salt[SALT_SIZE]);

/* Of the entry as it now stands. */
struct digest entry_text_hash(const struct entry *e);

/* An entry of format 1 has neither a salt nor a digest. */
struct digest entry_digest(const struct entry *e);
struct digest entry_hash(const struct entry *e);

/*
 * Moves the next string that may be erased, with its quotes, out of `rest`,
 * which is JSON. `before` is what was passed over. Without such a string, it
 * returns false and leaves `rest` alone.
 */
bool next_erasable(struct span *rest, struct span *before, struct span *string);

/* May this text in the column `name` be erased? */
bool name_is_erasable(struct span name);

#endif
