/* Signs an attestation, and checks a signed one without a store. */
#ifndef ATTEST_ATTESTATION_H
#define ATTEST_ATTESTATION_H

#include "agent/store/signature.h"
#include "scanner/base/json.h"

/*
 * These add the first fields and the last. The signature covers the canonical
 * form, so reformatting the document does not break it.
 */
void attestation_begin(json_object *o);
void attestation_sign(json_object *o, const struct key_pair *key);

/* The values of "verdict", from the best to the worst. */
#define ATTESTED_CLEAR "clear"
#define ATTESTED_BLIND "blind"
#define ATTESTED_UNRESOLVED "unresolved"
#define ATTESTED_REMAINING "remaining"

enum attested {
	ATTESTED_VALID,
	ATTESTED_UNTRUSTED, /* well signed, by a key that is not trusted */
	ATTESTED_INVALID,
	ATTESTED_UNKNOWN, /* no attestation, or one of a newer format */
};

/* The result of a check. Its strings are borrowed from `document`. */
struct attestation {
	enum attested state;
	const char *problem;   /* unless it is valid */
	json_object *document; /* the caller puts it; it may be NULL */
	const char *key;       /* the signer's, or NULL */
	/* What the document says, to be believed only if it is valid: */
	int64_t revocation, seq;
	const char *source, *mode;
	const char *verdict; /* NULL if its maker did not look at the disk */
	bool in_force;
	/* Counts of items, as they stood when it was signed. */
	size_t quarantined, rebuilt, waived, unresolved, not_blocked, spared;
};

struct attestation attestation_check(struct span text,
				     const struct public_keys *trusted);

#endif
