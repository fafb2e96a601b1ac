/*
 * What `reach` finds for a session, as far as the notice needs it. The watcher
 * caches a result until the chain or one of its file deps changes.
 */
#ifndef NOTICE_REACH_CACHE_H
#define NOTICE_REACH_CACHE_H

#include "agent/config/settings.h"
#include "agent/store/store.h"
#include "scanner/base/digest.h"
#include "scanner/reach/reach.h"

struct reach_key {
	const char *harness, *cwd;
	const char *routes; /* as in SKILLTRAIL_ROUTES */
};

/* The first route to a name that has a verdict other than REACHABLE. */
struct broken_route {
	enum reach_verdict verdict;
	char *name, *reason;
	char *file; /* as seen from the working directory */
	size_t line;
	struct digest_text key; /* shown_key() of the verdict and the name */
};

struct reach_summary {
	VEC(struct broken_route) routes;
	struct buf keys;  /* of the routes, each followed by a space */
	char *unreadable; /* what could not be read, or NULL */
	/* For the notice to note which items load. That rests on the same. */
	struct map *loads;
};

/* All zeros is empty. */
struct reach_cache {
	bool keep; /* it will be asked again, so file deps are worth noting */
	/* If set, it is up to date, and files that it watches need no stat. */
	const struct mirror *mirror;
	VEC(struct cached_reach *) list; /* the most recently used first */
};

/*
 * The result is borrowed until the next call. Fails with NULL if the rules
 * cannot be read or lack the harness. The store may be NULL.
 */
const struct reach_summary *reach_cache_get(struct reach_cache *cache,
					    const struct settings *settings,
					    struct store *s,
					    const struct reach_key *key);
void reach_cache_release(struct reach_cache *cache);

#endif
