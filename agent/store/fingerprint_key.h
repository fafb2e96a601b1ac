/* The secret under every fingerprint. It is a file beside the database. */
#ifndef STORE_FINGERPRINT_KEY_H
#define STORE_FINGERPRINT_KEY_H

#include "agent/store/store.h"
#include "scanner/base/digest.h"

#define KEY_FILE "fingerprint.key"

/*
 * Reads the key, or makes one. If it is not the one that the store was using,
 * the change is chained and what the old key made is dropped. Returns 1 then,
 * else 0 or -1. Call it in a transaction.
 */
int key_load(struct store *s, struct digest *key);

/* Tells keys apart, and gives none away. */
int64_t key_id(const struct digest *key);

/* NULL, or what is wrong with the key file: "missing", "damaged" and so on. */
const char *key_check(struct store *s);

/* For a reader. False unless it is the key that the store is using. */
bool key_read(struct store *s, struct digest *key);

/* For the files of this folder: any file of 32 secret bytes, by its name. */
const char *key_file_read(struct store *s, const char *name,
			  struct digest *key);
int key_file_make(struct store *s, const char *name, struct digest *key);

#endif
