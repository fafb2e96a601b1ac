/*
 * The same events as inotify's, each with its process. Only the watched
 * directories are marked, never a mount, so nothing else is heard of. An event
 * names its directory by a file handle, which a table turns into a number.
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
struct id {
	fsid_t fs;
	struct {
		unsigned size;
		int type;
		unsigned char bytes[MAX_HANDLE_SZ];
	} handle;
};

#define ID_HEAD offsetof(struct id, handle.bytes)

struct dir {
	struct id id;
	int number;
	bool marked;
	char *path; /* where it last was */
};

/*
 * The kernel merges what one process does to one name, and the order is lost.
 * This is the usual one.
 */
static const struct {
	uint64_t mask;
	enum fs_change change;
	enum fs_action fs_action;
} steps[] = {
	{ FAN_DELETE | FAN_MOVED_FROM, FS_REPLACED, FS_ACTION_REMOVE },
	{ FAN_MOVED_TO, FS_REPLACED, FS_ACTION_RENAME },
	{ FAN_CREATE, FS_CREATED, FS_ACTION_WRITE },
	{ FAN_MODIFY, FS_WRITING, FS_ACTION_WRITE },
	{ FAN_ATTRIB, FS_TOUCHED, FS_ACTION_MODE },
	{ FAN_CLOSE_WRITE, FS_CLOSED, DEEDS },
};

static struct {
	struct table by_id, by_number;
	int numbered;
	bool strays; /* marks on directories that were moved out of reach */

	/* Each event in the block holds a pidfd, so the block is small. */
	char block[4096];
	struct span unread;
	struct fs_event event; /* the one in hand */
	uint64_t mask;	       /* what is left to tell of it */
} group = { .event.pidfd = -1 };

static struct span id_span(const struct id *id)
{
	return (struct span){ (const char *)id, ID_HEAD + id->handle.size };
}

/* Returns a descriptor, so that the id and the mark are of one directory. */
static int open_dir(const char *path, struct id *id)
{
	int fd = open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct statfs fs;
	int mount;

	*id = (struct id){ .handle.size = MAX_HANDLE_SZ };
	if (fd < 0 || fstatfs(fd, &fs) < 0 ||
	    name_to_handle_at(fd, "", (struct file_handle *)&id->handle, &mount,
			      AT_EMPTY_PATH) < 0) {
		file_close(fd);
		return -1;
	}
	id->fs = fs.f_fsid;
	return fd;
}

static struct dir *dir_of(const struct id *id)
{
	struct dir *dir = table_get(&group.by_id, id_span(id));

	if (dir)
		return dir;
	dir = xcalloc(1, sizeof(*dir));
	dir->id = *id;
	do
		dir->number = group.numbered = group.numbered % INT_MAX + 1;
	while (table_get(&group.by_number, KEY(dir->number)));
	table_put(&group.by_id, id_span(id), dir);
	table_put(&group.by_number, KEY(dir->number), dir);
	return dir;
}

static void dir_free(void *value)
{
	struct dir *dir = value;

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
	struct id id;
	int at = open_dir(path, &id), rc;
	struct dir *dir;

	if (at < 0)
		return -1;
	rc = fanotify_mark(fd, FAN_MARK_ADD, mask, at, ".");
	file_close(at);
	if (rc < 0 && errno != EACCES)
		return -1;
	dir = dir_of(&id);
	dir->marked |= rc == 0;
	str_set(&dir->path, path);
	return dir->number;
}

/* A mark can only be taken off by way of a path. */
static bool unmark(int fd, const struct dir *dir)
{
	struct id id;
	int at = open_dir(dir->path, &id);
	bool done = at >= 0 && span_eq(id_span(&id), id_span(&dir->id)) &&
		    fanotify_mark(fd, FAN_MARK_REMOVE, NAMES | CONTENT, at,
				  ".") == 0;

	file_close(at);
	return done;
}

static void remove_watch(int fd, int number)
{
	struct dir *dir = table_get(&group.by_number, KEY(number));

	if (!dir)
		return;
	group.strays |= dir->marked && !unmark(fd, dir);
	table_remove(&group.by_id, id_span(&dir->id));
	table_remove(&group.by_number, KEY(number));
	dir_free(dir);
}

static void note_unmarked(void *context, void *dir)
{
	(void)context;
	((struct dir *)dir)->marked = false;
}

static bool shed(int fd)
{
	if (!group.strays ||
	    fanotify_mark(fd, FAN_MARK_FLUSH, 0, AT_FDCWD, NULL) < 0)
		return false;
	table_each(&group.by_id, note_unmarked, NULL);
	group.strays = false;
	return true;
}

/* An id and then a name. */
static void take_place(struct span place)
{
	struct id id = { 0 };
	struct dir *dir;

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

static void take_details(struct span rest)
{
	struct fanotify_event_info_header info;

	while (rest.n >= sizeof(info)) {
		struct span body;

		memcpy(&info, rest.p, sizeof(info));
		body = span_skip(span_take(rest, info.len), sizeof(info));
		if (info.info_type == FAN_EVENT_INFO_TYPE_DFID_NAME)
			take_place(body);
		else if (info.info_type == FAN_EVENT_INFO_TYPE_PIDFD &&
			 body.n >= sizeof(int))
			memcpy(&group.event.pidfd, body.p, sizeof(int));
		rest = span_skip(rest, MAX(info.len, sizeof(info)));
	}
}

/* Puts down the event in hand, and takes the next that has been read. */
static bool take_event(void)
{
	struct fanotify_event_metadata head;

	file_close(group.event.pidfd);
	group.event = (struct fs_event){ .pidfd = -1 };
	group.mask = 0;
	if (group.unread.n < sizeof(head))
		return false;
	/* Events are aligned to four bytes, and this needs eight. */
	memcpy(&head, group.unread.p, sizeof(head));
	group.mask = head.mask;
	group.event.pid = head.pid;
	take_details(span_skip(span_take(group.unread, head.event_len),
			       head.metadata_len));
	group.unread =
		span_skip(group.unread, MAX(head.event_len, sizeof(head)));
	return true;
}

/* Tells the next part of the event in hand, if any is left. */
static bool tell(struct fs_event *event)
{
	*event = group.event;
	event->fs_action = DEEDS;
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
		event->fs_action = steps[i].fs_action;
		if (event->change == FS_CREATED && event->folder)
			event->fs_action = FS_ACTION_MKDIR;
		return true;
	}
	return false;
}

static bool next(int fd, struct fs_event *event)
{
	while (!tell(event)) {
		ssize_t n;

		if (take_event())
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
	while (take_event())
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
	.shed = shed,
	.next = next,
	.close = close_group,
	.explain = explain,
};
