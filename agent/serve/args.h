/* A request's arguments, made into the operands and flags of its command. */
#ifndef SERVE_ARGS_H
#define SERVE_ARGS_H

#include "agent/serve/routes.h"

struct args {
	struct invocation in;
	struct strings operands, values;
	bool preview;
	int64_t limit, cursor; /* of a list */
};

/* For a worker: it may replace standard input. Release `b` either way. */
int args_make(struct args *b, const struct request *r, struct reply *refusal);
void args_release(struct args *b);

/* Cuts the command's list down to the page, and says where the next starts. */
void args_page(const struct args *b, const struct api_route *route);

#endif
