/*
 * Why the watcher has not yet taken a refused item out of service.
 *
 * The reasons are true only while that watcher runs, so they are no part of the
 * store. They are in a file beside it, which counts only while it is locked.
 */
#ifndef REVOKE_WAIT_REASON_H
#define REVOKE_WAIT_REASON_H

#include "agent/store/version.h"

/* A clause that quotes no text of the item, or NULL. The caller frees it. */
char *wait_reason_get(struct store *s, const struct version *latest);

/* Adds a reason to an object for wait_reasons_publish(). */
void wait_reasons_add(json_object *reasons, int64_t skill, const char *reason);

/*
 * Replaces the file, or removes it if `reasons` is NULL or empty. Returns the
 * descriptor that has the lock, or -1.
 */
int wait_reasons_publish(const char *state_dir, json_object *reasons);

#endif
