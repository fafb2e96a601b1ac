/* Tells a call from its copy in a fork that the harness did not mark as one. */
#ifndef RECORD_FORKS_H
#define RECORD_FORKS_H

#include "agent/store/call_write.h"

/*
 * `c` has just ended. If another session has the same call, ended at the same
 * time, the one in the newer transcript gets CALL_WRITE_COPIED.
 */
void forks_mark_copy(struct store *s, const struct call_write *c);

/* Is transcript `a` known to be older than `b`? */
bool forks_is_older(struct store *s, int64_t a, int64_t b);

#endif
