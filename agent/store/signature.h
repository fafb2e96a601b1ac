/*
 * Ed25519 signatures, in the signed-note format of c2sp.org/signed-note.
 *
 * Every key has the name "skilltrail". Nothing here needs a store. One key
 * signs several kinds of statement, so each text must start with words that say
 * which kind it is, such as "skilltrail checkpoint".
 */
#ifndef STORE_SIGNATURE_H
#define STORE_SIGNATURE_H

#include "scanner/base/buf.h"
#include "scanner/base/digest.h"

/* The length in Base64 of a key's id and a signature. */
#define NOTE_SIGNATURE_LENGTH 92

/* The start of a signature line: an em dash and the name. */
#define NOTE_SIGNED_BY "\xe2\x80\x94 skilltrail "

struct public_key {
	unsigned char bytes[32];
};

struct public_keys {
	struct public_key *v;
	size_t n, cap;
};

struct key_pair {
	struct digest secret;
	struct public_key public;
};

struct note_text {
	char s[NOTE_SIGNATURE_LENGTH + 1];
};

struct key_pair key_pair_from(const struct digest *secret);

/* Eight hexadecimal digits. An id tells keys apart, and proves nothing. */
struct note_text public_key_id(const struct public_key *key);

/* skilltrail+ID+BASE64 */
struct note_text public_key_text(const struct public_key *key);
bool public_key_parse(struct span text, struct public_key *key);
bool public_key_eq(const struct public_key *a, const struct public_key *b);
bool public_keys_has(const struct public_keys *keys,
		     const struct public_key *key);

/* Adds the key that a user typed, or every key in the file of that name. */
int public_keys_read(struct public_keys *keys, const char *key_or_file);

enum signature_status { SIGNATURE_UNKNOWN_KEY, SIGNATURE_GOOD, SIGNATURE_BAD };

/* A signature over any bytes, in Base64. It includes the key's id. */
struct note_text signature_make(const struct key_pair *key, struct span text);
enum signature_status signature_check(const struct public_key *key,
				      struct span text, struct span signature);

#endif
