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

/*
 * Unless it is valid, `why` says why. The caller puts `document`, which may be
 * NULL and is not to be believed unless it is valid.
 */
enum attested attestation_check(struct span text,
				const struct public_keys *trusted,
				json_object **document, const char **why);

#endif
