#include "scanner/tree/mirror.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

#include "scanner/base/file.h"
#include "scanner/base/file_deps.h"
#include "scanner/base/path.h"
#include "scanner/tree/listing.h"

static bool is_state_dir(const struct mirror *m, const struct node *dir)
{
	const char *own = m->ignore->state_dir;
	char *path;
	bool is;

	if (!own || !str_eq(dir->name, path_base(own)))
		return false;
	path = node_path(dir);
	is = str_eq(path, own);
	free(path);
	return is;
}

static bool is_skipped_name(const struct mirror *m, const struct node *dir,
			    const char *name, bool regular)
{
	return ignore_file(m->ignore, name) ||
	       (m->epoch && regular &&
		ignore_runtime(m->ignore, name, dir->runtime));
}

static struct node *node_new(struct mirror *m, struct node *parent,
			     const char *name, unsigned char type)
{
	size_t size = strlen(name) + 1;
	struct node *node = xcalloc(1, sizeof(*node) + size);

	memcpy(node->name, name, size);
	node->parent = parent;
	node->tick = ++m->tick;
	node->type = type == DT_UNKNOWN ? NODE_MISSING
		     : type == DT_REG	? NODE_FILE
		     : type == DT_DIR	? NODE_DIR
		     : type == DT_LNK	? NODE_LINK
					: NODE_OTHER;
	node->ignored = type == DT_DIR ? ignore_folder(m->ignore, name) ||
						 is_state_dir(m, node)
				       : is_skipped_name(m, parent, name,
							 type == DT_REG);
	return node;
}

static void node_free(struct mirror *m, struct node *node)
{
	EACH (child, node->children)
		node_free(m, *child);
	if (m->owner && node->interest)
		m->owner->unwatch(m->owner->context, node);
	free(node->children.v);
	free(node->link);
	free(node);
}

void mirror_init(struct mirror *m, const struct ignore *ignore,
		 const struct mirror_owner *owner)
{
	*m = (struct mirror){ .ignore = ignore, .owner = owner };
	m->home = path_real(path_home() ? path_home() : "/");
	m->root = node_new(m, NULL, "", DT_DIR);
	m->changed = true;
}

void mirror_release(struct mirror *m)
{
	if (m->root)
		node_free(m, m->root);
	free(m->home);
	*m = (struct mirror){ 0 };
}

char *node_path(const struct node *node)
{
	size_t n = 0;
	char *path;

	for (const struct node *at = node; at->parent; at = at->parent)
		n += 1 + strlen(at->name);
	if (!n)
		return xstrdup("/");
	path = xmalloc(n + 1);
	for (path[n] = '\0'; node->parent; node = node->parent) {
		size_t length = strlen(node->name);

		n -= 1 + length;
		path[n] = '/';
		memcpy(path + n + 1, node->name, length);
	}
	return path;
}

/* Sets `at` to where the name is among the children, or would be. */
static struct node *find_child(const struct node *dir, const char *name,
			       size_t *at)
{
	size_t end = dir->children.n;

	for (*at = 0; *at < end;) {
		size_t middle = (*at + end) / 2;
		int order = strcmp(name, dir->children.v[middle]->name);

		if (order == 0) {
			*at = middle;
			return dir->children.v[middle];
		}
		if (order < 0)
			end = middle;
		else
			*at = middle + 1;
	}
	return NULL;
}

struct node *node_child(const struct node *dir, const char *name)
{
	size_t at;
	struct node *child = find_child(dir, name, &at);

	return child && child->type != NODE_MISSING ? child : NULL;
}

static struct node *insert_child(struct node *dir, size_t at,
				 struct node *child)
{
	PUSH(dir->children, child);
	memmove(dir->children.v + at + 1, dir->children.v + at,
		(dir->children.n - 1 - at) * sizeof(struct node *));
	return dir->children.v[at] = child;
}

static void watch_dir(struct mirror *m, struct node *dir,
		      enum interest interest)
{
	if (dir->interest >= interest)
		return;
	dir->interest = interest;
	if (!m->owner)
		return;
	m->owner->watch(m->owner->context, m, dir);
	if (dir->watch || dir->polled || !dir->parent || dir->parent->interest)
		return;
	/* It has just gone, and only its parent can report its return. */
	watch_dir(m, dir->parent, INTEREST_NAMES);
	m->owner->watch(m->owner->context, m, dir);
}

