/*
 * What can be asked of the engine.
 *
 * The watcher, and a command that finds no watcher, both begin a request, take
 * turns until its barrier has been passed, and finish it.
 *
 * A handler may run in the watcher, so it takes no path from the working
 * directory or the environment, and writes in no skill. If the watcher dies
 * before it answers, the request is made again, and that must do no harm.
 */
#ifndef DAEMON_REQUESTS_H
#define DAEMON_REQUESTS_H

#include "agent/daemon/engine.h"
#include "agent/notice/reach_cache.h"
#include "agent/record/client.h"

struct daemon_request {
	enum request_kind kind;
	struct span body;		 /* borrowed, as are the next two */
	const char *cwd;		 /* of whoever asks; may be NULL */
	struct reach_cache *reach_cache; /* for a notice */
	struct barrier barrier;
	int64_t bad_line; /* of a feed */
	/* The caller puts both. */
	json_object *result; /* of a job */
	json_object *reply;  /* for a hook, in place of the usual reply */
};

/* The names on the socket. One that is not known gives REQUEST_KINDS. */
const char *request_name(enum request_kind kind);
enum request_kind request_named(const char *name);

/* Sets the barrier, or marks it as passed if there is nothing to wait for. */
int request_begin(struct engine *e, struct daemon_request *r);

/* Call it once the barrier has been passed or has failed. */
int request_finish(struct engine *e, struct daemon_request *r);

#endif
