/* What `checkpoint`, `forget`, `gc` and `backup` ask of the one writer. */
#ifndef UPKEEP_JOBS_H
#define UPKEEP_JOBS_H

#include "agent/watch/job.h"

/* {old: KEY} gives {old, new}. It does nothing unless `old` is in use. */
job_fn job_rotate;

/* {blobs: [HASH], prints: [ID]}, as forget_plan() makes it. */
job_fn job_forget;

/* Gives the counts of `sources` and `blobs`, and the size before and after. */
job_fn job_gc;

/* {path: DIR} notes where a copy is about to be made. */
job_fn job_backup;

#endif
