/* The story of one revocation, from the store alone. */
#ifndef REVOKE_ATTEST_H
#define REVOKE_ATTEST_H

#include "agent/store/store.h"
#include "scanner/base/json.h"

/*
 * Fills in a signed document, as schema/attestation-1.json lays it out. It
 * refuses to sign for a record that does not verify.
 */
int attest_revocation(json_object *o, struct store *s, int64_t id);

#endif
