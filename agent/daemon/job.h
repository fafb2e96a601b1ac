/* Changes to the store that a command asks of the one writer. */
#ifndef DAEMON_JOB_H
#define DAEMON_JOB_H

#include "agent/daemon/engine.h"

/*
 * Runs in a transaction of its own, once every earlier change on the disk is in
 * the record. To refuse, it logs why and returns -1 before it changes anything.
 *
 * It may run in the watcher, so it takes no path from the working directory or
 * the environment, and does not write in a skill. If the watcher dies before it
 * answers, the request is made again: that must do no harm.
 */
struct job {
	const char *name; /* on the socket; daemon/jobs.c lists them all */
	int (*run)(struct engine *e, json_object *request, json_object *reply);
	bool skip_sessions; /* it needs no session read, and waits for none */
};

/* Puts the work that was set aside back, for the next sync to do. */
extern const struct job retry_job;

/* Returns the reply, or NULL after logging why there is none. */
json_object *job_run(struct engine *e, const struct job *job,
		     json_object *request);

#endif
