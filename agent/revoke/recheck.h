/* Keeps the taints of latest versions current, so `resolve` only reads them. */
#ifndef REVOKE_RECHECK_H
#define REVOKE_RECHECK_H

#include "agent/store/revocation.h"
#include "agent/store/taint.h"

/*
 * The engine calls this before each commit. It costs next to nothing until
 * something is revoked, and then checks only the revocations that screen.h lets
 * through. It searches only a little text, and marks the other
 * skills as pending, for a worker to search.
 */
void recheck_new_entries(struct store *s);

/*
 * Adds the versions' taints under the revocations in force. Clear ones may be
 * left out, unless they lift an earlier taint. It only reads.
 */
void recheck_search(struct store *s, const struct versions *versions,
		    struct taints *out);

/*
 * The same, for any one version that has files. If the record is damaged it
 * fails, and still adds them.
 */
int recheck_version(struct store *s, const struct revocations *list,
		    const struct version *v, struct taints *out);

/* Chains a text match from recheck_search(), if its version is still latest. */
void recheck_put_taint(struct store *s, const struct taint *searched);

/* Clears the pending mark. A version that was not `searched` is unknown. */
void recheck_finish(struct store *s, const struct version *v, bool searched);

/* Has the entries after `seq` checked again. */
void recheck_after(struct store *s, int64_t seq);

#endif
