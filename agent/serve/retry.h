/*
 * Answers to writes, kept so that a retry gets the answer and does not do the
 * work again. Each is a file that only the same token can find and decrypt,
 * since it may hold a new token or a skill's text.
 */
#ifndef SERVE_RETRY_H
#define SERVE_RETRY_H

#include "agent/config/settings.h"
#include "agent/serve/request.h"

struct retry {
	const struct settings *settings;
	struct digest asked;  /* request_digest() */
	struct digest secret; /* the key of the file */
	bool named;	      /* the request has an Idempotency-Key */
	char *dir, *path;
	int lock;
};

/*
 * Waits for any attempt that is under way. Then fills in `reply` if there is an
 * earlier answer, or a reason to refuse. Call retry_close() even on failure.
 */
int retry_open(struct retry *retry, const struct settings *settings,
	       const struct request *r, struct reply *reply);
void retry_keep(const struct retry *retry, const struct reply *reply);
void retry_close(struct retry *retry);

#endif
