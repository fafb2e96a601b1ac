#include "scanner/tree/walk.h"

#include <errno.h>

#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/tree/snapshot.h"

/* Any large odd number would do. */
#define STATE_MIX UINT64_C(0x9e3779b97f4a7c15)

struct walk_place {
	struct node *dir;
	char *route;
	size_t root;
};

struct walk_places {
	struct walk_place *v;
	size_t n, cap;
};

/*
 * The walk goes a level at a time, and takes real directories before links, so
 * a skill is found by its shortest route and by its own name if it has one.
 */
struct walk_level {
	struct walk_places real, linked;
};

struct walker {
	const struct walk *w;
	const struct strings *roots;
	struct walk_level now, next;
	struct table seen;
	size_t *folders; /* by root */
};

/* The part of a skill that is being looked through. */
struct inside {
	struct found found;
	size_t root, entries;
};

/* Something that has gone is no obstacle: we know what is there. */
static void cannot_read(const struct walk *w, const char *route, int error)
{
	if (error != ENOENT && error != ENOTDIR && error != ELOOP)
		w->blocked(w->context, route, OBSTACLE_UNREADABLE, error);
}

/* The likes of .git and __pycache__ are everywhere, and not worth a word. */
static void pass_over(const struct walk *w, const char *parent,
		      const struct node *node)
{
	char *route;

	if (node->type != NODE_DIR ||
	    (is_one_of(node->name[0], "._") && !strstr(node->name, "env")))
		return;
	route = path_join(parent, node->name);
	w->blocked(w->context, route, OBSTACLE_IGNORED, 0);
	free(route);
}

static struct node *resolve_dir(const struct walk *w, struct node *from,
				const char *path, const char *route)
{
	struct node *node = mirror_resolve(w->mirror, from, path);

	if (!node)
		cannot_read(w, route, errno);
	return node && node->type == NODE_DIR ? node : NULL;
}

static struct node *skill_file(const struct walk *w, struct node *dir)
{
	struct node *file = NULL;

	if (!dir->listed || node_child(dir, SKILL_FILE))
		file = mirror_resolve(w->mirror, dir, SKILL_FILE);
	return file && file->type == NODE_FILE ? file : NULL;
}

static void note(struct found *found, const struct node *node)
{
	found->tick = MAX(found->tick, node->tick);
	found->state = (found->state ^ node->tick) * STATE_MIX;
	if (node->writing)
		found->writing = MAX(found->writing, node->tick);
	found->polled |= node->polled;
}

void found_add(struct found *found, struct mirror *m, const char *path)
{
	struct node *node = mirror_resolve(m, m->root, path);

	if (!node || !node->parent)
		return;
	if (node->type == NODE_DIR)
		mirror_list(m, node);
	else
		mirror_follow(m, node);
	note(found, node);
	found->polled |= node->parent->polled;
}

static void look_inside(struct walker *k, struct inside *in, struct node *dir,
			const char *route, int depth);

/* Folders come and go in a cache, which must not hold up other changes. */
static bool is_runtime_folder(const struct walk *w, struct node *node)
{
	return node->type == NODE_DIR &&
	       (node->parent->runtime ||
		strings_match(&w->mirror->ignore->runtime_folders,
			      node->name)) &&
	       !skill_file(w, node);
}

static void look_at(struct walker *k, struct inside *in, struct node *child,
		    const char *route, int depth)
{
	struct node *dir = child;

	if (child->type == NODE_LINK) {
		dir = mirror_resolve(k->w->mirror, child->parent, child->name);
		if (!dir || dir->type != NODE_DIR)
			return;
	} else if (!mirror_list(k->w->mirror, dir)) {
		return;
	}
	if (skill_file(k->w, dir))
		PUSH(k->now.linked,
		     (struct walk_place){ dir, xstrdup(route), in->root });
	else if (dir == child && node_child(dir, VENV_FILE))
		k->w->blocked(k->w->context, route, OBSTACLE_IGNORED, 0);
	else if (dir == child)
		look_inside(k, in, dir, route, depth + 1);
}

static void look_inside(struct walker *k, struct inside *in, struct node *dir,
			const char *route, int depth)
{
	if (!dir->runtime)
		note(&in->found, dir);
	in->found.polled |= dir->polled;
	in->found.stirred |=
		dir->stirred && dir->stirred == k->w->mirror->epoch;
	in->entries += dir->children.n;
	/* Following a link may add to the children, so no pointer is kept. */
	for (size_t i = 0; i < dir->children.n; i++) {
		struct node *child = dir->children.v[i];
		char *below;

		if (child->ignored)
			pass_over(k->w, route, child);
		if (child->ignored || child->type == NODE_MISSING)
			continue;
		mirror_set_runtime(child, is_runtime_folder(k->w, child));
		if (!child->runtime)
			note(&in->found, child);
		if ((child->type != NODE_DIR && child->type != NODE_LINK) ||
		    depth >= SNAPSHOT_DEPTH_MAX ||
		    in->entries > 2 * SNAPSHOT_FILES_MAX)
			continue;
		below = path_join(route, child->name);
		look_at(k, in, child, below, depth);
		free(below);
	}
}

