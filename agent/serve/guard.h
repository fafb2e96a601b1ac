/* Who may ask. Each returns -1 with the refusal. */
#ifndef SERVE_GUARD_H
#define SERVE_GUARD_H

#include "agent/serve/server.h"
#include "agent/store/store.h"

/* Keeps out the pages of other sites, even those whose name now leads here. */
int guard_site(const char *host, const char *origin, struct reply *refusal);

/* Takes the token from an Authorization header, which may be NULL. */
int guard_token(struct request *r, const char *header, struct reply *refusal);

/*
 * Is the token good at this moment, and for the route if there is one yet? Sets
 * the request's key. `s` may be NULL, and is then opened for the while.
 */
int guard_key(const struct server *server, struct store *s, struct request *r,
	      struct reply *refusal);

#endif
