/*
 * A worker: a child process that answers one request at a time.
 *
 * It is this program run again under another name, since a forked child must
 * not use its parent's SQLite.
 */
#ifndef OS_WORKER_H
#define OS_WORKER_H

#include <sys/types.h>

#include "scanner/base/json.h"

/* A request or a reply: an object, and bytes that would cost much in JSON. */
struct message {
	json_object *head;
	struct buf bytes;
};

void message_release(struct message *m);

/* All zeros is a worker that is not running. */
struct worker_process {
	pid_t pid;
	int fd, poller;
	struct buf in;
};

/*
 * Starts the worker as `name` if need be, and has the epoll set `poller`,
 * unless that is -1, wake for its reply. Returns -1 with errno set if it cannot
 * be started.
 */
int worker_send(struct worker_process *w, const char *name, int poller,
		const struct message *m);

/* Never waits. Returns 1 with a reply, 0 for none yet, -1 if it died. */
int worker_receive(struct worker_process *w, struct message *m);

/* As worker_receive(), but waits for up to `timeout` milliseconds. */
int worker_await(struct worker_process *w, struct message *m, int64_t timeout);

/* Ends the worker, at once if `kill_it`. Returns its status from wait(2). */
int worker_stop(struct worker_process *w, bool kill_it);

/* In the worker: answers requests until the parent hangs up. */
typedef void worker_fn(void *context, const struct message *request,
		       struct message *reply);
void worker_serve(const char *name, worker_fn *fn, void *context);

#endif