/* Makes a node from the disk. A name that is not there gives a NODE_MISSING. */
static struct node *stat_child(struct mirror *m, struct node *dir,
			       const char *name)
{
	char *parent = node_path(dir), *path = path_join(parent, name);
	struct node *child;
	struct stat st;
	int error = 0;

	/* If the home exists, watching / or /home would only wake us. */
	if (!path_below(m->home, path) || file_lstat(path, &st) < 0) {
		watch_dir(m, dir, INTEREST_NAMES);
		error = file_lstat(path, &st) < 0 ? errno : 0;
	}
	child = node_new(m, dir, name, error ? DT_UNKNOWN : IFTODT(st.st_mode));
	child->error = error;
	free(parent);
	free(path);
	return child;
}

/* `trace`, unless it is NULL, gains the links that `links` counts. */
static struct node *resolve(struct mirror *m, struct node *node,
			    const char *path, int *links, struct nodes *trace)
{
	struct span rest = span_of(path), part;

	if (path[0] == '/')
		node = m->root;
	while (node && span_cut(&rest, '/', &part)) {
		char name[NAME_MAX + 1];
		struct node *child;
		size_t at;

		if (node->type != NODE_DIR || part.n > NAME_MAX) {
			errno = ENOTDIR;
			return NULL;
		}
		if (span_is(part, "..") && node->parent)
			node = node->parent;
		if (!part.n || span_in(part, ". .."))
			continue;
		memcpy(name, part.p, part.n);
		name[part.n] = '\0';
		child = find_child(node, name, &at);
		node = child ? child
			     : insert_child(node, at,
					    stat_child(m, node, name));
		if (node->type == NODE_MISSING) {
			errno = node->error;
			return NULL;
		}
		if (node->type != NODE_LINK)
			continue;
		if (++*links > LINKS_MAX) {
			errno = ELOOP;
			return NULL;
		}
		if (!node->link) {
			char *link = node_path(node);

			node->link = file_link(AT_FDCWD, link);
			free(link);
		}
		if (!node->link)
			return NULL;
		if (trace)
			PUSH(*trace, node);
		node = resolve(m, node->parent, node->link, links, trace);
	}
	return node;
}

struct node *mirror_resolve(struct mirror *m, struct node *dir,
			    const char *path)
{
	return mirror_trace(m, dir, path, NULL);
}

struct node *mirror_trace(struct mirror *m, struct node *dir, const char *path,
			  struct nodes *links)
{
	int count = 0;

	return resolve(m, dir, path, &count, links);
}

void mirror_set_runtime(struct node *dir, bool runtime)
{
	/* A listing that left files out has to be read again. */
	dir->listed &= runtime || !dir->runtime;
	dir->runtime = runtime;
}

bool mirror_list(struct mirror *m, struct node *dir)
{
	struct listing list = { 0 };
	struct stat st;
	char *path;
	int fd;

	if (dir->listed)
		return !dir->error;
	/* Watch before reading, so that no change falls between the two. */
	watch_dir(m, dir, INTEREST_CONTENT);
	path = node_path(dir);
	file_deps_note(path, DEPENDS_ON_CONTENT);
	fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0 || fstatat(fd, ".", &st, 0) < 0 ||
	    listing_read(&list, fd) < 0) {
		dir->error = errno;
	} else {
		dir->id[0] = st.st_dev;
		dir->id[1] = st.st_ino;
		EACH (entry, list) {
			struct node *child;
			size_t at;

			if (find_child(dir, entry->name, &at))
				continue;
			child = node_new(m, dir, entry->name, entry->type);
			if (child->ignored && child->type != NODE_DIR)
				node_free(m, child);
			else
				insert_child(dir, at, child);
		}
	}
	dir->listed = true;
	listing_release(&list);
	file_close(fd);
	free(path);
	return !dir->error;
}

static bool is_watched(const struct node *dir)
{
	return dir->watch && !dir->polled && !dir->error;
}

/* Like resolve(), but from memory. NULL if a step could change unreported. */
static const struct node *resolve_cached(const struct mirror *m,
					 const struct node *node,
					 const char *path, int *links)
{
	static const struct node missing = { .type = NODE_MISSING };
	const char *in_home = path[0] == '/' ? path_below(path, m->home) : NULL;
	const char *after_home = in_home && *in_home ? in_home : path;
	struct span rest = span_of(path), part;

	if (path[0] == '/')
		node = m->root;
	while (node && span_cut(&rest, '/', &part)) {
		const struct node *dir = node;
		char name[NAME_MAX + 1];
		size_t at;

		if (dir->type != NODE_DIR)
			return &missing;
		if (!part.n)
			continue;
		if (part.n > NAME_MAX ||
		    (part.p >= after_home && !is_watched(dir)))
			return NULL;
		memcpy(name, part.p, part.n);
		name[part.n] = '\0';
		if (str_in(name, ". .."))
			node = name[1] ? dir->parent : dir;
		else if (!(node = find_child(dir, name, &at)))
			return dir->listed && !is_skipped_name(m, dir, name,
							       true)
				       ? &missing
				       : NULL;
		else if (node->type == NODE_LINK)
			node = node->link && ++*links <= LINKS_MAX
				       ? resolve_cached(m, dir, node->link,
							links)
				       : NULL;
	}
	return node;
}

