/* Finds the task, the sources and the files that a version's writer had. */
#ifndef REPLAY_INPUTS_H
#define REPLAY_INPUTS_H

#include "agent/replay/replay.h"

/* Fills in each trial, or ends it as unresolved if too much is missing. */
int replay_gather(struct replay *r);

#endif
