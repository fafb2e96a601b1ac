/* The key that signs for this record, and the entries that replace it. */
#ifndef STORE_SIGNER_H
#define STORE_SIGNER_H

#include "agent/store/chain.h"
#include "agent/store/signature.h"

#define SIGNER_FILE "signing.key"

/* A new key waits here until the entry that names it is durable. */
#define SIGNER_NEXT_FILE SIGNER_FILE ".next"

/* For a reader too. Logs why if the key on record is not at hand. */
int signer_load(struct store *s, struct key_pair *key);

/* NULL, or what is wrong with the key file, as from key_check(). */
const char *signer_check(struct store *s);

/* The public key on record. False if the store has never had a writer. */
bool signer_public(struct store *s, struct public_key *key);

/* Adds every key that the record says it has had. */
void signer_history(struct store *s, struct public_keys *keys);

/*
 * For the writer, at the start of a transaction. Makes the first key, replaces
 * a lost one on the record, and finishes a rotation that has been committed.
 */
void signer_prepare(struct store *s);

/* Appends a new key that the old one endorses. Commit, then prepare again. */
int signer_rotate(struct store *s);

struct signer_change {
	struct public_key old, new;
	bool endorsed; /* by the old key; if not, that was lost */
};

/* False if it is not a sound entry of this type, with a good signature. */
bool signer_from_entry(struct signer_change *change, const struct entry *e);

#endif
