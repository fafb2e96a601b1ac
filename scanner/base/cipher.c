#include "scanner/base/cipher.h"

#include <openssl/evp.h>

#include "scanner/base/error.h"

#define AES_BLOCK 16

void cipher_init(struct cipher *c, const struct digest *key)
{
	struct digest aes = digest_keyed(key, "stream", span_of(""));
	struct digest id = digest_keyed(key, "stream id", span_of(""));

	*c = (struct cipher){ (uint32_t)digest_short(&id),
			      digest_keyed(key, "nonce", span_of("")),
			      EVP_CIPHER_CTX_new() };
	if (!c->aes || !EVP_EncryptInit_ex(c->aes, EVP_aes_128_ctr(), NULL,
					   aes.bytes, NULL))
		die("OpenSSL has no AES");
}

void cipher_release(struct cipher *c)
{
	EVP_CIPHER_CTX_free(c->aes);
	*c = (struct cipher){ 0 };
}

static void add_stream(const struct cipher *c, const void *nonce,
		       struct span in, struct buf *out)
{
	unsigned char counter[AES_BLOCK] = { 0 };

	memcpy(counter, nonce, CIPHER_NONCE);
	if (!EVP_EncryptInit_ex(c->aes, NULL, NULL, NULL, counter))
		die("AES failed");
	while (in.n) {
		int n = (int)MIN(in.n, 64 * MIB);

		if (!EVP_EncryptUpdate(
			    c->aes, (unsigned char *)buf_room(out, (size_t)n),
			    &n, (const unsigned char *)in.p, n))
			die("AES failed");
		buf_resize(out, out->n + (size_t)n);
		in = span_skip(in, (size_t)n);
	}
}

void cipher_encrypt(const struct cipher *c, struct span in, struct buf *out)
{
	struct digest nonce = digest_keyed(&c->nonce_key, "", in);

	buf_add(out, span_take(digest_span(&nonce), CIPHER_NONCE));
	add_stream(c, nonce.bytes, in, out);
}

void cipher_decrypt(const struct cipher *c, struct span in, struct buf *out)
{
	if (in.n > CIPHER_NONCE)
		add_stream(c, in.p, span_skip(in, CIPHER_NONCE), out);
}
