/* The inotify back end. */
#include <errno.h>

#include "agent/watch/backend.h"
#include "scanner/os/inotify_queue.h"

#define NAMES                                                              \
	(IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO | IN_ATTRIB | \
	 IN_DELETE_SELF | IN_MOVE_SELF)
#define CONTENT (IN_MODIFY | IN_CLOSE_WRITE)
#define HOW (IN_MASK_ADD | IN_ONLYDIR | IN_DONT_FOLLOW | IN_EXCL_UNLINK)

static int add(int fd, const char *path, enum interest interest)
{
	return inotify_add_watch(
		fd, path,
		HOW | NAMES | (interest == INTEREST_CONTENT ? CONTENT : 0));
}

static void remove_watch(int fd, int watch)
{
	inotify_rm_watch(fd, watch);
}

static enum fs_change change_of(const struct inotify_event *e)
{
	if (e->mask & IN_Q_OVERFLOW)
		return FS_LOST;
	if (!e->len)
		return FS_GONE;
	if (e->mask & IN_CREATE)
		return FS_CREATED;
	if (e->mask & IN_MODIFY)
		return FS_WRITING;
	if (e->mask & IN_CLOSE_WRITE)
		return FS_CLOSED;
	return e->mask & IN_ATTRIB ? FS_TOUCHED : FS_REPLACED;
}

static bool next(int fd, struct fs_event *event)
{
	const struct inotify_event *e;

	/* Skip a change to a directory's mode: its parent reports it too. */
	do
		e = inotify_queue_next(fd);
	while (e && !e->len && (e->mask & IN_ATTRIB));
	if (!e)
		return false;
	*event = (struct fs_event){ .change = change_of(e),
				    .watch = e->wd,
				    .folder = e->mask & IN_ISDIR };
	snprintf(event->name, sizeof(event->name), "%s", e->len ? e->name : "");
	return true;
}

static const char *explain(int error)
{
	return error == EMFILE	 ? "fs.inotify.max_user_instances reached"
	       : error == ENOSPC ? "fs.inotify.max_user_watches reached"
				 : strerror(error);
}

const struct backend inotify_backend = {
	.name = "inotify",
	.open = inotify_queue_open,
	.add = add,
	.remove = remove_watch,
	.next = next,
	.close = inotify_queue_close,
	.explain = explain,
};
