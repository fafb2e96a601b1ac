/*
 * For LD_PRELOAD: makes one change to the files below FAIL_BELOW go wrong.
 *
 *	FAIL_AT		the number of the call, from 1
 *	FAIL_HOW	"once" for an I/O error, "full" for a disk that stays
 *			full, or "kill" for half a write and then SIGKILL
 *	FAIL_MARK	a file that is made when the call is reached; a full
 *			disk has room again once it is removed
 *
 * With FAKE_HOST, the process is on a machine of that name, and every path is
 * on NFS. With TRY_SOCKETS, it writes to that file, as it exits, which kinds of
 * socket it could make.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <unistd.h>

static const char *setting(const char *name)
{
	const char *value = getenv(name);

	return value ? value : "";
}

static bool is_how(const char *how)
{
	return strcmp(setting("FAIL_HOW"), how) == 0;
}

static bool path_fails(const char *path)
{
	static long calls;
	const char *below = setting("FAIL_BELOW"), *mark = setting("FAIL_MARK");
	long at = strtol(setting("FAIL_AT"), NULL, 10);

	if (!at || strncmp(path, below, strlen(below)) != 0 || ++calls < at)
		return false;
	if (calls == at)
		close(open(mark, O_WRONLY | O_CREAT, 0600));
	return calls == at || (is_how("full") && access(mark, F_OK) == 0);
}

static bool fails(int fd)
{
	char link[64], path[PATH_MAX] = "";

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	return readlink(link, path, sizeof(path) - 1) > 0 && path_fails(path);
}

static int failure(void)
{
	if (is_how("kill"))
		raise(SIGKILL);
	errno = is_how("full") ? ENOSPC : EIO;
	return -1;
}

ssize_t write(int fd, const void *data, size_t n)
{
	if (!fails(fd))
		return syscall(SYS_write, fd, data, n);
	syscall(SYS_write, fd, data, n / 2);
	return failure();
}

ssize_t pwrite64(int fd, const void *data, size_t n, off64_t offset)
{
	if (!fails(fd))
		return syscall(SYS_pwrite64, fd, data, n, offset);
	syscall(SYS_pwrite64, fd, data, n / 2, offset);
	return failure();
}

int ftruncate64(int fd, off64_t length)
{
	return fails(fd) ? failure() : (int)syscall(SYS_ftruncate, fd, length);
}

/* No power is lost in a test, so a sync that succeeds has nothing to do. */
int fsync(int fd)
{
	return fails(fd) ? failure() : 0;
}

int fdatasync(int fd)
{
	return fsync(fd);
}

int rename(const char *from, const char *to)
{
	return path_fails(to) ? failure()
			      : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int uname(struct utsname *host)
{
	int rc = (int)syscall(SYS_uname, host);

	if (*setting("FAKE_HOST"))
		snprintf(host->nodename, sizeof(host->nodename), "%s",
			 setting("FAKE_HOST"));
	return rc;
}

int statfs64(const char *path, struct statfs64 *fs)
{
	int fd = open(path, O_PATH | O_CLOEXEC), rc;

	if (fd < 0)
		return -1;
	rc = fstatfs64(fd, fs);
	close(fd);
	if (*setting("FAKE_HOST"))
		fs->f_type = NFS_SUPER_MAGIC;
	return rc;
}

static bool can_make(int family)
{
	int fd = socket(family, SOCK_DGRAM, 0);

	return fd >= 0 && close(fd) == 0;
}

__attribute__((destructor)) static void try_sockets(void)
{
	FILE *f = fopen(setting("TRY_SOCKETS"), "w");

	if (!f)
		return;
	fprintf(f, "unix=%d inet=%d inet6=%d netlink=%d\n", can_make(AF_UNIX),
		can_make(AF_INET), can_make(AF_INET6), can_make(AF_NETLINK));
	fclose(f);
}
