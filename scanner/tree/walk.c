#include "scanner/tree/walk.h"

#include <errno.h>

#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/tree/snapshot.h"

/* Any large odd number would do. */
#define STATE_MIX UINT64_C(0x9e3779b97f4a7c15)

struct walk_place {
	struct node *dir;
	char *logical_path;
	size_t root;
};

struct walk_places {
	struct walk_place *v;
	size_t n, cap;
};

/*
 * The walk goes a level at a time, and takes real directories before links, so
 * a skill is found by its shortest logical path and by its own name if it has
 * one.
 */
struct walk_level {
	struct walk_places real, linked;
};

struct walk_state {
	const struct walk *w;
	const struct strings *roots;
	buried_fn *buried; /* or NULL */
	struct walk_level now, next;
	struct table seen;
	size_t *folders; /* how many were visited, for each root */
	struct link_map links;
	struct nodes skills;
};

/* The state of the walk through one skill. */
struct skill_walk {
	struct found_item skill;
	size_t root, entries;
};

static void report(const struct walk *w, const char *logical_path,
		   enum obstacle obstacle, int error)
{
	if (w->on_obstacle)
		w->on_obstacle(w->context, logical_path, obstacle, error);
}

/* A path that leads nowhere is no obstacle, since nothing can be there. */
static void cannot_read(const struct walk *w, const char *logical_path,
			int error)
{
	if (error != ENOENT && error != ENOTDIR && error != ELOOP)
		report(w, logical_path, OBSTACLE_UNREADABLE, error);
}

/* Looks up a folder that the walk will enter, and notes the links to it. */
static struct node *resolve_dir(struct walk_state *state, struct node *from,
				const char *path, const char *logical_path)
{
	struct nodes links = { 0 };
	struct node *node = mirror_trace(state->w->mirror, from, path, &links);

	if (!node)
		cannot_read(state->w, logical_path, errno);
	else if (node->type != NODE_DIR)
		node = NULL;
	else
		link_map_add(&state->links, node, &links);
	free(links.v);
	return node;
}

static struct node *skill_file(const struct walk *w, struct node *dir)
{
	struct node *file = NULL;

	if (!dir->listed || node_child(dir, SKILL_FILE))
		file = mirror_resolve(w->mirror, dir, SKILL_FILE);
	return file && file->type == NODE_FILE ? file : NULL;
}

/* Reports an ignored folder, but not the likes of .git and __pycache__. */
static void pass_ignored(struct walk_state *state, size_t root,
			 const char *parent, struct node *node)
{
	const struct walk *w = state->w;
	const struct strings *buried = NULL;
	char *logical_path;

	if (node->type != NODE_DIR || str_eq(node->name, ".git"))
		return;
	logical_path = path_join(parent, node->name);
	if (!is_one_of(node->name[0], "._") || strstr(node->name, "env"))
		report(w, logical_path, OBSTACLE_IGNORED, 0);
	if (state->buried)
		buried = state->buried(w->context, logical_path, node);
	for (size_t i = 0; buried && i < buried->n; i++) {
		char *below = path_join(logical_path, buried->v[i]);
		struct node *dir =
			resolve_dir(state, node, buried->v[i], below);

		if (dir && skill_file(w, dir))
			PUSH(state->now.linked,
			     (struct walk_place){ dir, xstrdup(below), root });
		free(below);
	}
	free(logical_path);
}

static void add_node(struct found_item *item, const struct node *node)
{
	item->tick = MAX(item->tick, node->tick);
	item->state = (item->state ^ node->tick) * STATE_MIX;
	if (node->writing)
		item->writing = MAX(item->writing, node->tick);
	item->polled |= node->polled;
}

void found_item_add_path(struct found_item *item, struct mirror *m,
			 const char *path)
{
	struct node *node = mirror_resolve(m, m->root, path);

	if (!node || !node->parent)
		return;
	if (node->type == NODE_DIR)
		mirror_list(m, node);
	else
		mirror_follow(m, node);
	add_node(item, node);
	item->polled |= node->parent->polled;
}

