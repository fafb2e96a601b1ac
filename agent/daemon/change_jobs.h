/* The writer's side of the commands that change skills. */
#ifndef DAEMON_CHANGE_JOBS_H
#define DAEMON_CHANGE_JOBS_H

#include "agent/daemon/job.h"

/* Each takes the body of its entry, and answers with that entry's `id`. */
extern const struct job intent_job, outcome_job, revocation_job;

/* Takes what a search found; see revoke.c. */
extern const struct job revoked_text_job;

/* Takes the body of its entry. */
extern const struct job affected_job;

#endif
