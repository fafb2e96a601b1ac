/*
 * Limits how often the watcher acts, so that it never loops with a program that
 * puts an item back. It counts operations in the chain, and so outlasts a
 * restart.
 */
#ifndef ENFORCE_BUDGET_H
#define ENFORCE_BUDGET_H

#include "agent/store/enforcement.h"
#include "agent/store/version.h"

/* Adds the watcher's operations that still count, newest first. */
void budget_load(struct store *s, int64_t now, struct operations *out);

struct budget_pause {
	int64_t until;	   /* not after `now` if there is no pause */
	int64_t count;	   /* of the operations that led to it */
	const char *error; /* of the last, if that failed; borrowed */
};

struct budget_pause budget_check(const struct operations *recent,
				 int64_t revocation, const struct version *v,
				 int64_t now);

/* The pause after `count` attempts, which doubles with each; 0 for none. */
int64_t budget_backoff(int64_t count);

#endif
