/* A request's arguments, made into the operands and flags of its command. */
#ifndef SERVE_BINDING_H
#define SERVE_BINDING_H

#include "agent/serve/routes.h"

struct binding {
	struct invocation in;
	struct strings operands, values;
	bool preview;
	int64_t limit, cursor; /* of a list */
};

/* For a worker: it may replace standard input. Release `b` either way. */
int binding_make(struct binding *b, const struct request *r,
		 struct reply *refusal);
void binding_release(struct binding *b);

/* Cuts the command's list down to the page, and says where the next starts. */
void binding_page(const struct binding *b, const struct route *route);

#endif
