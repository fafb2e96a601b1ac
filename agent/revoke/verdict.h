/*
 * The taint of a version: what a revocation's check finds now, together with
 * what earlier checks found and this one can no longer see. Evidence that was
 * merely lost frees nothing.
 */
#ifndef REVOKE_VERDICT_H
#define REVOKE_VERDICT_H

#include "agent/revoke/check.h"

/* Without `search` no file is read, and the text's sign is the recorded one. */
struct taint verdict_of(struct revoke_check *q, const struct version *v,
			bool search);

/*
 * Adds a taint of any version for each revocation in force, and chains none.
 * Where the record is damaged it fails, and still adds them all.
 */
int verdicts_of(struct store *s, const struct revocations *list,
		const struct version *v, struct taints *out);

#endif
