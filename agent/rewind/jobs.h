/* The writer's side of the commands that change skills. */
#ifndef REWIND_JOBS_H
#define REWIND_JOBS_H

#include "agent/watch/job.h"

/* Each takes the body of its entry, and answers with that entry's `id`. */
extern const struct job intent_job, outcome_job, revocation_job;

/* Takes what a search found; see revoke.c. */
extern const struct job remnants_job;

/* Takes the body of its entry. */
extern const struct job closure_job;

#endif
