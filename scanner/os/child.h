/* Running another program. Failure is -1 with errno set, and no message. */
#ifndef OS_CHILD_H
#define OS_CHILD_H

#include <signal.h>

#include "scanner/base/base.h"

#define ARGV(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* What a standard stream may be, besides a descriptor of the caller's. */
enum {
	CHILD_INHERIT = -1,
	CHILD_NULL = -2,   /* /dev/null */
	CHILD_PIPE = -3,   /* replaced by our end of a pipe; we close it */
	CHILD_STDOUT = -4, /* for `err`: wherever `out` goes */
};

/* A program to run. The struct borrows all that it points to. */
struct child {
	const char *program; /* looked for in PATH if it has no slash */
	const char *const *argv;
	char **environment;
	int in, out, err;
	/* The only other descriptors that are passed on, by number. */
	const int *kept;
	size_t kept_count;
	const sigset_t *blocked; /* signals to block; NULL inherits our mask */
	bool detached; /* in a session of its own, with default signals */
	pid_t pid;     /* set by child_start() */
};

/* Prepares to run argv[0] with our own environment and standard streams. */
void child_init(struct child *c, const char *const *argv);

/* On failure no pipe is left open, and the field of each is -1. */
int child_start(struct child *c);

/* Both return the status as wait(2) gives it. child_run() starts and waits. */
int child_wait(pid_t pid);
int child_run(struct child *c);

/* Returns a sealed memory file that holds `text`, for a child's input. */
int child_input(struct span text);

#endif
