/* Asks /proc who a process is, before it has gone. */
#ifndef RECORD_PROCFS_H
#define RECORD_PROCFS_H

#include "agent/store/process.h"
#include "scanner/harness/profile.h"

/*
 * Fills in what can be told of p->pid, provided that it is still the process
 * that `pidfd` stands for. Of its environment, only the harnesses' session
 * variables are taken. Returns when it started, in ticks since boot, or -1 if
 * it has gone.
 */
int64_t procfs_identify(struct process *p, int pidfd,
			const struct profiles *harnesses);

#endif
