#include "agent/watch/watches.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/stat.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/os/filesystem.h"

/* Events in one drain: more than a queue holds, but a storm must end a turn. */
#define DRAIN_MAX 200000

/* One directory can be in two mirrors, or in one twice by a bind mount. */
struct watch {
	VEC(struct watch_user {
		struct mirror *mirror;
		struct node *dir;
	}) users;
};

static void watch_free(void *value)
{
	struct watch *watch = value;

	free(watch->users.v);
	free(watch);
}

static void unwatch(void *context, struct node *dir)
{
	struct watches *w = context;
	struct channel *c = &w->channels[dir->channel];
	struct watch *watch = table_get(&c->table, KEY(dir->watch));

	w->polled -= dir->polled;
	dir->polled = false;
	for (size_t i = 0; watch && i < watch->users.n; i++)
		if (watch->users.v[i].dir == dir)
			watch->users.v[i] = watch->users.v[--watch->users.n];
	if (watch && !watch->users.n)
		PUSH(c->idle, dir->watch);
	dir->watch = 0;
}

static size_t count_watches(const struct watches *w)
{
	size_t n = 0;

	for (size_t i = 0; i < LEN(w->channels); i++)
		n += w->channels[i].table.n;
	return n;
}

/* The parent's watch reports on a directory that is gone or closed to us. */
static bool is_absent(int error)
{
	return error == ENOENT || error == ENOTDIR || error == EACCES;
}

/* Sets the directory's watch and channel. Returns NULL with errno set. */
static struct watch *add(struct watches *w, struct node *dir, const char *path)
{
	errno = ENOSPC;
	for (size_t i = 0; i < LEN(w->channels); i++) {
		struct channel *c = &w->channels[i];
		struct watch *watch;
		int number;

		if (c->fd < 0)
			continue;
		number = c->backend->add(c->fd, path, dir->interest);
		if (number < 0 && is_absent(errno))
			return NULL;
		if (number < 0) {
			c->error = errno;
			continue;
		}
		watch = table_get(&c->table, KEY(number));
		if (!watch && (int64_t)count_watches(w) >= w->limit) {
			c->backend->remove(c->fd, number);
			w->refused = false;
			errno = ENOSPC;
			return NULL;
		}
		if (!watch) {
			watch = xcalloc(1, sizeof(*watch));
			table_put(&c->table, KEY(number), watch);
		}
		dir->watch = number;
		dir->channel = (uint8_t)i;
		return watch;
	}
	w->refused = true;
	return NULL;
}

static void watch(void *context, struct mirror *m, struct node *dir)
{
	struct watches *w = context;
	char *path = node_path(dir);
	struct watch *watched;

	unwatch(w, dir);
	watched = add(w, dir, path);
	if (watched)
		PUSH(watched->users, (struct watch_user){ m, dir });
	dir->polled = watched ? filesystem_remote_type(path) != NULL
			      : !is_absent(errno);
	w->polled += dir->polled;
	free(path);
}

void watches_open(struct watches *w, enum backend_choice choice, int64_t limit)
{
	*w = (struct watches){
		.owner = { watch, unwatch, w },
		.choice = choice,
		.channels = { [BACKEND_FANOTIFY] = { &fanotify_backend,
						     .fd = -1 },
			      [BACKEND_INOTIFY] = { &inotify_backend,
						    .fd = -1 } },
		.fd = -1,
		.limit = limit,
	};
	for (size_t i = choice == BACKEND_AUTO ? 0 : choice;
	     i < LEN(w->channels); i++) {
		struct epoll_event event = { .events = EPOLLIN };
		struct channel *c = &w->channels[i];

		c->fd = c->backend->open();
		if (c->fd >= 0 && w->fd < 0)
			w->fd = epoll_create1(EPOLL_CLOEXEC);
		if (c->fd >= 0 &&
		    epoll_ctl(w->fd, EPOLL_CTL_ADD, c->fd, &event) == 0)
			continue;
		c->error = errno;
		if (c->fd >= 0)
			c->backend->close(c->fd);
		c->fd = -1;
	}
}

void watches_close(struct watches *w)
{
	if (!w->owner.context)
		return;
	for (size_t i = 0; i < LEN(w->channels); i++) {
		struct channel *c = &w->channels[i];

		if (c->fd >= 0)
			c->backend->close(c->fd);
		table_release(&c->table, watch_free);
		free(c->idle.v);
	}
	file_close(w->fd);
}

void watches_sweep(struct watches *w)
{
	for (size_t i = 0; i < LEN(w->channels); i++) {
		struct channel *c = &w->channels[i];

		EACH (number, c->idle) {
			struct watch *watched =
				table_get(&c->table, KEY(*number));

			if (!watched || watched->users.n)
				continue;
			c->backend->remove(c->fd, *number);
			table_remove(&c->table, KEY(*number));
			watch_free(watched);
		}
		c->idle.n = 0;
	}
}

bool watches_reset(struct watches *w)
{
	bool any = false;

	for (size_t i = 0; i < LEN(w->channels); i++) {
		const struct channel *c = &w->channels[i];

		any |= c->fd >= 0 && c->backend->reset &&
		       c->backend->reset(c->fd);
	}
	return any;
}

/* Is the directory listed only for the sake of a "*" in a root's pattern? */
static bool is_above_roots(const struct roots *roots, const struct node *dir)
{
	char *path = node_path(dir);
	bool above = false;

	EACH (root, roots->paths) {
		const char *star = strstr(*root, "/*");
		char *head, *real;

		if (!star)
			continue;
		head = span_dup((struct span){ *root, (size_t)(star - *root) });
		real = path_real(head);
		above |= str_eq(real, path);
		free(real);
		free(head);
	}
	above = above && !roots_hold_real(roots, path);
	free(path);
	return above;
}