static void visit_skill(struct walker *k, const struct walk_place *at,
			struct node *file)
{
	struct inside in = { .root = at->root };

	in.found = (struct found){ .root = k->roots->v[at->root],
				   .route = at->route,
				   .dir = at->dir,
				   .file = file };
	mirror_follow(k->w->mirror, file);
	note(&in.found, file);
	in.found.polled |= file->parent->polled;
	look_inside(k, &in, at->dir, at->route, 0);
	k->w->found(k->w->context, &in.found);
}

static void visit_folder(struct walker *k, const struct walk_place *at,
			 int depth)
{
	for (size_t i = 0; i < at->dir->children.n; i++) {
		struct node *child = at->dir->children.v[i];
		struct walk_place next = { child, NULL, at->root };

		if (child->ignored)
			pass_over(k->w, at->route, child);
		if (child->ignored ||
		    (child->type != NODE_DIR && child->type != NODE_LINK))
			continue;
		next.route = path_join(at->route, child->name);
		if (child->type == NODE_LINK)
			next.dir = resolve_dir(k->w, at->dir, child->name,
					       next.route);
		if (next.dir && depth >= k->w->depth) {
			k->w->blocked(k->w->context, next.route,
				      OBSTACLE_TOO_DEEP, 0);
			next.dir = NULL;
		}
		if (!next.dir)
			free(next.route);
		else if (next.dir == child)
			PUSH(k->next.real, next);
		else
			PUSH(k->next.linked, next);
	}
}

static void visit(struct walker *k, const struct walk_place *at, int depth)
{
	const struct walk *w = k->w;
	struct node *file;

	if (k->folders[at->root] > WALK_FOLDERS_MAX)
		return;
	if (!mirror_list(w->mirror, at->dir)) {
		cannot_read(w, at->route, at->dir->error);
		return;
	}
	if (!table_add(&k->seen, KEY(at->dir->id)))
		return;
	file = skill_file(w, at->dir);
	if (file)
		visit_skill(k, at, file);
	else if (++k->folders[at->root] > WALK_FOLDERS_MAX)
		w->blocked(w->context, k->roots->v[at->root], OBSTACLE_TOO_MANY,
			   0);
	else if (node_child(at->dir, VENV_FILE))
		w->blocked(w->context, at->route, OBSTACLE_IGNORED, 0);
	else
		visit_folder(k, at, depth);
}

/* Skills within skills join the list while it is being visited. */
static void visit_all(struct walker *k, struct walk_places *places, int depth)
{
	for (size_t i = 0; i < places->n; i++) {
		struct walk_place at = places->v[i];

		visit(k, &at, depth);
		free(at.route);
	}
	free(places->v);
}

static void add_root(struct walker *k, size_t root, const char *path)
{
	struct span whole = span_of(path);
	size_t star = span_ends(whole, "/*") ? whole.n - 2 : whole.n;
	char *head;
	struct node *dir;

	star = MIN(star, span_find(whole, "/*/"));
	head = span_dup(span_take(whole, star));
	dir = resolve_dir(k->w, k->w->mirror->root, head, head);
	if (dir && star == whole.n) {
		char *real = node_path(dir);
		struct walk_places *places =
			str_eq(real, head) ? &k->now.real : &k->now.linked;

		PUSH(*places, (struct walk_place){ dir, head, root });
		free(real);
		return;
	}
	if (dir && !mirror_list(k->w->mirror, dir))
		cannot_read(k->w, head, dir->error);
	for (size_t i = 0; dir && i < dir->children.n; i++) {
		const struct node *child = dir->children.v[i];
		char *one =
			xformat("%s/%s%s", head, child->name, path + star + 2);

		if (child->type != NODE_MISSING && !str_eq(child->name, "*"))
			add_root(k, root, one);
		free(one);
	}
	free(head);
}

void walk_roots(const struct walk *w, const struct strings *roots)
{
	struct walker k = { .w = w, .roots = roots };

	k.folders = xcalloc(roots->n, sizeof(*k.folders));
	for (size_t i = 0; i < roots->n; i++)
		add_root(&k, i, roots->v[i]);
	for (int depth = 0; k.now.real.n || k.now.linked.n; depth++) {
		visit_all(&k, &k.now.real, depth);
		visit_all(&k, &k.now.linked, depth);
		k.now = k.next;
		k.next = (struct walk_level){ 0 };
	}
	table_release(&k.seen, NULL);
	free(k.folders);
}
