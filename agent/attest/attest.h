/* Gives a signed account of one revocation. */
#ifndef ATTEST_ATTEST_H
#define ATTEST_ATTEST_H

#include "agent/config/settings.h"
#include "agent/store/store.h"
#include "scanner/base/json.h"

/*
 * Fills in a signed document, as schema/attestation-1.json lays it out. Fails
 * if the record does not verify.
 */
int attest_revocation(json_object *o, const struct settings *settings,
		      struct store *s, int64_t id);

#endif
