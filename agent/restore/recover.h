/* Finishes an operation or a revocation that was interrupted. */
#ifndef RESTORE_RECOVER_H
#define RESTORE_RECOVER_H

#include "agent/change/run.h"

/* Starts a command that changes skills. Call change_close() either way. */
int change_open(struct change_run *run, const struct settings *settings);

/* Is an operation or a revocation under way, or was one interrupted? */
bool change_unfinished(const struct settings *settings);

/* Finishes what was interrupted, unless another command is at work. */
int change_recover(const struct settings *settings);

#endif
