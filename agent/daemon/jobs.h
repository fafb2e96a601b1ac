/* The jobs that the watcher does for commands. */
#ifndef DAEMON_JOBS_H
#define DAEMON_JOBS_H

#include "agent/watch/job.h"

/* As job_run(), for a request that came over the socket. */
json_object *jobs_answer(struct engine *e, const char *name,
			 struct span request);

#endif
