/* Finds the copies among the skills of format 1, which took each for itself. */
#ifndef RECORD_REGROUP_H
#define RECORD_REGROUP_H

#include "agent/record/recorder.h"

/* Call it in a transaction. It is quick if there is nothing to do. */
void regroup_copies(struct recorder *r);

#endif
