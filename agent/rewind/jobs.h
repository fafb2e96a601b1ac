/* The writer's side of the commands that change skills. */
#ifndef REWIND_JOBS_H
#define REWIND_JOBS_H

#include "agent/watch/job.h"

/* Each takes the body of its entry, and answers with that entry's `id`. */
job_fn job_intent, job_outcome, job_revocation;

/* Takes what a search found; see revoke.c. */
job_fn job_remnants;

/* Takes the body of its entry. */
job_fn job_closure;

#endif
