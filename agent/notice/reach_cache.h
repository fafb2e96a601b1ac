/*
 * What `reach` finds for a session, as far as the notice needs it. The watcher
 * caches a result until one of its file deps changes, or the record of skills.
 */
#ifndef NOTICE_REACH_CACHE_H
#define NOTICE_REACH_CACHE_H

#include "agent/notice/scope.h"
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
	/* Which items load, and the notice's notes on that. */
	struct load_scope *scope;
	struct map *loads;
};

/* All zeros is empty. */
struct reach_cache {
	bool keep; /* it will be asked again, so file deps are worth noting */
	/* If set, it is up to date, and files that it watches need no stat. */
	const struct mirror *mirror;
	VEC(struct cached_reach *) list; /* the last asked for first */
	/* Some walk was cut short, which reach_cache_refresh() might finish. */
	bool unfinished;
};

/*
 * The result is borrowed until the next call. Fails with NULL if the rules
 * cannot be read or lack the harness. The store may be NULL.
 */
const struct reach_summary *reach_cache_get(struct reach_cache *cache,
					    const struct settings *settings,
					    struct store *s,
					    const struct reach_key *key);

/*
 * Works a result out while no session waits. It has more time, but gives up
 * once the descriptor `interrupt` can be read. Returns whether the result is
 * kept.
 */
bool reach_cache_refresh(struct reach_cache *cache,
			 const struct settings *settings, struct store *s,
			 const struct reach_key *key, int interrupt);

/* Notes that a session has asked for the result, which must be in the cache. */
void reach_cache_touch(struct reach_cache *cache,
		       const struct reach_summary *summary);

/*
 * Lends the key at a place in the list until that result is replaced. False
 * if there is none, or it was last asked for before `since`, a steady time.
 */
bool reach_cache_key(const struct reach_cache *cache, size_t place,
		     int64_t since, struct reach_key *key);
void reach_cache_release(struct reach_cache *cache);

#endif
