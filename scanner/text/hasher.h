/*
 * The keyed hashing that fingerprints are made with. A word is hashed as a
 * polynomial modulo 2^61-1 at a secret point, and a phrase as a sum of its
 * words' hashes. That is fast, but such a value gives away the key and the
 * words, so never store or print one until hasher_encrypt() has put it through
 * AES.
 */
#ifndef TEXT_HASHER_H
#define TEXT_HASHER_H

#include "scanner/base/digest.h"
#include "scanner/base/table.h"

/* Raise this whenever the same text would get another fingerprint. */
#define HASHER_VERSION 2

struct hasher {
	uint64_t point;
	struct map everyday; /* the hashes of everyday_words */
	struct map common;   /* the hashes of the stems of common_words */
	struct word_cache *cache;
	struct evp_cipher_ctx_st *cipher;
};

void hasher_init(struct hasher *h, const struct digest *key);
void hasher_release(struct hasher *h);

uint64_t hasher_word(const struct hasher *h, struct span word);

/* Encrypts values in place. None becomes 0. */
void hasher_encrypt(const struct hasher *h, uint64_t *values, size_t n);

#endif
