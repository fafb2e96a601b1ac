/* The notice: what the user and the model are told when a session starts. */
#ifndef NOTICE_NOTICE_H
#define NOTICE_NOTICE_H

#include "agent/notice/reach_cache.h"
#include "scanner/base/json.h"

/*
 * Takes skilltrail-hook's request and returns its reply, as agent/hook/main.c
 * lays them out. The store may be NULL.
 */
json_object *notice_answer(const struct settings *settings, struct store *s,
			   struct reach_cache *cache, struct span request,
			   bool watching);

/* The directory in which the session starts. The caller frees it. */
char *notice_cwd(struct span request);

/* Works out the request's routes for the cache, while its answer must wait. */
void notice_prepare(const struct settings *settings, struct store *s,
		    struct reach_cache *cache, struct span request);

/*
 * Composes a notice that nobody gets, for what it leaves in the cache.
 * `interrupt` is as for reach_cache_refresh().
 */
void notice_rehearse(const struct settings *settings, struct store *s,
		     struct reach_cache *cache, const struct reach_key *key,
		     int interrupt);

#endif
