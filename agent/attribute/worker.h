/*
 * A worker: a child process that answers one request at a time.
 *
 * It is this program run again, since a forked child must not use its parent's
 * SQLite.
 */
#ifndef ATTRIBUTE_WORKER_H
#define ATTRIBUTE_WORKER_H

#include <sys/types.h>

#include "scanner/base/json.h"

/* The program runs under this name as a worker. */
#define WORKER_NAME "skilltrail-work"

/* A request or a reply: an object, and bytes that would cost much in JSON. */
struct message {
	json_object *head;
	struct buf bytes;
};

void message_release(struct message *m);

/* All zeros is a worker that is not running. */
struct review_worker {
	pid_t pid;
	int fd, poller;
	struct buf in;
};

/*
 * Starts the worker if need be, and has the epoll set `poller` wake for its
 * reply. Returns -1 with errno set if it cannot be started.
 */
int worker_send(struct review_worker *w, int poller, const struct message *m);

/* Never waits. Returns 1 with a reply, 0 for none yet, -1 if it died. */
int worker_receive(struct review_worker *w, struct message *m);

/* Ends the worker, at once if `kill_it`. Returns its status from wait(2). */
int worker_stop(struct review_worker *w, bool kill_it);

/* In the worker: answers requests until the parent hangs up. */
typedef void worker_fn(void *context, const struct message *request,
		       struct message *reply);
void worker_serve(worker_fn *fn, void *context);

#endif
