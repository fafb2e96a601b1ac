/* Access control. Each function returns 0, or -1 with the refusal. */
#ifndef SERVE_GUARD_H
#define SERVE_GUARD_H

#include "agent/serve/server.h"
#include "agent/store/store.h"

/* Refuses pages of other sites, even those whose name now resolves to here. */
int guard_origin(const char *host, const char *origin, struct reply *refusal);

/* Takes the token from an Authorization header, which may be NULL. */
int guard_token(struct request *r, const char *header, struct reply *refusal);

/*
 * Checks that the token is valid now and, if the request has a route, has its
 * scope. Sets the request's key. If `s` is NULL, opens the store for the call.
 */
int guard_key(const struct server *server, struct store *s, struct request *r,
	      struct reply *refusal);

#endif
