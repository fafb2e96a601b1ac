#include "scanner/check/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"

#define OPEN_FOLDERS_MAX 32

static const char *parent_folder;
static char *folder;

/* A child that removes the folder once we close this pipe, or are killed. */
static volatile sig_atomic_t sweeper, lifeline = -1;

void scratch_init(const char *parent)
{
	parent_folder = parent;
}

static int remove_entry(const char *path, const struct stat *st, int type,
			struct FTW *walk)
{
	(void)st;
	(void)type;
	(void)walk;
	remove(path);
	return 0;
}

/* Its signals stay blocked, and a kill of our process group misses it. */
static _Noreturn void sweep(int fd)
{
	char byte;

	setsid();
	dup2(fd, STDIN_FILENO);
	closefrom(STDERR_FILENO + 1);
	while (read(STDIN_FILENO, &byte, 1) > 0)
		continue;
	nftw(folder, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
	_exit(0);
}

static void await_sweeper(void)
{
	if (lifeline >= 0)
		close(lifeline);
	lifeline = -1;
	while (sweeper > 0 && waitpid(sweeper, NULL, 0) < 0 && errno == EINTR)
		continue;
	sweeper = 0;
}

static void on_signal(int number)
{
	await_sweeper();
	raise(number);
}

static void catch_signals(void)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	struct sigaction action = { .sa_handler = on_signal,
				    .sa_flags = (int)SA_RESETHAND },
			 old;

	for (size_t i = 0; i < LEN(signals); i++)
		if (sigaction(signals[i], NULL, &old) == 0 &&
		    old.sa_handler != SIG_IGN)
			sigaction(signals[i], &action, NULL);
}

static int make_folder(void)
{
	char *real = path_real(parent_folder);
	int ends[2] = { -1, -1 }, rc = 0;
	sigset_t all, before;

	folder = path_join(real, "skilltrail-XXXXXX");
	free(real);
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	if (pipe2(ends, O_CLOEXEC) < 0 || !mkdtemp(folder) ||
	    (sweeper = fork()) < 0) {
		rc = error_errno("cannot make a folder in '%s', which TMPDIR "
				 "may replace",
				 parent_folder);
		if (sweeper < 0)
			rmdir(folder);
		str_set(&folder, NULL);
	} else if (!sweeper) {
		sweep(ends[0]);
	}
	file_close(ends[0]);
	lifeline = ends[1];
	catch_signals();
	sigprocmask(SIG_SETMASK, &before, NULL);
	return rc;
}

char *scratch_path(const char *name)
{
	return folder || make_folder() == 0 ? path_join(folder, name) : NULL;
}

static bool make_parents(const char *path)
{
	char *dir;
	bool made;

	if (errno != ENOENT)
		return false;
	dir = xstrdup(path);
	made = path_up(dir) && file_mkdirs(dir, 0700) == 0;
	free(dir);
	return made;
}

int scratch_write(const char *path, struct span bytes)
{
	const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
	int fd = open(path, flags, 0600), rc = 0;

	if (fd < 0 && make_parents(path))
		fd = open(path, flags, 0600);
	if (fd < 0 || file_write_fd(fd, bytes) < 0)
		rc = error_errno("cannot write '%s'", path);
	file_close(fd);
	return rc;
}

int scratch_link(const char *path, const char *target)
{
	if (symlink(target, path) == 0 ||
	    (make_parents(path) && symlink(target, path) == 0))
		return 0;
	return error_errno("cannot write '%s'", path);
}

void scratch_remove(void)
{
	await_sweeper();
	str_set(&folder, NULL);
}