/* Folders come and go in a cache, and must not keep the skill from settling. */
static bool is_runtime_folder(const struct walk *w, struct node *node)
{
	return node->type == NODE_DIR &&
	       (node->parent->runtime ||
		strings_match(&w->mirror->ignore->runtime_folders,
			      node->name)) &&
	       !skill_file(w, node);
}

static void walk_skill_dir(struct walk_state *state, struct skill_walk *sw,
			   struct node *dir, const char *logical_path,
			   int depth)
{
	const struct walk *w = state->w;

	if (!dir->runtime)
		add_node(&sw->skill, dir);
	sw->skill.polled |= dir->polled;
	sw->skill.skipped_changed |=
		dir->skipped_epoch && dir->skipped_epoch == w->mirror->epoch;
	sw->entries += dir->children.n;
	/* Following a link may add to the children, so no pointer is kept. */
	for (size_t i = 0; i < dir->children.n; i++) {
		struct node *child = dir->children.v[i], *target = child;
		char *below;

		if (child->ignored)
			pass_ignored(state, sw->root, logical_path, child);
		if (child->ignored || child->type == NODE_MISSING)
			continue;
		mirror_set_runtime(child, is_runtime_folder(w, child));
		if (!child->runtime)
			add_node(&sw->skill, child);
		if ((child->type != NODE_DIR && child->type != NODE_LINK) ||
		    depth >= SNAPSHOT_DEPTH_MAX ||
		    sw->entries > 2 * SNAPSHOT_FILES_MAX)
			continue;
		if (child->type == NODE_LINK)
			target = mirror_resolve(w->mirror, dir, child->name);
		else if (!mirror_list(w->mirror, child))
			continue;
		if (!target || target->type != NODE_DIR)
			continue;
		below = path_join(logical_path, child->name);
		if (skill_file(w, target))
			PUSH(state->now.linked,
			     (struct walk_place){ target, xstrdup(below),
						  sw->root });
		else if (target == child && node_child(child, VENV_FILE))
			report(w, below, OBSTACLE_IGNORED, 0);
		else if (target == child)
			walk_skill_dir(state, sw, child, below, depth + 1);
		free(below);
	}
}

static void visit_skill(struct walk_state *state, const struct walk_place *at,
			struct node *file)
{
	struct skill_walk sw = { .root = at->root };
	struct nodes links = { 0 };

	PUSH(state->skills, at->dir);
	link_map_add_skill(&state->links, at->dir);
	/* A folder whose SKILL.md is a link may stand in for another skill. */
	mirror_trace(state->w->mirror, at->dir, SKILL_FILE, &links);
	link_map_add(&state->links, file, &links);
	free(links.v);

	sw.skill = (struct found_item){ .root = state->roots->v[at->root],
					.logical_path = at->logical_path,
					.dir = at->dir,
					.file = file };
	mirror_follow(state->w->mirror, file);
	add_node(&sw.skill, file);
	sw.skill.polled |= file->parent->polled;
	walk_skill_dir(state, &sw, at->dir, at->logical_path, 0);
	state->w->on_item(state->w->context, &sw.skill);
}

static void visit_folder(struct walk_state *state, const struct walk_place *at,
			 int depth)
{
	for (size_t i = 0; i < at->dir->children.n; i++) {
		struct node *child = at->dir->children.v[i];
		struct walk_place next = { child, NULL, at->root };

		if (child->ignored)
			pass_ignored(state, at->root, at->logical_path, child);
		if (child->ignored ||
		    (child->type != NODE_DIR && child->type != NODE_LINK))
			continue;
		next.logical_path = path_join(at->logical_path, child->name);
		if (child->type == NODE_LINK)
			next.dir = resolve_dir(state, at->dir, child->name,
					       next.logical_path);
		if (next.dir && depth >= state->w->depth) {
			report(state->w, next.logical_path, OBSTACLE_TOO_DEEP,
			       0);
			next.dir = NULL;
		}
		if (!next.dir)
			free(next.logical_path);
		else if (next.dir == child)
			PUSH(state->next.real, next);
		else
			PUSH(state->next.linked, next);
	}
}

