/* What `checkpoint`, `forget`, `gc`, `backup` and `key` ask of the one writer.
 */
#ifndef DAEMON_STORE_JOBS_H
#define DAEMON_STORE_JOBS_H

#include "agent/daemon/job.h"

/* {old: KEY} gives {old, new}. It does nothing unless `old` is in use. */
extern const struct job rotate_job;

/* {blobs: [HASH], prints: [ID]}, as forget_plan() makes it. */
extern const struct job forget_job;

/* Gives the counts of `sources` and `blobs`, and the size before and after. */
extern const struct job gc_job;

/* {path: DIR} notes where a copy is about to be made. */
extern const struct job backup_job;

/* Takes the body of access_put(), and gives {id}. */
extern const struct job access_job;

#endif
