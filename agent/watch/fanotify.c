/*
 * The fanotify back end: the same events as inotify's, each with its process.
 *
 * Only the watched directories are marked, never a mount, so nothing else is
 * reported. An event names its directory by a file handle, which a table turns
 * into a number.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/fanotify.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "agent/watch/backend.h"
#include "scanner/base/file.h"
#include "scanner/base/table.h"
#include "scanner/os/privilege.h"

#define SELF (FAN_DELETE_SELF | FAN_MOVE_SELF)
#define NAMES                                                                 \
	(FAN_CREATE | FAN_DELETE | FAN_MOVE | FAN_ATTRIB | SELF | FAN_ONDIR | \
	 FAN_EVENT_ON_CHILD)
#define CONTENT (FAN_MODIFY | FAN_CLOSE_WRITE)

/* As the kernel reports it: a file system's id, then a struct file_handle. */
struct dir_id {
	fsid_t fs;
	struct {
		unsigned size;
		int type;
		unsigned char bytes[MAX_HANDLE_SZ];
	} handle;
};

#define ID_HEAD offsetof(struct dir_id, handle.bytes)

struct marked_dir {
	struct dir_id id;
	int number;
	bool marked;
	char *path; /* where it last was */
};

/*
 * The kernel merges what one process does to one name into one event, and loses
 * the order. An event is split into these steps, in their usual order.
 */
static const struct {
	uint64_t mask;
	enum fs_change change;
	enum fs_action action;
} steps[] = {
	{ FAN_DELETE | FAN_MOVED_FROM, FS_REPLACED, FS_ACTION_REMOVE },
	{ FAN_MOVED_TO, FS_REPLACED, FS_ACTION_RENAME },
	{ FAN_CREATE, FS_CREATED, FS_ACTION_WRITE },
	{ FAN_MODIFY, FS_WRITING, FS_ACTION_WRITE },
	{ FAN_ATTRIB, FS_TOUCHED, FS_ACTION_MODE },
	{ FAN_CLOSE_WRITE, FS_CLOSED, FS_ACTION_NONE },
};

static struct {
	struct table by_id, by_number;
	int numbered;
	bool strays; /* marks on directories that were moved out of reach */

	/* Each event in the block holds a pidfd, so the block is small. */
	char block[4096];
	struct span unread;
	struct fs_event event; /* the current one */
	uint64_t mask;	       /* its steps that are yet to be reported */
} group = { .event.pidfd = -1 };

static struct span id_span(const struct dir_id *id)
{
	return (struct span){ (const char *)id, ID_HEAD + id->handle.size };
}

/* Returns a descriptor, so that the id and the mark are of one directory. */
static int open_dir(const char *path, struct dir_id *id)
{
	int fd = open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct statfs fs;
	int mount;

	*id = (struct dir_id){ .handle.size = MAX_HANDLE_SZ };
	if (fd < 0 || fstatfs(fd, &fs) < 0 ||
	    name_to_handle_at(fd, "", (struct file_handle *)&id->handle, &mount,
			      AT_EMPTY_PATH) < 0) {
		file_close(fd);
		return -1;
	}
	id->fs = fs.f_fsid;
	return fd;
}

static void dir_free(void *value)
{
	struct marked_dir *dir = value;

	free(dir->path);
	free(dir);
}

/*
 * A directory that is closed to us gets a number though it has no mark: its
 * parent's mark reports a change of its mode, but under its own id.
 */
static int add(int fd, const char *path, enum interest interest)
{
	uint64_t mask = NAMES | (interest == INTEREST_CONTENT ? CONTENT : 0);
	struct dir_id id;
	int at = open_dir(path, &id), rc;
	struct marked_dir *dir;

	if (at < 0)
		return -1;
	rc = fanotify_mark(fd, FAN_MARK_ADD, mask, at, ".");
	file_close(at);
	if (rc < 0 && errno != EACCES)
		return -1;
	dir = table_get(&group.by_id, id_span(&id));
	if (!dir) {
		dir = xcalloc(1, sizeof(*dir));
		dir->id = id;
		do
			dir->number = group.numbered =
				group.numbered % INT_MAX + 1;
		while (table_get(&group.by_number, KEY(dir->number)));
		table_put(&group.by_id, id_span(&id), dir);
		table_put(&group.by_number, KEY(dir->number), dir);
	}
	dir->marked |= rc == 0;
	str_set(&dir->path, path);
	return dir->number;
}

static void remove_watch(int fd, int number)
{
	struct marked_dir *dir = table_get(&group.by_number, KEY(number));

	if (!dir)
		return;
	/* A mark can only be taken off by way of a path. */
	if (dir->marked) {
		struct dir_id id;
		int at = open_dir(dir->path, &id);

		group.strays |= at < 0 ||
				!span_eq(id_span(&id), id_span(&dir->id)) ||
				fanotify_mark(fd, FAN_MARK_REMOVE,
					      NAMES | CONTENT, at, ".") != 0;
		file_close(at);
	}
	table_remove(&group.by_id, id_span(&dir->id));
	table_remove(&group.by_number, KEY(number));
	dir_free(dir);
}

