#include "scanner/tree/mirror.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "scanner/base/file.h"
#include "scanner/base/file_deps.h"
#include "scanner/base/path.h"
#include "scanner/tree/listing.h"

static bool is_own(const struct mirror *m, const struct node *dir)
{
	const char *own = m->ignore->own;
	char *path = own && str_eq(dir->name, path_base(own)) ? node_path(dir)
							      : NULL;
	bool is = path && str_eq(path, own);

	free(path);
	return is;
}

static bool is_passed_over(const struct mirror *m, const struct node *dir,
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
	node->ignored =
		type == DT_DIR
			? ignore_folder(m->ignore, name) || is_own(m, node)
			: is_passed_over(m, parent, name, type == DT_REG);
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
static struct node *find(const struct node *dir, const char *name, size_t *at)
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
	struct node *child = find(dir, name, &at);

	return child && child->type != NODE_MISSING ? child : NULL;
}

static struct node *insert(struct node *dir, size_t at, struct node *child)
{
	PUSH(dir->children, child);
	memmove(dir->children.v + at + 1, dir->children.v + at,
		(dir->children.n - 1 - at) * sizeof(struct node *));
	return dir->children.v[at] = child;
}

static void drop(struct mirror *m, struct node *dir, size_t at)
{
	node_free(m, dir->children.v[at]);
	memmove(dir->children.v + at, dir->children.v + at + 1,
		(--dir->children.n - at) * sizeof(struct node *));
}

static void want(struct mirror *m, struct node *dir, enum interest interest)
{
	if (dir->interest >= interest)
		return;
	dir->interest = interest;
	if (m->owner)
		m->owner->watch(m->owner->context, m, dir);
}

static struct node *stat_child(struct mirror *m, struct node *dir,
			       const char *name)
{
	char *parent = node_path(dir), *path = path_join(parent, name);
	struct node *child;
	struct stat st;
	int error;

	/* Watching / or /home for a home that is there would only wake us. */
	if (!path_below(m->home, path) || access(path, F_OK) < 0)
		want(m, dir, INTEREST_NAMES);
	error = file_lstat(path, &st) < 0 ? errno : 0;
	child = node_new(m, dir, name, error ? DT_UNKNOWN : IFTODT(st.st_mode));
	child->error = error;
	free(parent);
	free(path);
	return child;
}

/* Never NULL: what is not there is a NODE_MISSING. */
static struct node *lookup(struct mirror *m, struct node *dir, const char *name)
{
	size_t at;
	struct node *child = find(dir, name, &at);

	return child ? child : insert(dir, at, stat_child(m, dir, name));
}

static struct node *resolve(struct mirror *m, struct node *node,
			    const char *path, int *links);

static struct node *follow(struct mirror *m, struct node *link, int *links)
{
	if (++*links > LINKS_MAX) {
		errno = ELOOP;
		return NULL;
	}
	if (!link->link) {
		char *path = node_path(link);

		link->link = file_link(AT_FDCWD, path);
		free(path);
	}
	return link->link ? resolve(m, link->parent, link->link, links) : NULL;
}

static struct node *resolve(struct mirror *m, struct node *node,
			    const char *path, int *links)
{
	struct span rest = span_of(path), part;

	if (path[0] == '/')
		node = m->root;
	while (node && span_cut(&rest, '/', &part)) {
		char name[NAME_MAX + 1];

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
		node = lookup(m, node, name);
		if (node->type == NODE_MISSING) {
			errno = node->error;
			return NULL;
		}
		if (node->type == NODE_LINK)
			node = follow(m, node, links);
	}
	return node;
}

struct node *mirror_resolve(struct mirror *m, struct node *dir,
			    const char *path)
{
	int links = 0;

	return resolve(m, dir, path, &links);
}

static void add_listing(struct mirror *m, struct node *dir,
			const struct listing *list)
{
	EACH (entry, *list) {
		struct node *child;
		size_t at;

		if (find(dir, entry->name, &at))
			continue;
		child = node_new(m, dir, entry->name, entry->type);
		if (child->ignored && child->type != NODE_DIR)
			node_free(m, child);
		else
			insert(dir, at, child);
	}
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
	want(m, dir, INTEREST_CONTENT);
	path = node_path(dir);
	file_deps_note(path, DEPENDS_ON_CONTENT);
	fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0 || fstatat(fd, ".", &st, 0) < 0 ||
	    listing_read(&list, fd) < 0) {
		dir->error = errno;
	} else {
		dir->id[0] = st.st_dev;
		dir->id[1] = st.st_ino;
		add_listing(m, dir, &list);
	}
	dir->listed = true;
	listing_release(&list);
	file_close(fd);
	free(path);
	return !dir->error;
}