/*
 * Is an event in a listed directory about something that a version could hold?
 * It goes by the name, since the thing itself may be gone again.
 */
static bool names_content(const struct tracker *tracker, const struct node *dir,
			  const struct fs_event *e)
{
	const struct ignore *ignore = tracker->mirror.ignore;

	if (node_child(dir, VENV_FILE) && !node_child(dir, SKILL_FILE))
		return false;
	if (e->change == FS_GONE)
		return !dir->runtime;
	if (e->folder)
		return !dir->runtime && !ignore_folder(ignore, e->name) &&
		       !strings_match(&ignore->runtime_folders, e->name);
	return !ignore_file(ignore, e->name) &&
	       !ignore_runtime(ignore, e->name, dir->runtime) &&
	       !is_above_roots(&tracker->recorder->roots, dir);
}

/* Was a new file just opened for writing? A new hard link has content. */
static bool is_just_opened(const struct node *file)
{
	char *path = node_path(file);
	struct stat st;
	bool empty = lstat(path, &st) == 0 && !st.st_size && st.st_nlink == 1;

	free(path);
	return empty;
}

static void apply_event(struct tracker *tracker, struct watch_user user,
			const struct fs_event *e)
{
	struct mirror *m = user.mirror;
	bool changed = m->changed, listed = user.dir->listed, matters;
	struct node *node = NULL;
	char *dir, *path;

	if (m == &tracker->mirror && listed && !tracker->had_event)
		tracker->had_event = names_content(tracker, user.dir, e);
	m->changed = false;
	if (e->change == FS_GONE)
		mirror_gone(m, user.dir);
	else if (e->change <= FS_REPLACED)
		node = mirror_replaced(m, user.dir, e->name);
	else
		node = mirror_written(m, user.dir, e->name);
	if (node && node->type == NODE_FILE && e->change != FS_TOUCHED)
		node->writing =
			e->change == FS_WRITING ||
			(e->change == FS_CREATED && is_just_opened(node));
	matters = m->changed;
	m->changed |= changed;
	if (!matters || m != &tracker->mirror)
		return;
	/* An unlisted directory has only the names on the way to a skill. */
	tracker->had_event |= !listed;
	if (e->pid <= 0 || e->action == FS_ACTION_NONE)
		return;
	dir = node_path(user.dir);
	path = path_join(dir, e->name);
	process_writes_note(&tracker->process_writes, path, e->action, e->pid,
			    e->pidfd);
	free(path);
	free(dir);
}

bool watches_drain(struct watches *w, struct tracker *tracker)
{
	bool lost = false;

	w->backlog = false;
	for (size_t i = 0; i < LEN(w->channels); i++) {
		struct channel *c = &w->channels[i];
		struct fs_event e;
		size_t count = 0;

		for (; count < DRAIN_MAX && c->fd >= 0 &&
		       c->backend->next(c->fd, &e);
		     count++) {
			const struct watch *watched =
				table_get(&c->table, KEY(e.watch));

			lost |= e.change == FS_LOST;
			/* From the end, since an event may remove users. */
			for (size_t j = watched ? watched->users.n : 0; j > 0;
			     j--)
				if (j <= watched->users.n)
					apply_event(tracker,
						    watched->users.v[j - 1],
						    &e);
		}
		w->backlog |= count == DRAIN_MAX;
	}
	return !lost;
}

const char *watches_backend(const struct watches *w)
{
	for (size_t i = 0; i < LEN(w->channels); i++)
		if (w->channels[i].fd >= 0)
			return w->channels[i].backend->name;
	return "poll";
}

char *watches_explain(const struct watches *w)
{
	const struct channel *best = &w->channels[BACKEND_FANOTIFY];
	size_t others = count_watches(w) - best->table.n;

	if (best->fd < 0)
		return xformat("fanotify is not used: %s",
			       best->error ? best->backend->explain(best->error)
					   : "the backend setting says so");
	if (!others)
		return NULL;
	return xformat("fanotify is not used for %zu director%s: %s", others,
		       others == 1 ? "y" : "ies",
		       best->backend->explain(best->error));
}

/*
 * Adds a note for the top of each tree that is polled although watched.
 * Returns how many directories are polled because they have no watch.
 */
static size_t find_polled(const struct node *dir, bool reported,
			  struct coverage_notes *out)
{
	size_t unwatched = dir->polled && !dir->watch;

	if (dir->polled && dir->watch && !reported) {
		char *path = node_path(dir);

		coverage_add(out, "polling", path,
			     "changes may not be reported on this file system");
		free(path);
		reported = true;
	}
	EACH (child, dir->children)
		unwatched += find_polled(*child, reported, out);
	return unwatched;
}

void watches_coverage(const struct watches *w,
		      const struct mirror *const *mirrors, size_t n,
		      struct coverage_notes *out)
{
	const struct channel *last = &w->channels[BACKEND_INOTIFY];
	size_t unwatched = 0;
	char *detail = NULL;

	for (size_t i = 0; i < n && w->fd >= 0 && w->polled; i++)
		unwatched += find_polled(mirrors[i]->root, false, out);
	if (unwatched)
		detail =
			xformat("%zu director%s polled; %s", unwatched,
				unwatched == 1 ? "y" : "ies",
				w->refused ? last->backend->explain(last->error)
					   : "max_watches reached");
	else if (w->fd < 0 && last->error)
		detail = xformat(
			"everything is polled; cannot start inotify: %s",
			last->backend->explain(last->error));
	else if (w->choice == BACKEND_FANOTIFY &&
		 w->channels[BACKEND_FANOTIFY].fd < 0)
		detail = watches_explain(w);
	if (detail)
		coverage_add(out, "degraded", "", detail);
	free(detail);
}
