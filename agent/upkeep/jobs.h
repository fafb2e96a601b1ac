/* What `checkpoint`, `forget`, `gc` and `backup` ask of the one writer. */
#ifndef UPKEEP_JOBS_H
#define UPKEEP_JOBS_H

#include "agent/watch/job.h"

/* {old: KEY} gives {old, new}. It does nothing unless `old` is in use. */
job_fn job_rotate;

#endif
