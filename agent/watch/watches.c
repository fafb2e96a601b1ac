#include "agent/watch/watches.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/vfs.h>

/* More than the kernel's queue holds, yet an end, so a storm starves nobody. */
#define DRAIN_MAX 200000

/* One directory can be in two mirrors, or in one twice by a bind mount. */
struct watch {
	VEC(struct user {
		struct mirror *mirror;
		struct node *dir;
	}) users;
};

/* File systems that can change without this kernel's knowledge. */
static bool is_silent(const char *path)
{
	static const uint32_t types[] = {
		0x6969,	    /* NFS */
		0x517b,	    /* SMB */
		0xff534d42, /* CIFS */
		0xfe534d42, /* SMB2 */
		0x01021997, /* 9P, as in WSL 2 */
		0x53464846, /* WSL 1 */
		0x65735546, /* FUSE: sshfs, virtiofs, Docker Desktop */
		0x786f4256, /* VirtualBox */
		0x00c36400, /* Ceph */
		0x5346414f, /* AFS */
		0x0bd00bd0, /* Lustre */
	};
	struct statfs fs;

	if (statfs(path, &fs) == 0)
		for (size_t i = 0; i < LEN(types); i++)
			if ((uint32_t)fs.f_type == types[i])
				return true;
	return false;
}

static void watch_free(void *value)
{
	struct watch *watch = value;

	free(watch->users.v);
	free(watch);
}

static void unwatch(void *context, struct node *dir)
{
	struct watches *w = context;
	struct watch *watch = table_get(&w->table, KEY(dir->watch));

	w->polled -= dir->polled;
	dir->polled = false;
	for (size_t i = 0; watch && i < watch->users.n; i++)
		if (watch->users.v[i].dir == dir)
			watch->users.v[i] = watch->users.v[--watch->users.n];
	if (watch && !watch->users.n)
		PUSH(w->idle, dir->watch);
	dir->watch = 0;
}

static int add(struct watches *w, const char *path, enum interest interest)
{
	int number;

	errno = ENOSPC;
	number = w->backend ? w->backend->add(w->fd, path, interest) : -1;
	w->refused |= number < 0 && errno == ENOSPC;
	if (number < 0 || table_get(&w->table, KEY(number)))
		return number;
	if ((int64_t)w->table.n >= w->limit) {
		w->backend->remove(w->fd, number);
		w->refused = false;
		errno = ENOSPC;
		return -1;
	}
	table_put(&w->table, KEY(number), xcalloc(1, sizeof(struct watch)));
	return number;
}

static void watch(void *context, struct mirror *m, struct node *dir)
{
	struct watches *w = context;
	char *path = node_path(dir);
	int number;

	unwatch(w, dir);
	number = add(w, path, dir->interest);
	if (number > 0) {
		struct watch *entry = table_get(&w->table, KEY(number));

		PUSH(entry->users, (struct user){ m, dir });
		dir->watch = number;
		dir->polled = is_silent(path);
	} else {
		/* What is gone or closed to us is its parent's to report. */
		dir->polled =
			errno != ENOENT && errno != ENOTDIR && errno != EACCES;
	}
	w->polled += dir->polled;
	free(path);
}

void watches_open(struct watches *w, const struct backend *backend,
		  int64_t limit)
{
	*w = (struct watches){ .owner = { watch, unwatch, w }, .limit = limit };
	w->fd = backend ? backend->open() : -1;
	if (w->fd >= 0)
		w->backend = backend;
	else if (backend)
		w->failure = errno;
}

void watches_close(struct watches *w)
{
	if (w->backend)
		w->backend->close(w->fd);
	table_release(&w->table, watch_free);
	free(w->idle.v);
}

void watches_sweep(struct watches *w)
{
	EACH (number, w->idle) {
		struct watch *entry = table_get(&w->table, KEY(*number));

		if (!entry || entry->users.n)
			continue;
		w->backend->remove(w->fd, *number);
		table_remove(&w->table, KEY(*number));
		watch_free(entry);
	}
	w->idle.n = 0;
}

/* A file that was just opened for writing. A new hard link has content. */
static bool is_empty(const struct node *file)
{
	char *path = node_path(file);
	struct stat st;
	bool empty = lstat(path, &st) == 0 && !st.st_size && st.st_nlink == 1;

	free(path);
	return empty;
}

static void apply(struct user user, const struct fs_event *e)
{
	struct node *node;

	if (e->change == FS_GONE) {
		mirror_forget(user.mirror, user.dir);
		return;
	}
	node = e->change <= FS_REPLACED
		       ? mirror_replaced(user.mirror, user.dir, e->name)
		       : mirror_written(user.mirror, user.dir, e->name);
	if (node && node->type == NODE_FILE && e->change != FS_TOUCHED)
		node->writing = e->change == FS_WRITING ||
				(e->change == FS_CREATED && is_empty(node));
}

bool watches_drain(struct watches *w)
{
	struct fs_event e;
	bool complete = true;
	size_t count = 0;

	while (w->backend && count < DRAIN_MAX && w->backend->next(w->fd, &e)) {
		const struct watch *entry = table_get(&w->table, KEY(e.watch));

		count++;
		complete &= e.change != FS_LOST;
		/* From the end, since applying an event may remove users. */
		for (size_t i = entry ? entry->users.n : 0; i > 0; i--)
			if (i <= entry->users.n)
				apply(entry->users.v[i - 1], &e);
	}
	w->backlog = count == DRAIN_MAX;
	return complete;
}

/* Returns how many directories have no watch. */
static size_t find_polled(const struct node *dir, bool told,
			  struct notices *out)
{
	size_t unwatched = dir->polled && !dir->watch;

	if (dir->polled && dir->watch && !told) {
		char *path = node_path(dir);

		notices_add(out, "polling", path,
			    "changes may not be reported on this file system");
		free(path);
		told = true;
	}
	EACH (child, dir->children)
		unwatched += find_polled(*child, told, out);
	return unwatched;
}

void watches_notices(const struct watches *w,
		     const struct mirror *const *mirrors, size_t n,
		     struct notices *out)
{
	size_t unwatched = 0;
	char *detail = NULL;

	for (size_t i = 0; i < n && w->backend && w->polled; i++)
		unwatched += find_polled(mirrors[i]->root, false, out);
	if (unwatched)
		detail = xformat("%zu director%s polled; %s reached", unwatched,
				 unwatched == 1 ? "y" : "ies",
				 w->refused ? "fs.inotify.max_user_watches"
					    : "max_watches");
	else if (w->failure)
		detail = xformat(
			"everything is polled; cannot start inotify: %s",
			w->failure == EMFILE
				? "fs.inotify.max_user_instances reached"
				: strerror(w->failure));
	if (detail)
		notices_add(out, "degraded", "", detail);
	free(detail);
}
