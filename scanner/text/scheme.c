#include "scanner/text/scheme.h"

#include <endian.h>
#include <openssl/evp.h>

#include "scanner/base/log.h"

#define BATCH 512

/* Part of the scheme, not a rule: fingerprints depend on it. */
static const char everyday[] =
	"a about after again all also always am an and any are as at be "
	"because been before being between both but by can could d did do does "
	"doing don done down during e each eg else etc even every few for from "
	"g get had has have having he her here him his how i ie if in into is "
	"it its just like ll m make may me might more most much must my need "
	"needs never no nor not now of off on once one only onto or other our "
	"out over own per please re s same see shall she should since so some "
	"still such t than that the their them then there these they this "
	"those through thus to too under until up upon us use used uses using "
	"ve very via want was we well were what when where whether which while "
	"who whose why will with within without would yet you your "
	"com http https www";

static uint64_t point(const struct digest *key, const char *label)
{
	struct digest d = digest_keyed(key, label, span_of(""));

	return 2 + (uint64_t)digest_short(&d) % (SCHEME_PRIME - 2);
}

void scheme_init(struct scheme *s, const struct digest *key)
{
	struct digest aes = digest_keyed(key, "cipher", span_of(""));
	struct span rest = span_of(everyday), word;

	*s = (struct scheme){ .word_point = point(key, "word"),
			      .phrase_point = point(key, "phrase"),
			      .cipher = EVP_CIPHER_CTX_new() };
	/* ECB is right here: equal phrases must give equal values. */
	if (!s->cipher || !EVP_EncryptInit_ex(s->cipher, EVP_aes_128_ecb(),
					      NULL, aes.bytes, NULL))
		die("OpenSSL has no AES");
	while (span_cut(&rest, ' ', &word))
		*map_at(&s->everyday, scheme_word(s, word)) = 1;
}

void scheme_release(struct scheme *s)
{
	EVP_CIPHER_CTX_free(s->cipher);
	map_release(&s->everyday);
	s->cipher = NULL;
}

uint64_t scheme_word(const struct scheme *s, struct span word)
{
	uint64_t sum = word.n;

	for (size_t i = 0; i < word.n;) {
		uint64_t term = 0;

		for (size_t end = MIN(i + 7, word.n); i < end; i++)
			term = term << 8 | (unsigned char)word.p[i];
		sum = scheme_step(sum, s->word_point, term);
	}
	return sum;
}

void scheme_hide(const struct scheme *s, uint64_t *values, size_t n)
{
	uint64_t blocks[BATCH + 1][2];
	unsigned char *bytes = (unsigned char *)blocks;
	size_t at[BATCH] = { 0 };

	for (size_t i = 0; i < n;) {
		size_t count = 0;
		int size;

		for (; i < n && count < BATCH; i++) {
			blocks[count][0] = htole64(values[i]);
			blocks[count][1] = 0;
			at[count] = i;
			count += values[i] != 0;
		}
		if (!EVP_EncryptUpdate(s->cipher, bytes, &size, bytes,
				       (int)(count * sizeof(blocks[0]))))
			die("AES failed");
		for (size_t k = 0; k < count; k++)
			values[at[k]] = le64toh(blocks[k][0]) | 1U << 16;
	}
}
