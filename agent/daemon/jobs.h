/* The jobs that the watcher does for commands. */
#ifndef DAEMON_JOBS_H
#define DAEMON_JOBS_H

#include "agent/daemon/job.h"

/* NULL if there is none of that name. */
const struct job *jobs_find(const char *name);

/* As job_run(), for a request that came over the socket. */
json_object *jobs_answer(struct engine *e, const char *name,
			 struct span request);

#endif
