/* Finds the copies in worktrees where no session has been yet. */
#ifndef RECORD_WORKTREES_H
#define RECORD_WORKTREES_H

#include "agent/record/recorder.h"

/* Makes a project of each other work tree of a project that has skills. */
void worktrees_learn(struct recorder *r);

#endif