static void note_unmarked(void *context, void *dir)
{
	(void)context;
	((struct marked_dir *)dir)->marked = false;
}

static bool reset(int fd)
{
	if (!group.strays ||
	    fanotify_mark(fd, FAN_MARK_FLUSH, 0, AT_FDCWD, NULL) < 0)
		return false;
	table_each(&group.by_id, note_unmarked, NULL);
	group.strays = false;
	return true;
}

/* Sets the current event's directory and name, from an id and then a name. */
static void parse_place(struct span place)
{
	struct dir_id id = { 0 };
	struct marked_dir *dir;

	memcpy(&id, place.p, MIN(place.n, ID_HEAD));
	dir = table_get(&group.by_id, span_take(place, id_span(&id).n));
	if (!dir)
		return;
	if (group.mask & FAN_DELETE_SELF)
		dir->marked = false;
	place = span_skip(place, id_span(&id).n);
	group.event.watch = dir->number;
	snprintf(group.event.name, sizeof(group.event.name), "%.*s",
		 (int)place.n, place.p);
}

/* Closes the current event, and parses the next one in the block, if any. */
static bool next_event(void)
{
	struct fanotify_event_metadata head;
	struct fanotify_event_info_header info;
	struct span rest;

	file_close(group.event.pidfd);
	group.event = (struct fs_event){ .pidfd = -1 };
	group.mask = 0;
	if (group.unread.n < sizeof(head))
		return false;
	/* Events are aligned to four bytes, and this needs eight. */
	memcpy(&head, group.unread.p, sizeof(head));
	group.mask = head.mask;
	group.event.pid = head.pid;
	rest = span_skip(span_take(group.unread, head.event_len),
			 head.metadata_len);
	while (rest.n >= sizeof(info)) {
		struct span body;

		memcpy(&info, rest.p, sizeof(info));
		body = span_skip(span_take(rest, info.len), sizeof(info));
		if (info.info_type == FAN_EVENT_INFO_TYPE_DFID_NAME)
			parse_place(body);
		else if (info.info_type == FAN_EVENT_INFO_TYPE_PIDFD &&
			 body.n >= sizeof(int))
			memcpy(&group.event.pidfd, body.p, sizeof(int));
		rest = span_skip(rest, MAX(info.len, sizeof(info)));
	}
	group.unread =
		span_skip(group.unread, MAX(head.event_len, sizeof(head)));
	return true;
}

/* Reports the next step of the current event, if any is left. */
static bool next_step(struct fs_event *event)
{
	*event = group.event;
	event->action = FS_ACTION_NONE;
	event->folder = group.mask & FAN_ONDIR;
	if (group.mask & FAN_Q_OVERFLOW ||
	    (group.mask && str_eq(event->name, "."))) {
		event->change = group.mask & FAN_Q_OVERFLOW ? FS_LOST : FS_GONE;
		group.mask = 0;
		return true;
	}
	for (size_t i = 0; i < LEN(steps) && event->watch; i++) {
		if (!(group.mask & steps[i].mask))
			continue;
		group.mask &= ~steps[i].mask;
		event->change = steps[i].change;
		event->action = steps[i].action;
		if (event->change == FS_CREATED && event->folder)
			event->action = FS_ACTION_MKDIR;
		return true;
	}
	return false;
}

static bool next(int fd, struct fs_event *event)
{
	while (!next_step(event)) {
		ssize_t n;

		if (next_event())
			continue;
		n = read(fd, group.block, sizeof(group.block));
		if (n <= 0)
			return false;
		group.unread = (struct span){ group.block, (size_t)n };
	}
	return true;
}

static void close_group(int fd)
{
	while (next_event())
		continue;
	table_release(&group.by_number, NULL);
	table_release(&group.by_id, dir_free);
	close(fd);
}

static const char *explain(int error)
{
	switch (error) {
	case EPERM:
		return "no privilege (CAP_SYS_ADMIN)";
	case EINVAL:
		return "it needs Linux 5.15";
	case ENOSYS:
		return "the kernel was built without it";
	case EMFILE:
		return "fs.fanotify.max_user_groups reached";
	case ENOSPC:
		return "fs.fanotify.max_user_marks reached";
	case ENODEV:
	case EOPNOTSUPP:
	case EXDEV:
		return "the file system does not support it";
	default:
		return strerror(error);
	}
}

const struct backend fanotify_backend = {
	.name = "fanotify",
	.open = privilege_fanotify,
	.add = add,
	.remove = remove_watch,
	.reset = reset,
	.next = next,
	.close = close_group,
	.explain = explain,
};