static bool is_heard(const struct node *dir)
{
	return dir->watch && !dir->polled && !dir->error;
}

/* Like resolve(), from memory alone. NULL if a step could change unheard. */
static const struct node *recall(const struct mirror *m,
				 const struct node *node, const char *path,
				 int *links)
{
	static const struct node missing = { .type = NODE_MISSING };
	const char *in_home = path[0] == '/' ? path_below(path, m->home) : NULL;
	const char *trusted = in_home && *in_home ? in_home : path;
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
		if (part.n > NAME_MAX || (part.p >= trusted && !is_heard(dir)))
			return NULL;
		memcpy(name, part.p, part.n);
		name[part.n] = '\0';
		if (str_in(name, ". .."))
			node = name[1] ? dir->parent : dir;
		else if (!(node = find(dir, name, &at)))
			return dir->listed && !is_passed_over(m, dir, name,
							      true)
				       ? &missing
				       : NULL;
		else if (node->type == NODE_LINK)
			node = node->link && ++*links <= LINKS_MAX
				       ? recall(m, dir, node->link, links)
				       : NULL;
	}
	return node;
}

bool mirror_hears(const struct mirror *m, const char *path, bool content)
{
	int links = 0;
	const struct node *node =
		path[0] == '/' ? recall(m, NULL, path, &links) : NULL;

	if (!node || !content || node->type == NODE_MISSING)
		return node;
	return node->type == NODE_DIR
		       ? node->listed && is_heard(node)
		       : node->parent->interest == INTEREST_CONTENT;
}

void mirror_follow(struct mirror *m, struct node *file)
{
	file->followed = true;
	want(m, file->parent, INTEREST_CONTENT);
}

static void touch(struct mirror *m, struct node *node)
{
	node->tick = ++m->tick;
	m->changed = true;
}

/* Something has happened to a file that is passed over. */
static void stir(struct mirror *m, struct node *dir)
{
	m->tick++; /* for mirror_hears() */
	m->stirred = true;
	m->changed |= dir->stirred != m->epoch;
	dir->stirred = m->epoch;
}

/* A file that is passed over has a node if some link leads to it. */
static bool is_quiet(const struct mirror *m, const struct node *node)
{
	return m->epoch && node->type == NODE_FILE && node->ignored &&
	       !node->followed;
}

struct node *mirror_replaced(struct mirror *m, struct node *dir,
			     const char *name)
{
	size_t at;
	struct node *child = find(dir, name, &at);
	bool known = child && !is_quiet(m, child);

	if (!child && !dir->listed)
		return NULL;
	if (child)
		drop(m, dir, at);
	child = stat_child(m, dir, name);
	if (child->type == NODE_MISSING ||
	    (!known && child->ignored && child->type != NODE_DIR)) {
		node_free(m, child);
		child = NULL;
	}
	if (known || child)
		touch(m, dir);
	else
		stir(m, dir);
	return child ? insert(dir, at, child) : NULL;
}

struct node *mirror_written(struct mirror *m, struct node *dir,
			    const char *name)
{
	struct node *child = node_child(dir, name);

	/* A directory has new permissions: what could be read has changed. */
	if (child && child->type == NODE_DIR)
		return mirror_replaced(m, dir, name);
	if (child && !is_quiet(m, child))
		touch(m, child);
	else if (child || (m->epoch && dir->listed))
		stir(m, dir);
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
	touch(m, dir);
}

void mirror_gone(struct mirror *m, struct node *dir)
{
	/* A parent that is not watched will not tell us of a successor. */
	while (dir->parent && !dir->parent->interest)
		dir = dir->parent;
	mirror_forget(m, dir);
}

/* A walk would pass over whichever folder has its old inode now. */
static bool is_superseded(const struct node *dir)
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
		    is_superseded(child))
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
