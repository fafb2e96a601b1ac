/* Lists the user's own processes, as ps(1) does. Nothing of it is stored. */
#ifndef OS_PROCESS_LIST_H
#define OS_PROCESS_LIST_H

#include <sys/types.h>

#include "scanner/base/buf.h"

/* Owns its strings. */
struct listed_process {
	pid_t pid;
	int64_t started; /* by the wall clock */
	char *cwd;
	struct strings argv; /* never empty */
};

struct process_list {
	struct listed_process *v;
	size_t n, cap;
};

/*
 * Adds the processes that are at most `age` milliseconds old, but for this one
 * and its ancestors. A fork that runs no other program is left to its parent.
 */
void process_list_get(struct process_list *out, int64_t age);
void process_list_release(struct process_list *list);

/* Has the process ended, or was it started with another HOME than ours? */
bool process_is_foreign(const struct listed_process *p);

#endif
