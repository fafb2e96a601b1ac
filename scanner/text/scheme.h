/*
 * The keyed hashing under fingerprints. Words and phrases are hashed as
 * polynomials modulo 2^61-1 at secret points, which is fast, and the results
 * go through AES, which hides them. A polynomial value is linear and would
 * give its key away: never store or print one.
 */
#ifndef TEXT_SCHEME_H
#define TEXT_SCHEME_H

#include "scanner/base/digest.h"
#include "scanner/base/table.h"

/* Raise it when the same text would get another fingerprint. */
#define SCHEME_VERSION 1

#define SCHEME_PRIME ((UINT64_C(1) << 61) - 1)

struct scheme {
	uint64_t word_point, phrase_point;
	struct map everyday; /* the hashes of words that say nothing alone */
	struct map common;   /* of the stems of words that say little */
	struct evp_cipher_ctx_st *cipher;
};

void scheme_init(struct scheme *s, const struct digest *key);
void scheme_release(struct scheme *s);

/* One step of Horner's rule. All three must be below the prime. */
static inline uint64_t scheme_step(uint64_t sum, uint64_t point, uint64_t term)
{
	__uint128_t wide = (__uint128_t)sum * point + term;
	uint64_t low = ((uint64_t)wide & SCHEME_PRIME) + (uint64_t)(wide >> 61);

	return low >= SCHEME_PRIME ? low - SCHEME_PRIME : low;
}

uint64_t scheme_word(const struct scheme *s, struct span word);

/* Encrypts polynomial values in place. A 0 stays 0, and no other becomes 0. */
void scheme_hide(const struct scheme *s, uint64_t *values, size_t n);

#endif