bool mirror_is_watching(const struct mirror *m, const char *path, bool content)
{
	int links = 0;
	const struct node *node =
		path[0] == '/' ? resolve_cached(m, NULL, path, &links) : NULL;

	if (!node || !content || node->type == NODE_MISSING)
		return node;
	return node->type == NODE_DIR
		       ? node->listed && is_watched(node)
		       : node->parent->interest == INTEREST_CONTENT;
}

void mirror_follow(struct mirror *m, struct node *file)
{
	file->followed = true;
	watch_dir(m, file->parent, INTEREST_CONTENT);
}

static void note_change(struct mirror *m, struct node *node)
{
	node->tick = ++m->tick;
	m->changed = true;
}

/* Notes that a skipped file in `dir` has changed. */
static void note_skipped_change(struct mirror *m, struct node *dir)
{
	m->tick++; /* for mirror_is_watching() */
	m->skipped_changed = true;
	m->changed |= dir->skipped_epoch != m->epoch;
	dir->skipped_epoch = m->epoch;
}

/* A skipped file has a node only if some link leads to it. */
static bool is_skipped(const struct mirror *m, const struct node *node)
{
	return m->epoch && node->type == NODE_FILE && node->ignored &&
	       !node->followed;
}

struct node *mirror_replaced(struct mirror *m, struct node *dir,
			     const char *name)
{
	size_t at;
	struct node *child = find_child(dir, name, &at);
	bool known = child && !is_skipped(m, child);

	if (!child && !dir->listed)
		return NULL;
	if (child) {
		node_free(m, child);
		memmove(dir->children.v + at, dir->children.v + at + 1,
			(--dir->children.n - at) * sizeof(struct node *));
	}
	child = stat_child(m, dir, name);
	if (child->type == NODE_MISSING ||
	    (!known && child->ignored && child->type != NODE_DIR)) {
		node_free(m, child);
		child = NULL;
	}
	if (known || child)
		note_change(m, dir);
	else
		note_skipped_change(m, dir);
	return child ? insert_child(dir, at, child) : NULL;
}

struct node *mirror_written(struct mirror *m, struct node *dir,
			    const char *name)
{
	struct node *child = node_child(dir, name);

	/* A directory has new permissions: what could be read has changed. */
	if (child && child->type == NODE_DIR)
		return mirror_replaced(m, dir, name);
	if (child && !is_skipped(m, child))
		note_change(m, child);
	else if (child || (m->epoch && dir->listed))
		note_skipped_change(m, dir);
	return child;
}

void mirror_forget(struct mirror *m, struct node *dir)
{
	EACH (child, dir->children)
		node_free(m, *child);
	if (m->owner && dir->interest)
		m->owner->unwatch(m->owner->context, dir);
	dir->children.n = 0;
	dir->interest = INTEREST_NONE;
	dir->listed = dir->polled = false;
	dir->error = 0;
	note_change(m, dir);
}

void mirror_gone(struct mirror *m, struct node *dir)
{
	/* A parent that is not watched would not report the name's return. */
	while (dir->parent && !dir->parent->interest)
		dir = dir->parent;
	mirror_forget(m, dir);
}

/* With a stale inode, a walk would skip whichever folder has that inode now. */
static bool has_new_inode(const struct node *dir)
{
	char *path = dir->listed ? node_path(dir) : NULL;
	struct stat st;
	bool other = path && lstat(path, &st) == 0 &&
		     (st.st_dev != dir->id[0] || st.st_ino != dir->id[1]);

	free(path);
	return other;
}

void mirror_refresh(struct mirror *m, const char *path)
{
	struct span rest = span_of(path + 1), part;
	struct node *dir = m->root;

	/* A node called ".." would lead a walk out of its root. */
	while (dir && span_cut(&rest, '/', &part) && !span_is(part, "..")) {
		char *name = span_dup(part);
		struct node *child = node_child(dir, name);

		if (!child || (rest.n && child->type != NODE_DIR) ||
		    has_new_inode(child))
			child = mirror_replaced(m, dir, name);
		dir = child;
		free(name);
	}
}

static void forget_polled(struct mirror *m, struct node *dir)
{
	if (dir->polled)
		mirror_forget(m, dir);
	EACH (child, dir->children)
		forget_polled(m, *child);
}

void mirror_forget_polled(struct mirror *m)
{
	forget_polled(m, m->root);
}
