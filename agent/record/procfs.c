#include "agent/record/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "scanner/base/file.h"

#define SESSION_ID_MAX 128
#define VARIABLE_MAX 256 /* room for a variable's name and a session's id */
#define FIELD_STARTED 19 /* in /proc/PID/stat, from 0 after the name */
#define PROC_HEAD 1024	 /* bytes that are needed of "stat" and "status" */

/* In a /proc from another pid namespace, our pids mean other processes. */
static bool is_our_proc(void)
{
	static int ours = -1;

	if (ours < 0) {
		char *self = file_link(AT_FDCWD, "/proc/self");
		int64_t pid;

		ours = span_number(span_of(self), &pid) && pid == getpid();
		free(self);
	}
	return ours;
}

/*
 * Opens /proc/PID. A pid is not reused while its process exists, so if the
 * pidfd's process is still there afterwards, the directory is that process's.
 */
static int open_process(int64_t pid, int pidfd)
{
	char path[32];
	int dir;

	if (pidfd < 0 || !is_our_proc())
		return -1;
	snprintf(path, sizeof(path), "/proc/%lld", (long long)pid);
	dir = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (syscall(SYS_pidfd_send_signal, pidfd, 0, NULL, 0) == 0 ||
	    errno == EPERM)
		return dir;
	file_close(dir);
	return -1;
}

/* Adds a session if NAME=VALUE is a harness's session variable. */
static void note_variable(struct process *p, struct span variable,
			  const struct profiles *harnesses)
{
	struct span name, id = variable;

	if (!span_cut(&id, '=', &name) || !id.n || id.n > SESSION_ID_MAX)
		return;
	for (size_t i = 0; i < id.n; i++)
		if (!is_alnum(id.p[i]) && !is_one_of(id.p[i], "-_.:"))
			return;
	EACH (h, *harnesses)
		if (h->session_variable && span_is(name, h->session_variable) &&
		    p->sessions.n < harnesses->n)
			PUSH(p->sessions,
			     (struct writer){ .harness = xstrdup(h->name),
					      .session = span_dup(id) });
}

/* An environment holds secrets, so it is read on the stack and then wiped. */
static void read_sessions(struct process *p, int fd,
			  const struct profiles *harnesses)
{
	char block[8192], variable[VARIABLE_MAX];
	size_t n = 0;
	ssize_t got;

	while ((got = read(fd, block, sizeof(block))) > 0)
		for (ssize_t i = 0; i < got; i++) {
			if (block[i] && n < sizeof(variable))
				variable[n++] = block[i];
			if (block[i])
				continue;
			if (n < sizeof(variable))
				note_variable(p, (struct span){ variable, n },
					      harnesses);
			n = 0;
		}
	explicit_bzero(block, sizeof(block));
	explicit_bzero(variable, sizeof(variable));
}

static struct span read_head(int dir, const char *name, char head[PROC_HEAD])
{
	int fd = openat(dir, name, O_RDONLY | O_CLOEXEC);
	ssize_t n = fd < 0 ? 0 : read(fd, head, PROC_HEAD);

	file_close(fd);
	return (struct span){ head, (size_t)MAX(n, 0) };
}

/*
 * Sets the name and returns the start time, or -1. The file has the form "PID
 * (NAME) FIELD...", where the name may hold any byte.
 */
static int64_t read_name(struct process *p, int dir)
{
	char head[PROC_HEAD];
	struct span line = read_head(dir, "stat", head), rest, field = { 0 };
	const char *end = memrchr(line.p, ')', line.n);
	int64_t started;

	if (!end)
		return -1;
	rest = span_skip(line, (size_t)(end - line.p) + 2);
	for (int i = 0; i <= FIELD_STARTED; i++)
		if (!span_cut(&rest, ' ', &field))
			return -1;
	if (!span_number(field, &started))
		return -1;
	line.n = (size_t)(end - line.p);
	p->name = span_dup(span_skip(line, span_find(line, "(") + 1));
	return started;
}

int64_t procfs_identify(struct process *p, int pidfd,
			const struct profiles *harnesses)
{
	int dir = open_process(p->pid, pidfd), environment;
	int64_t started = -1;
	char head[PROC_HEAD];

	if (dir < 0)
		return -1;
	environment = openat(dir, "environ", O_RDONLY | O_CLOEXEC);
	p->program = file_link(dir, "exe");
	if (environment >= 0)
		read_sessions(p, environment, harnesses);
	if (span_number(span_between(read_head(dir, "status", head), "\nUid:\t",
				     "\t"),
			&p->uid))
		started = read_name(p, dir);
	file_close(environment);
	close(dir);
	return started;
}
