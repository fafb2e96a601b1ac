/* The key that signs for this record, and the entries that replace it. */
#ifndef STORE_SIGNER_H
#define STORE_SIGNER_H

#include "agent/store/chain.h"
#include "agent/store/signature.h"

#define SIGNER_FILE "signing.key"

/* A new key waits here until the entry that names it is durable. */
#define SIGNER_NEXT_FILE SIGNER_FILE ".next"

/* For a reader too. Fails if no file has the key on record. */
int signer_load(struct store *s, struct key_pair *key);

/* For output: NULL, or what is wrong with the key, from key_state_name(). */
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
	bool endorsed; /* by the old key; false if that was lost */
};

/* False unless `e` is a well-formed signer entry, with any signature good. */
bool signer_from_entry(struct signer_change *change, const struct entry *e);

#endif
