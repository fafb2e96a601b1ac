/*
 * The hashes of one entry. skilltrail-chain(5) gives their bytes.
 *
 * The digest of an entry of format 2 covers its outline, which is all that
 * cannot be erased, and a commitment to each string that can. A commitment is a
 * hash of the string under a salt of its own, made from the entry's salt.
 *
 * When `forget` rewrites an entry, `original` takes the place of that salt. It
 * has the salt of each string that stays, and only the commitment to each that
 * was erased. So the hash still vouches for the former, and confirms no guess
 * at the latter.
 */
#ifndef STORE_ENTRY_HASH_H
#define STORE_ENTRY_HASH_H

#include "agent/store/chain.h"

#define SALT_SIZE 16

/* These members name an origin. They are erased whole, or not at all. */
#define FIELDS_OF_REPOSITORIES "repository source market_source replaced"
#define FIELDS_OF_ORIGINS "locator " FIELDS_OF_REPOSITORIES

/* Fills in `salt` and returns it. A failure fails the transaction. */
struct span entry_salt(struct store *s, char salt[SALT_SIZE]);

/* An entry of format 1 has no digest, and cannot be rewritten. */
bool entry_is_format_1(const struct entry *e);

struct digest entry_digest(const struct entry *e);
struct digest entry_hash(const struct entry *e);

/* Of a rewritten entry as it now stands, for its tombstone. */
struct digest entry_text_hash(const struct entry *e);

/* Adds the `original` that keeps the hash of `was` for the text of `now`. */
void entry_add_original(struct buf *out, const struct entry *was,
			const struct entry *now);

/*
 * Do the salt and `original` fit the entry, and does all that stands in an
 * erased string's place say so? No hash shows either.
 */
bool entry_is_well_formed(const struct entry *e);

/*
 * Moves the next string that may be erased, with its quotes, out of `rest`,
 * which is JSON. `before` is what was passed over. Without such a string, it
 * returns false and leaves `rest` alone.
 */
bool next_erasable(struct span *rest, struct span *before, struct span *string);

/* May this text in the column `name` be erased? */
bool name_is_erasable(struct span name);

#endif
