/* SHA-256, plain and keyed. */
#ifndef BASE_DIGEST_H
#define BASE_DIGEST_H

#include "scanner/base/span.h"

struct digest {
	unsigned char bytes[32];
};

struct digest_text {
	char s[65];
};

struct digest digest_of(struct span data);

/* HMAC of `data`. The label keeps one use of a key apart from the others. */
struct digest digest_keyed(const struct digest *key, const char *label,
			   struct span data);

/* Hashes the rest of the file. Returns -1 with errno set. */
int digest_fd(int fd, struct digest *out);

bool digest_eq(const struct digest *a, const struct digest *b);
struct span digest_span(const struct digest *d);
struct digest_text digest_hex(const struct digest *d);
bool digest_from_hex(struct span hex, struct digest *out);
bool digest_from_bytes(struct span bytes, struct digest *out);

/* Returns the first eight bytes as a big-endian number. */
int64_t digest_short(const struct digest *d);

#endif
