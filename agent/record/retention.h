/* How long, and how much, evidence from sessions is kept. */
#ifndef RECORD_RETENTION_H
#define RECORD_RETENTION_H

#include "agent/record/recorder.h"

/* Text from before this time is too old to fingerprint. */
int64_t retention_horizon(const struct recorder *r);

/* Drops the oldest fingerprints, if they take more room than they may. */
void retention_trim(struct recorder *r);

/* Trims, and drops what has expired or belongs to a file that is gone. */
void retention_apply(struct recorder *r);

/* Has enough time passed to call retention_apply() again? */
bool retention_is_due(const struct recorder *r);

#endif
