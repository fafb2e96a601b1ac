#include "agent/store/signature.h"

#include <openssl/evp.h>

#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/utf8.h"

#define NAME "skilltrail"
#define TYPE_ED25519 1
#define ID_SIZE 4
#define SIGNATURE_SIZE 64
#define KEY_TEXT_LENGTH (sizeof(NAME "+12345678+") - 1 + KEY_BASE64_LENGTH)
#define KEY_BASE64_LENGTH 44

static struct note_text to_base64(const unsigned char *bytes, int n)
{
	struct note_text text;

	EVP_EncodeBlock((unsigned char *)text.s, bytes, n);
	return text;
}

/* OpenSSL accepts several spellings of a value; only the canonical may pass. */
static bool from_base64(struct span text, unsigned char *bytes, int n)
{
	unsigned char decoded[NOTE_SIGNATURE_LENGTH];

	if (text.n > sizeof(decoded) ||
	    EVP_DecodeBlock(decoded, (const unsigned char *)text.p,
			    (int)text.n) < n)
		return false;
	memcpy(bytes, decoded, (size_t)n);
	return span_is(text, to_base64(bytes, n).s);
}

static EVP_PKEY *private_key(const struct digest *secret)
{
	EVP_PKEY *key = EVP_PKEY_new_raw_private_key(
		EVP_PKEY_ED25519, NULL, secret->bytes, sizeof(secret->bytes));

	if (!key)
		die("OpenSSL has no Ed25519");
	return key;
}

struct key_pair key_pair_from(const struct digest *secret)
{
	struct key_pair pair = { .secret = *secret };
	EVP_PKEY *key = private_key(secret);
	size_t n = sizeof(pair.public.bytes);

	if (!EVP_PKEY_get_raw_public_key(key, pair.public.bytes, &n))
		die("cannot derive a public key");
	EVP_PKEY_free(key);
	return pair;
}

/* A key's id is the first bytes of this hash. */
static struct digest key_hash(const struct public_key *key)
{
	struct buf bytes = { 0 };
	struct digest hash;

	buf_addf(&bytes, NAME "\n%c", TYPE_ED25519);
	buf_add(&bytes,
		(struct span){ (const char *)key->bytes, sizeof(key->bytes) });
	hash = digest_of(buf_span(&bytes));
	buf_release(&bytes);
	return hash;
}

struct note_text public_key_id(const struct public_key *key)
{
	struct digest hash = key_hash(key);
	struct note_text id;

	snprintf(id.s, sizeof(id.s), "%.*s", 2 * ID_SIZE, digest_hex(&hash).s);
	return id;
}

struct note_text public_key_text(const struct public_key *key)
{
	unsigned char typed[1 + sizeof(key->bytes)] = { TYPE_ED25519 };
	struct note_text text;

	memcpy(typed + 1, key->bytes, sizeof(key->bytes));
	snprintf(text.s, sizeof(text.s), NAME "+%.*s+%.*s", 2 * ID_SIZE,
		 public_key_id(key).s, KEY_BASE64_LENGTH,
		 to_base64(typed, sizeof(typed)).s);
	return text;
}

bool public_key_parse(struct span text, struct public_key *key)
{
	unsigned char typed[1 + sizeof(key->bytes)];

	if (!from_base64(span_skip(text, KEY_TEXT_LENGTH - KEY_BASE64_LENGTH),
			 typed, sizeof(typed)))
		return false;
	memcpy(key->bytes, typed + 1, sizeof(key->bytes));
	return span_is(text, public_key_text(key).s);
}

bool public_key_eq(const struct public_key *a, const struct public_key *b)
{
	return memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}

bool public_keys_has(const struct public_keys *keys,
		     const struct public_key *key)
{
	EACH (known, *keys)
		if (public_key_eq(known, key))
			return true;
	return false;
}

static int find_keys(struct public_keys *keys, struct span text,
		     const char *name)
{
	size_t before = keys->n;
	struct public_key key;

	while ((text = span_skip(text, span_find(text, NAME "+"))).n) {
		if (!public_key_parse(span_take(text, KEY_TEXT_LENGTH), &key))
			return error_invalid(
				"the public key in '%s' is mistyped "
				"or cut short",
				name);
		PUSH(*keys, key);
		text = span_skip(text, KEY_TEXT_LENGTH);
	}
	if (keys->n == before)
		return error_invalid("'%s' holds no public key; 'skilltrail "
				     "checkpoint --public-key' prints one",
				     name);
	return 0;
}

int public_keys_read(struct public_keys *keys, const char *key_or_file)
{
	struct buf bytes = { 0 };
	struct span text;
	int rc;

	if (span_starts(span_of(key_or_file), NAME "+"))
		return find_keys(keys, span_of(key_or_file), key_or_file);
	rc = file_read(key_or_file, &bytes, MIB);
	text = buf_span(&bytes);
	if (rc < 0)
		error_errno("cannot read the public key '%s'", key_or_file);
	else if ((rc = utf8_require(&text, key_or_file)) == 0)
		rc = find_keys(keys, text, key_or_file);
	buf_release(&bytes);
	return rc;
}

struct note_text signature_make(const struct key_pair *key, struct span text)
{
	unsigned char bytes[ID_SIZE + SIGNATURE_SIZE];
	struct digest hash = key_hash(&key->public);
	EVP_PKEY *secret = private_key(&key->secret);
	EVP_MD_CTX *context = EVP_MD_CTX_new();
	size_t n = SIGNATURE_SIZE;

	memcpy(bytes, hash.bytes, ID_SIZE);
	if (!context ||
	    EVP_DigestSignInit(context, NULL, NULL, NULL, secret) != 1 ||
	    EVP_DigestSign(context, bytes + ID_SIZE, &n,
			   (const unsigned char *)text.p, text.n) != 1)
		die("cannot sign");
	EVP_MD_CTX_free(context);
	EVP_PKEY_free(secret);
	return to_base64(bytes, sizeof(bytes));
}

enum signature_status signature_check(const struct public_key *key,
				      struct span text, struct span signature)
{
	unsigned char bytes[ID_SIZE + SIGNATURE_SIZE];
	struct digest hash = key_hash(key);
	EVP_MD_CTX *context;
	EVP_PKEY *public;
	bool good;

	if (!from_base64(signature, bytes, sizeof(bytes)) ||
	    memcmp(bytes, hash.bytes, ID_SIZE) != 0)
		return SIGNATURE_UNKNOWN_KEY;
	public = EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, key->bytes,
					     sizeof(key->bytes));
	context = EVP_MD_CTX_new();
	if (!public || !context)
		die("OpenSSL has no Ed25519");
	good = EVP_DigestVerifyInit(context, NULL, NULL, NULL, public) == 1 &&
	       EVP_DigestVerify(context, bytes + ID_SIZE, SIGNATURE_SIZE,
				(const unsigned char *)text.p, text.n) == 1;
	EVP_MD_CTX_free(context);
	EVP_PKEY_free(public);
	return good ? SIGNATURE_GOOD : SIGNATURE_BAD;
}
