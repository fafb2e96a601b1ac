/* Runs a shell command under bubblewrap, and never without. */
#ifndef CHANGE_SANDBOX_H
#define CHANGE_SANDBOX_H

#include "agent/config/settings.h"

#define SANDBOX_HOME "/home/replay"

/* Each file takes a descriptor while the sandbox starts. */
#define SANDBOX_FILES_MAX 800

/* A file for the command. Only those below SANDBOX_HOME are writable. */
struct sandbox_file {
	char *path; /* absolute and owned; with a final slash, a folder */
	struct span content;
	unsigned mode;
};

/*
 * The command sees the system's programs and what it is given. It can write
 * only to memory, so nothing is left to clean up, even after a crash.
 */
struct sandbox {
	const struct runner *runner;
	const char *result_dir;
	/* The caller may add these before sandbox_run(): */
	struct strings variables; /* as NAME=value */
	VEC(struct sandbox_file) files;
	struct span input;

	struct buf result; /* each file in `result_dir`, and a newline */
	struct buf log;	   /* the end of what the command printed */
	int status;	   /* its exit status, or -1 */
	char *failure;	   /* or NULL; quotes no output, so it may be stored */
	const char *fix;   /* advice, if no sandbox can be made; or NULL */
};

/* `result_dir` is a folder in the sandbox, or NULL if no files are wanted. */
void sandbox_init(struct sandbox *s, const struct runner *runner,
		  const char *result_dir);

/* Returns 0 if the command ran and exited with 0. Else `failure` is set. */
int sandbox_run(struct sandbox *s);
void sandbox_release(struct sandbox *s);

#endif
