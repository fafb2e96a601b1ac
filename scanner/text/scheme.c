#include "scanner/text/scheme.h"

#include <endian.h>
#include <openssl/evp.h>

#include "scanner/base/log.h"
#include "scanner/text/stem.h"
#include "scanner/text/vocabulary.h"

#define BATCH 512

static uint64_t point(const struct digest *key, const char *label)
{
	struct digest d = digest_keyed(key, label, span_of(""));

	return 2 + (uint64_t)digest_short(&d) % (SCHEME_PRIME - 2);
}

void scheme_init(struct scheme *s, const struct digest *key)
{
	struct digest aes = digest_keyed(key, "cipher", span_of(""));
	struct span rest = span_of(everyday_words), word;

	*s = (struct scheme){ .word_point = point(key, "word"),
			      .phrase_point = point(key, "phrase"),
			      .cipher = EVP_CIPHER_CTX_new() };
	/* ECB is right here: equal phrases must give equal values. */
	if (!s->cipher || !EVP_EncryptInit_ex(s->cipher, EVP_aes_128_ecb(),
					      NULL, aes.bytes, NULL))
		die("OpenSSL has no AES");
	while (span_cut(&rest, ' ', &word))
		*map_at(&s->everyday, scheme_word(s, word)) = 1;
	for (rest = span_of(common_words); span_cut(&rest, ' ', &word);)
		*map_at(&s->common, scheme_word(s, stem_of(word))) = 1;
}

void scheme_release(struct scheme *s)
{
	EVP_CIPHER_CTX_free(s->cipher);
	map_release(&s->everyday);
	map_release(&s->common);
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
