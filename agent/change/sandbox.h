/*
 * Runs a shell command under bubblewrap, and never without. It sees the
 * system's programs and what it is given. All that it can write is in memory
 * and ends with it, so nothing is left to clean up, even after a crash.
 */
#ifndef CHANGE_SANDBOX_H
#define CHANGE_SANDBOX_H

#include "agent/config/settings.h"

#define SANDBOX_HOME "/home/replay"

/* Each takes a descriptor while the sandbox starts. */
#define SANDBOX_FILES_MAX 800

/* It is writable only below SANDBOX_HOME. */
struct sandbox_file {
	char *path; /* absolute; with a final slash, a folder */
	struct span content;
	unsigned mode;
};

/* Fill in the first five and zero the rest. It owns its strings. */
struct sandbox {
	const struct runner *runner;
	struct strings variables; /* as NAME=value */
	VEC(struct sandbox_file) files;
	struct span input;
	const char *harvest; /* the folder whose files are the result */

	struct buf result; /* their contents, with a newline after each */
	struct buf log;	   /* the end of what it printed */
	int status;	   /* with which it exited, or -1 */
	char *failure;	   /* in our own words, which may be stored; or NULL */
	const char *fix;   /* if no sandbox can be made and the cure is known */
};

/* Returns 0 if the command ran and exited with 0. Else `failure` is set. */
int sandbox_run(struct sandbox *s);
void sandbox_release(struct sandbox *s);

#endif
