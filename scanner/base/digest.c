#include "scanner/base/digest.h"

#include <errno.h>
#include <openssl/evp.h>
#include <unistd.h>

#include "scanner/base/error.h"

#define BLOCK 64

/* Resets one shared context: a new one costs more than hashing an entry. */
static EVP_MD_CTX *begin(void)
{
	static EVP_MD_CTX *context;
	static EVP_MD *sha256;

	if (!context) {
		context = EVP_MD_CTX_new();
		sha256 = EVP_MD_fetch(NULL, "SHA256", NULL);
	}
	if (!context || !sha256 || !EVP_DigestInit_ex(context, sha256, NULL))
		die("OpenSSL has no SHA-256");
	return context;
}

static void add(EVP_MD_CTX *context, const void *data, size_t n)
{
	if (!EVP_DigestUpdate(context, data, n))
		die("SHA-256 failed");
}

static struct digest finish(EVP_MD_CTX *context)
{
	struct digest d;

	if (!EVP_DigestFinal_ex(context, d.bytes, NULL))
		die("SHA-256 failed");
	return d;
}

struct digest digest_of(struct span data)
{
	EVP_MD_CTX *context = begin();

	add(context, data.p, data.n);
	return finish(context);
}

static EVP_MD_CTX *begin_keyed(const struct digest *key, unsigned char pad)
{
	EVP_MD_CTX *context = begin();
	unsigned char block[BLOCK];

	memset(block, pad, sizeof(block));
	for (size_t i = 0; i < sizeof(key->bytes); i++)
		block[i] ^= key->bytes[i];
	add(context, block, sizeof(block));
	return context;
}

/* RFC 2104, on the shared context: HMAC(3) sets up a new one in each call. */
struct digest digest_keyed(const struct digest *key, const char *label,
			   struct span data)
{
	EVP_MD_CTX *context = begin_keyed(key, 0x36);
	struct digest inner;

	add(context, label, strlen(label) + 1);
	add(context, data.p, data.n);
	inner = finish(context);
	context = begin_keyed(key, 0x5c);
	add(context, inner.bytes, sizeof(inner.bytes));
	return finish(context);
}

int digest_fd(int fd, struct digest *out)
{
	EVP_MD_CTX *context = begin();
	char block[65536];
	ssize_t n;

	while ((n = read(fd, block, sizeof(block))) != 0) {
		if (n > 0)
			add(context, block, (size_t)n);
		else if (errno != EINTR)
			return -1;
	}
	*out = finish(context);
	return 0;
}

bool digest_eq(const struct digest *a, const struct digest *b)
{
	return memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}

struct span digest_span(const struct digest *d)
{
	return (struct span){ (const char *)d->bytes, sizeof(d->bytes) };
}

struct digest_text digest_hex(const struct digest *d)
{
	static const char digits[] = "0123456789abcdef";
	struct digest_text text = { "" };

	for (size_t i = 0; i < sizeof(d->bytes); i++) {
		text.s[2 * i] = digits[d->bytes[i] >> 4];
		text.s[2 * i + 1] = digits[d->bytes[i] & 15];
	}
	return text;
}

bool digest_from_hex(struct span hex, struct digest *out)
{
	if (hex.n != 2 * sizeof(out->bytes))
		return false;
	for (size_t i = 0; i < sizeof(out->bytes); i++) {
		int high = hex_value(hex.p[2 * i]);
		int low = hex_value(hex.p[2 * i + 1]);

		if (high < 0 || low < 0)
			return false;
		out->bytes[i] = (unsigned char)(high << 4 | low);
	}
	return true;
}

bool digest_from_bytes(struct span bytes, struct digest *out)
{
	if (bytes.n != sizeof(out->bytes))
		return false;
	memcpy(out->bytes, bytes.p, bytes.n);
	return true;
}

int64_t digest_short(const struct digest *d)
{
	uint64_t value = 0;

	for (size_t i = 0; i < sizeof(value); i++)
		value = value << 8 | d->bytes[i];
	return (int64_t)value;
}
