/* The operations by which the watcher keeps revoked content out of service. */
#ifndef STORE_ENFORCEMENT_H
#define STORE_ENFORCEMENT_H

#include "agent/store/operation.h"

/* Their `action` and `by`. */
#define ACTION_ENFORCE "enforce"
#define BY_WATCHER "watcher"

/* Adds those after entry `seq` and after `time`, newest first. */
void operations_enforcing(struct store *s, int64_t seq, int64_t time,
			  struct operations *out);

/* `id` may be 0. */
bool operation_is_enforcing(struct store *s, int64_t id);

#endif
