/* An API request, with nothing of HTTP's framing left. */
#ifndef SERVE_REQUEST_H
#define SERVE_REQUEST_H

#include "agent/serve/reply.h"

#define BODY_MAX (16 * MIB)

/* Owns its strings. */
struct request {
	const struct api_route *route;
	VEC(struct argument {
		char *name;
		char *value;
	}) arguments;
	struct buf body;
	char *token;
	int64_t key;	 /* the API key's id; 0 for the link's token */
	char *retry_key; /* the Idempotency-Key, or NULL */
};

void request_release(struct request *r);

/* NULL if the argument was not given. */
const char *request_get(const struct request *r, const char *name);

/*
 * Each adds arguments: one from the target, still percent-encoded, or the
 * members of the body. They refuse what the route does not take.
 */
int request_add(struct request *r, struct span name, struct span value,
		struct reply *refusal);
int request_add_body(struct request *r, struct reply *refusal);

/* Leaves `value` alone if the argument was not given. */
int request_number(const struct request *r, const char *name, int64_t *value,
		   struct reply *refusal);

/* Equal for two requests that ask for the same thing. */
struct digest request_digest(const struct request *r);

#endif
