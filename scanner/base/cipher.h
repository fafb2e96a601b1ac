/*
 * Deterministic encryption: AES-CTR, from an HMAC of the plain text. Equal
 * texts give equal results, and nothing else shows but the length. Damage is
 * not detected; that is left to the store's checksums.
 */
#ifndef BASE_CIPHER_H
#define BASE_CIPHER_H

#include "scanner/base/buf.h"
#include "scanner/base/digest.h"

/* A result starts with so many bytes that differ for each plain text. */
#define CIPHER_NONCE 12

/* All zeros has no key, and may only be released. */
struct cipher {
	uint32_t id; /* tells keys apart, and reveals nothing of them */
	struct digest nonce_key;
	struct evp_cipher_ctx_st *aes;
};

void cipher_init(struct cipher *c, const struct digest *key);
void cipher_release(struct cipher *c);

/* Both append to `out`, of which `in` must be no part. */
void cipher_encrypt(const struct cipher *c, struct span in, struct buf *out);
void cipher_decrypt(const struct cipher *c, struct span in, struct buf *out);

#endif
