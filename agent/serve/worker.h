/*
 * A process for each request, so that a slow one delays no other and one that
 * dies takes none with it. The caller must have no store open, since SQLite's
 * state must not cross a fork.
 */
#ifndef SERVE_WORKER_H
#define SERVE_WORKER_H

#include <sys/types.h>

#include "agent/serve/request.h"

struct worker {
	pid_t pid;  /* 0 unless it is running */
	int answer; /* a file in memory */
};

int worker_start(struct worker *w, struct request *r, struct reply *refusal);

/* If it has ended, fills in the reply and returns true. */
bool worker_reap(struct worker *w, struct reply *reply);

#endif
