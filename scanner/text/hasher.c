#include "scanner/text/hasher.h"

#include <endian.h>
#include <openssl/evp.h>

#include "scanner/base/error.h"
#include "scanner/text/stem.h"
#include "scanner/text/vocabulary.h"
#include "scanner/text/words.h"

#define BATCH 512
#define PRIME ((UINT64_C(1) << 61) - 1)

void hasher_init(struct hasher *h, const struct digest *key)
{
	struct digest aes = digest_keyed(key, "cipher", span_of(""));
	struct digest point = digest_keyed(key, "word", span_of(""));
	struct span rest = span_of(everyday_words), word;

	*h = (struct hasher){ .point = 2 + (uint64_t)digest_short(&point) %
						   (PRIME - 2),
			      .cache = word_cache_new(),
			      .cipher = EVP_CIPHER_CTX_new() };
	/* ECB is right here: equal phrases must give equal values. */
	if (!h->cipher || !EVP_EncryptInit_ex(h->cipher, EVP_aes_128_ecb(),
					      NULL, aes.bytes, NULL))
		die("OpenSSL has no AES");
	while (span_cut(&rest, ' ', &word))
		*map_at(&h->everyday, hasher_fixed(word)) = 1;
	for (rest = span_of(common_words); span_cut(&rest, ' ', &word);)
		*map_at(&h->common, hasher_fixed(stem_of(word))) = 1;
}

void hasher_release(struct hasher *h)
{
	EVP_CIPHER_CTX_free(h->cipher);
	map_release(&h->everyday);
	map_release(&h->common);
	free(h->cache);
	h->cache = NULL;
	h->cipher = NULL;
}

static inline uint64_t rotate(uint64_t x, unsigned bits)
{
	return x << bits | x >> (64 - bits);
}

static inline void sip_round(uint64_t v[4])
{
	v[0] += v[1];
	v[2] += v[3];
	v[1] = rotate(v[1], 13) ^ v[0];
	v[3] = rotate(v[3], 16) ^ v[2];
	v[0] = rotate(v[0], 32) + v[3];
	v[2] += v[1];
	v[1] = rotate(v[1], 17) ^ v[2];
	v[3] = rotate(v[3], 21) ^ v[0];
	v[2] = rotate(v[2], 32);
}

static inline void sip_add(uint64_t v[4], uint64_t term)
{
	v[3] ^= term;
	sip_round(v);
	v[0] ^= term;
}

/*
 * SipHash-1-3 with a key of zeros. A weaker hash would let a page's author make
 * up a name that counts as some common word.
 */
uint64_t hasher_fixed(struct span word)
{
	uint64_t v[4] = { UINT64_C(0x736f6d6570736575),
			  UINT64_C(0x646f72616e646f6d),
			  UINT64_C(0x6c7967656e657261),
			  UINT64_C(0x7465646279746573) };
	uint64_t term;
	size_t i = 0;

	for (; i + sizeof(term) <= word.n; i += sizeof(term)) {
		memcpy(&term, word.p + i, sizeof(term));
		sip_add(v, le64toh(term));
	}
	for (term = (uint64_t)word.n << 56; i < word.n; i++)
		term |= (uint64_t)(unsigned char)word.p[i] << i % 8 * 8;
	sip_add(v, term);
	v[2] ^= 0xff;
	sip_round(v);
	sip_round(v);
	sip_round(v);
	return v[0] ^ v[1] ^ v[2] ^ v[3];
}

/* One step of Horner's rule. All three arguments must be below PRIME. */
static uint64_t horner_step(uint64_t sum, uint64_t point, uint64_t term)
{
	__uint128_t wide = (__uint128_t)sum * point + term;
	uint64_t low = ((uint64_t)wide & PRIME) + (uint64_t)(wide >> 61);

	return low >= PRIME ? low - PRIME : low;
}

/* A non-linear bijection, so that different phrases have different sums. */
static uint64_t scramble(uint64_t x)
{
	x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
	return x ^ x >> 31;
}

uint64_t hasher_word(const struct hasher *h, struct span word)
{
	uint64_t sum = word.n, term;
	size_t i = 0;

	/* A term is seven bytes, high byte first. The last may be shorter. */
	for (; i + sizeof(term) <= word.n; i += 7) {
		memcpy(&term, word.p + i, sizeof(term));
		sum = horner_step(sum, h->point, be64toh(term) >> 8);
	}
	for (term = 0; i < word.n; i++)
		term = term << 8 | (unsigned char)word.p[i];
	return scramble(word.n ? horner_step(sum, h->point, term) : sum);
}

void hasher_encrypt(const struct hasher *h, uint64_t *values, size_t n)
{
	uint64_t blocks[BATCH + 1][2];
	unsigned char *bytes = (unsigned char *)blocks;

	while (n) {
		size_t count = MIN(n, BATCH);
		int size;

#pragma GCC unroll 4
		for (size_t i = 0; i < count; i++) {
			blocks[i][0] = htole64(values[i]);
			blocks[i][1] = 0;
		}
		if (!EVP_EncryptUpdate(h->cipher, bytes, &size, bytes,
				       (int)(count * sizeof(blocks[0]))))
			die("AES failed");
#pragma GCC unroll 4
		for (size_t i = 0; i < count; i++)
			values[i] = le64toh(blocks[i][0]) | 1U << 16;
		values += count;
		n -= count;
	}
}