static void visit(struct walk_state *state, const struct walk_place *at,
		  int depth)
{
	const struct walk *w = state->w;
	struct node *file;

	if (state->folders[at->root] > WALK_FOLDERS_MAX)
		return;
	if (!mirror_list(w->mirror, at->dir)) {
		cannot_read(w, at->logical_path, at->dir->error);
		return;
	}
	if (!table_add(&state->seen, KEY(at->dir->id)))
		return;
	file = skill_file(w, at->dir);
	if (file)
		visit_skill(state, at, file);
	else if (++state->folders[at->root] > WALK_FOLDERS_MAX)
		report(w, state->roots->v[at->root], OBSTACLE_TOO_MANY, 0);
	else if (node_child(at->dir, VENV_FILE))
		report(w, at->logical_path, OBSTACLE_IGNORED, 0);
	else
		visit_folder(state, at, depth);
}

/* Skills within skills join the list while it is being visited. */
static void visit_all(struct walk_state *state, struct walk_places *places,
		      int depth)
{
	for (size_t i = 0; i < places->n; i++) {
		struct walk_place at = places->v[i];

		visit(state, &at, depth);
		free(at.logical_path);
	}
	free(places->v);
}

static void add_root(struct walk_state *state, size_t root, const char *path)
{
	struct span pattern = span_of(path);
	size_t star = span_ends(pattern, "/*") ? pattern.n - 2 : pattern.n;
	char *head;
	struct node *dir;

	star = MIN(star, span_find(pattern, "/*/"));
	head = span_dup(span_take(pattern, star));
	dir = resolve_dir(state, state->w->mirror->root, head, head);
	if (dir && star == pattern.n) {
		char *real = node_path(dir);
		struct walk_places *places = str_eq(real, head)
						     ? &state->now.real
						     : &state->now.linked;

		PUSH(*places, (struct walk_place){ dir, head, root });
		free(real);
		return;
	}
	if (dir && !mirror_list(state->w->mirror, dir))
		cannot_read(state->w, head, dir->error);
	for (size_t i = 0; dir && i < dir->children.n; i++) {
		const struct node *child = dir->children.v[i];
		char *expanded =
			xformat("%s/%s%s", head, child->name, path + star + 2);

		if (child->type != NODE_MISSING && !str_eq(child->name, "*"))
			add_root(state, root, expanded);
		free(expanded);
	}
	free(head);
}

static void report_links(const struct walk_state *state, links_fn *on_links)
{
	EACH (dir, state->skills) {
		struct skill_links links;
		bool complete = link_map_get(&state->links, *dir, &links);

		on_links(state->w->context, *dir, &links, complete);
	}
}

void walk_roots(const struct walk *w, const struct strings *roots)
{
	walk_roots_and_links(w, roots, NULL, NULL);
}

void walk_roots_and_links(const struct walk *w, const struct strings *roots,
			  buried_fn *buried, links_fn *on_links)
{
	struct walk_state state = { .w = w, .roots = roots, .buried = buried };

	state.folders = xcalloc(roots->n, sizeof(*state.folders));
	link_map_init(&state.links, w->mirror);
	for (size_t i = 0; i < roots->n; i++)
		add_root(&state, i, roots->v[i]);
	for (int depth = 0; state.now.real.n || state.now.linked.n; depth++) {
		visit_all(&state, &state.now.real, depth);
		visit_all(&state, &state.now.linked, depth);
		state.now = state.next;
		state.next = (struct walk_level){ 0 };
	}
	if (on_links)
		report_links(&state, on_links);
	link_map_release(&state.links);
	free(state.skills.v);
	table_release(&state.seen, NULL);
	free(state.folders);
}
