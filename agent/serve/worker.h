/*
 * Runs a request's command in a child process, so that a slow or crashing
 * request affects no other. The caller must have no store open, since SQLite's
 * state must not cross a fork.
 */
#ifndef SERVE_WORKER_H
#define SERVE_WORKER_H

#include <sys/types.h>

#include "agent/serve/request.h"

struct worker {
	pid_t pid;  /* 0 unless the worker is running */
	int answer; /* a file in memory, for the packed reply */
};

int worker_start(struct worker *w, struct request *r, struct reply *refusal);

/* If the worker has ended, fills in the reply and returns true. */
bool worker_reap(struct worker *w, struct reply *reply);

#endif
