#include "scanner/os/child.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scanner/base/file.h"

void child_init(struct child *c, const char *const *argv)
{
	*c = (struct child){ .program = argv[0],
			     .argv = argv,
			     .environment = environ,
			     .in = CHILD_INHERIT,
			     .out = CHILD_INHERIT,
			     .err = CHILD_INHERIT };
}

/* A descriptor that we inherited ourselves could lead out of a sandbox. */
static int close_others(const struct child *c, posix_spawn_file_actions_t *a)
{
	int last = STDERR_FILENO, error = 0;

	for (size_t i = 0; i < c->kept_count; i++)
		last = MAX(last, c->kept[i]);
	for (int fd = STDERR_FILENO + 1; !error && fd <= last; fd++) {
		bool kept = false;

		for (size_t i = 0; !kept && i < c->kept_count; i++)
			kept = c->kept[i] == fd;
		/* Copying a descriptor to itself clears close-on-exec. */
		error = kept ? posix_spawn_file_actions_adddup2(a, fd, fd)
			     : posix_spawn_file_actions_addclose(a, fd);
	}
	return error ? error
		     : posix_spawn_file_actions_addclosefrom_np(a, last + 1);
}

int child_start(struct child *c)
{
	int *streams[] = { &c->in, &c->out, &c->err },
	    theirs[] = { -1, -1, -1 };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none, all;
	int flags = 0, error = 0;

	posix_spawn_file_actions_init(&actions);
	for (int fd = 0; fd <= STDERR_FILENO; fd++) {
		int from = *streams[fd], ends[2] = { -1, -1 };

		if (from == CHILD_PIPE) {
			if (pipe2(ends, O_CLOEXEC) < 0)
				error = errno;
			from = theirs[fd] = ends[fd != STDIN_FILENO];
			*streams[fd] = ends[fd == STDIN_FILENO];
		}
		if (from == CHILD_STDOUT)
			from = STDOUT_FILENO;
		if (from == CHILD_NULL)
			posix_spawn_file_actions_addopen(
				&actions, fd, "/dev/null", O_RDWR, 0);
		else if (from >= 0)
			posix_spawn_file_actions_adddup2(&actions, from, fd);
	}
	if (!error)
		error = close_others(c, &actions);

	/* sigfillset(3) leaves out the C library's own, which stay ignored. */
	memset(&all, 0xff, sizeof(all));
	sigemptyset(&none);
	if (c->detached)
		flags = POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF;
	if (c->detached || c->blocked)
		flags |= POSIX_SPAWN_SETSIGMASK;
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setsigmask(&attributes,
				   c->blocked ? c->blocked : &none);
	posix_spawnattr_setflags(&attributes, (short)flags);

	if (!error)
		error = posix_spawnp(&c->pid, c->program, &actions, &attributes,
				     (char **)c->argv, c->environment);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	for (int fd = 0; fd <= STDERR_FILENO; fd++) {
		file_close(theirs[fd]);
		if (error && theirs[fd] >= 0) {
			close(*streams[fd]);
			*streams[fd] = -1;
		}
	}
	errno = error;
	return error ? -1 : 0;
}

int child_wait(pid_t pid)
{
	int status;

	while (waitpid(pid, &status, 0) < 0)
		if (errno != EINTR)
			return -1;
	return status;
}

int child_run(struct child *c)
{
	return child_start(c) < 0 ? -1 : child_wait(c->pid);
}

int child_input(struct span text)
{
	int fd = memfd_create("input", MFD_CLOEXEC | MFD_ALLOW_SEALING);

	if (fd >= 0 && file_write_fd(fd, text) == 0 &&
	    lseek(fd, 0, SEEK_SET) == 0 &&
	    fcntl(fd, F_ADD_SEALS,
		  F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) == 0)
		return fd;
	file_close(fd);
	return -1;
}
