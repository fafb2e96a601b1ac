/* Reads from /proc who a process is, and which sessions it belongs to. */
#ifndef RECORD_PROCFS_H
#define RECORD_PROCFS_H

#include "agent/store/version.h"
#include "scanner/harness/profile.h"

/*
 * Fills in what /proc has on p->pid, provided that it is still the process that
 * `pidfd` stands for. Returns its start time in ticks since boot, or -1 if it
 * has gone. The files are read in the order in which an ending process loses
 * them.
 */
int64_t procfs_identify(struct process *p, int pidfd,
			const struct profiles *harnesses);

#endif
