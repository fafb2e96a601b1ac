/*
 * An attestation as a signed JSON document. Nothing here needs a store. What is
 * signed is its canonical form, so reformatting does it no harm.
 */
#ifndef REVOKE_ATTESTATION_H
#define REVOKE_ATTESTATION_H

#include "agent/store/signature.h"
#include "scanner/base/json.h"

/* The first and the last thing to add. */
void attestation_begin(json_object *o);
void attestation_sign(json_object *o, const struct key_pair *key);

enum attested {
	ATTESTED_VALID,
	ATTESTED_UNTRUSTED, /* it is sound, under a key that is not trusted */
	ATTESTED_INVALID,
	ATTESTED_UNKNOWN, /* it is no attestation that we can check */
};

/* What a check found. Its strings are borrowed from `document`. */
struct attestation {
	enum attested state;
	const char *why;       /* unless it is valid */
	json_object *document; /* the caller puts it; it may be NULL */
	const char *key;       /* the signer's, or NULL */
	/* What it says, which is not to be believed unless it is valid: */
	int64_t revocation, seq;
	const char *source, *mode;
	bool in_force;
	/* How things stood in the end, whatever was undone on the way. */
	size_t quarantined, rebuilt, waived, unresolved, not_blocked;
};

struct attestation attestation_check(struct span text,
				     const struct public_keys *trusted);

#endif
