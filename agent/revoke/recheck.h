/*
 * The writer's part in making a revocation last: it keeps the taints of each
 * skill's latest version up to date, so that `resolve` only has to read them.
 */
#ifndef REVOKE_RECHECK_H
#define REVOKE_RECHECK_H

#include "agent/store/taint.h"

/*
 * Before each commit. It costs next to nothing until something is revoked. It
 * searches only a little text, and marks the other skills as unscreened.
 */
void recheck_news(struct store *s);

/*
 * Only reads the store. Adds what each revocation in force finds in these
 * versions.
 */
void recheck_search(struct store *s, const struct versions *versions,
		    struct taints *out);

/* Chains the text's sign from one of those, if its version is still latest. */
void recheck_store(struct store *s, const struct taint *found);

/* Ends a version's wait. If it was not `searched`, its verdict is unknown. */
void recheck_finish(struct store *s, const struct version *v, bool searched);

/* Has what came after entry `seq` screened again. */
void recheck_again(struct store *s, int64_t seq);

#endif
