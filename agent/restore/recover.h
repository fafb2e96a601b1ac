/* Finishes an operation or a revocation that was cut short. */
#ifndef RESTORE_RECOVER_H
#define RESTORE_RECOVER_H

#include "agent/change/run.h"

/* How a command starts to change skills. Call change_close() either way. */
int change_open(struct change_run *rw, const struct settings *settings);

/* Is an operation or a revocation under way, or was one cut short? */
bool change_unfinished(const struct settings *settings);

/* Only finishes what was cut short, unless another command is at work. */
int change_recover(const struct settings *settings);

#endif
