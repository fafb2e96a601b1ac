/*
 * The keyed hashing under fingerprints. A word is hashed as a polynomial modulo
 * 2^61-1 at a secret point, and a phrase as a sum of its words' hashes. That is
 * fast, and the results go through AES, which hides them. Until then a value
 * would give its key and its words away: never store or print one.
 */
#ifndef TEXT_HASHER_H
#define TEXT_HASHER_H

#include "scanner/base/digest.h"
#include "scanner/base/table.h"

/* Raise it when the same text would get another fingerprint. */
#define SCHEME_VERSION 2

struct hasher {
	uint64_t point;
	struct map everyday; /* the hashes of words that say nothing alone */
	struct map common;   /* of the stems of words that say little */
	struct lexicon *lexicon;
	struct evp_cipher_ctx_st *cipher;
};

void hasher_init(struct hasher *s, const struct digest *key);
void hasher_release(struct hasher *s);

uint64_t hasher_word(const struct hasher *s, struct span word);

/* Encrypts values in place. None becomes 0. */
void scheme_hide(const struct hasher *s, uint64_t *values, size_t n);

#endif
