/*
 * What `reach` finds for a session, as much of it as the notice tells. The
 * watcher keeps it until the chain or something in its footprint changes.
 */
#ifndef NOTICE_REACH_CACHE_H
#define NOTICE_REACH_CACHE_H

#include "agent/config/settings.h"
#include "agent/store/store.h"
#include "scanner/base/digest.h"
#include "scanner/reach/reach.h"

struct viewpoint {
	const char *harness, *cwd;
	const char *routes; /* as in SKILLTRAIL_ROUTES */
};

/* The first route to a name that has a verdict other than REACHABLE. */
struct lost_route {
	enum reach_verdict verdict;
	char *name, *reason;
	char *file; /* as seen from the working directory */
	size_t line;
	struct digest_text key; /* shown_key() of the verdict and the name */
};

struct reach_summary {
	VEC(struct lost_route) lost;
	struct buf keys;   /* of all those */
	char *unreadable;  /* or NULL */
	const char *blind; /* why there is no route at all, or NULL */
};

/* All zeros is empty. */
struct reach_cache {
	bool keep; /* will be asked again */
	/* If set, is up to date, and spares a look at whatever it hears of. */
	const struct mirror *mirror;
	VEC(struct kept *) list; /* the most recently used first */
};

/*
 * Borrowed until the next call. NULL, with the cause logged, if the rules
 * cannot be read or lack the harness. The store may be NULL.
 */
const struct reach_summary *reach_summary_get(struct reach_cache *all,
					      const struct settings *settings,
					      struct store *s,
					      const struct viewpoint *from);

void reach_cache_release(struct reach_cache *all);

#endif
