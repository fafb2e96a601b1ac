/* Gives versions their writer and their origins, as the evidence comes in. */
#ifndef RECORD_REVIEW_H
#define RECORD_REVIEW_H

#include "agent/record/recorder.h"

/* Works through the queue, and chains each attribution that says more. */
void review_all(struct recorder *r);

#endif
