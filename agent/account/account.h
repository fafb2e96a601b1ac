/* Where a revocation leaves things. `revoke` and `attest` both give this. */
#ifndef ACCOUNT_ACCOUNT_H
#define ACCOUNT_ACCOUNT_H

#include "agent/account/exposed.h"
#include "agent/account/remaining.h"
#include "agent/elsewhere/elsewhere.h"
#include "agent/revoke/revoke.h"

/* What each section of an account is worked out from. All is borrowed. */
struct account_basis {
	const struct settings *settings;
	struct store *store;
	const struct revocation *r;
	struct revoke_check *check; /* with all of the revoked text */
	const struct affected *affected;
	const struct revoke_pass *pass; /* NULL for an attestation */
	bool confined;			/* as in struct invocation */
};

/* One member for each section. All zeros is empty. */
struct account {
	struct remaining remaining;
	struct elsewhere elsewhere;
	struct exposed exposed;
};

/* Of an undone revocation, only an attestation gets anything: what remains. */
void account_find(struct account *out, const struct account_basis *basis);
void account_release(struct account *a);

/* Sets a field for each section, even if the account is empty. */
void account_encode(json_object *o, const struct account *a);

/* As account_find(), once a pass has run. `text` is as for revoke_run(). */
void account_of_pass(struct account *out, const struct revoke_pass *pass,
		     struct span text, bool confined);

#endif
