/*
 * The hashing of words. Fingerprints are made with a fixed hash, so that they
 * err alike on every machine, and a phrase is a sum of its words' hashes.
 *
 * The keyed hash is for the fingerprints of format 1, and for names that are
 * stored in the clear. It is a polynomial modulo 2^61-1 at a secret point. Such
 * a value gives away the key, and either kind gives away the word, so never
 * store or print one until it has been encrypted.
 */
#ifndef TEXT_HASHER_H
#define TEXT_HASHER_H

#include "scanner/base/digest.h"
#include "scanner/base/table.h"

/* Raise this when stored fingerprints can no longer be read. */
#define HASHER_VERSION 2

struct hasher {
	uint64_t point;
	struct map everyday; /* the fixed hashes of everyday_words */
	struct map common;   /* those of the stems of common_words */
	struct word_cache *cache;
	struct evp_cipher_ctx_st *cipher;
};

void hasher_init(struct hasher *h, const struct digest *key);
void hasher_release(struct hasher *h);

uint64_t hasher_fixed(struct span word);
uint64_t hasher_word(const struct hasher *h, struct span word);

/* Encrypts values in place. None becomes 0. */
void hasher_encrypt(const struct hasher *h, uint64_t *values, size_t n);

#endif
