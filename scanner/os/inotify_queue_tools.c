/*
 * libinotifytools reads the events and does nothing else: its recursive watcher
 * gives up when a file vanishes, and skips links.
 */
#include <errno.h>
#include <fcntl.h>
#include <inotifytools/inotifytools.h>
#include <sys/select.h>
#include <unistd.h>

#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/os/inotify_queue.h"

const char inotify_queue_reader[] = "libinotifytools";

static bool is_inotify(int fd)
{
	char *path = xformat("/proc/self/fd/%d", fd);
	char *target = file_link(AT_FDCWD, path);
	bool is = str_eq(target, "anon_inode:inotify");

	free(path);
	free(target);
	return is;
}

/* The library hides its descriptor, which will be the lowest that is free. */
int inotify_queue_open(void)
{
	int fd = open("/", O_PATH | O_CLOEXEC);

	if (fd < 0)
		return -1;
	close(fd);
	if (!inotifytools_initialize()) {
		errno = inotifytools_error();
		return -1;
	}
	/* The library waits with select(2). */
	if (fd >= FD_SETSIZE || !is_inotify(fd)) {
		inotifytools_cleanup();
		errno = EBADF;
		return -1;
	}
	return fcntl(fd, F_SETFD, FD_CLOEXEC) < 0 ? -1 : fd;
}

const struct inotify_event *inotify_queue_next(int fd)
{
	const struct inotify_event *event;

	(void)fd;
	do
		event = inotifytools_next_events(0, 1);
	while (!event && inotifytools_error() == EINTR);
	if (!event && inotifytools_error())
		error_fault("cannot read events: %s",
			    strerror(inotifytools_error()));
	return event;
}

void inotify_queue_close(int fd)
{
	(void)fd;
	inotifytools_cleanup();
}
