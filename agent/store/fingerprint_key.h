/* The secret key of every fingerprint, which is a file beside the database. */
#ifndef STORE_FINGERPRINT_KEY_H
#define STORE_FINGERPRINT_KEY_H

#include "agent/store/store.h"
#include "scanner/base/cipher.h"

#define FINGERPRINT_KEY_FILE "fingerprint.key"

/*
 * Reads the key, or makes one. If it differs from the key that the store was
 * using, chains the change, drops what the old key made, and returns 1. Else
 * returns 0 or -1. Call it in a transaction.
 */
int fingerprint_key_load(struct store *s, struct digest *key);

/* A number that tells keys apart, and reveals nothing of them. */
int64_t fingerprint_key_id(const struct digest *key);

/* For output: NULL, or what is wrong with the key, from key_state_name(). */
const char *fingerprint_key_check(struct store *s);

/* For a reader. False unless the file has the key that the store is using. */
bool fingerprint_key_read(struct store *s, struct digest *key);

/*
 * Gives the store the key of the next three functions, in place of the one that
 * they would read from the file. fingerprint_key_load() does so too.
 */
void fingerprint_key_use(struct store *s, const struct digest *key);

/* NULL without the key. */
const struct cipher *fingerprint_cipher(struct store *s);

/*
 * Each replaces `out`, with a fingerprint as it is stored or as it is used.
 * Without the key, `out` is empty.
 */
void fingerprint_lock(struct store *s, struct span fingerprint,
		      struct buf *out);
void fingerprint_unlock(struct store *s, struct span stored, struct buf *out);

/* The rest is for any file of 32 secret bytes in the state folder. */
enum key_state {
	KEY_SOUND,
	KEY_MISSING,
	KEY_UNREADABLE,
	KEY_DAMAGED,
	KEY_DIFFERENT, /* from the key on record */
};

/* "missing", "damaged" and so on, or NULL for KEY_SOUND. */
const char *key_state_name(enum key_state state);
enum key_state key_file_read(struct store *s, const char *name,
			     struct digest *key);
int key_file_make(struct store *s, const char *name, struct digest *key);

#endif
