#include "scanner/reach/loaders.h"

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/reach/load_status.h"
#include "scanner/tree/file_walk.h"

struct loader_search {
	struct loaders *out;
	const struct profile *profile; /* being looked at, or NULL */
	struct inventory inventory;
	struct walk walk;
};

struct loaded_item *loaders_add(struct loaders *l, const char *path,
				enum item_kind kind)
{
	struct loaded_item *item = table_get(&l->by_path, span_of(path));

	if (!item) {
		item = xcalloc(1, sizeof(*item));
		item->path = xstrdup(path);
		item->kind = kind;
		table_put(&l->by_path, span_of(path), item);
		PUSH(l->items, item);
	}
	return item;
}

/* Frees `path`. */
static void add_found(struct loader_search *s, char *path, enum item_kind kind,
		      bool imported)
{
	struct loaded_item *item = loaders_add(s->out, path, kind);
	bool listed = !s->profile;

	item->imported = imported && (item->imported || !item->by.n);
	EACH (p, item->by)
		listed |= *p == s->profile;
	if (!listed)
		PUSH(item->by, s->profile);
	free(path);
}

static void add_unread(struct loaders *l, struct span path, const char *cause)
{
	EACH (place, l->unread)
		if (span_is(path, place->path))
			return;
	PUSH(l->unread,
	     (struct unread_place){ span_dup(path), xstrdup(cause) });
}

/* Each error is a path, perhaps with a line, and then ": " and the cause. */
static void add_errors(struct loaders *l, const struct strings *errors)
{
	EACH (error, *errors) {
		const char *end = strstr(*error, ": ");
		size_t n = end ? (size_t)(end - *error) : strlen(*error);

		add_unread(l, (struct span){ *error, n },
			   end ? end + 2 : "it cannot be read");
	}
}

static void add_skill(struct loader_search *s, const struct load_status *skill)
{
	char *dir;

	if (skill->item->shape != SHAPE_SKILL) {
		add_found(s, path_real(skill->path), KIND_COMMAND, false);
		return;
	}
	dir = xstrdup(skill->path);
	path_up(dir);
	add_found(s, path_real(dir), KIND_SKILL, false);
	free(dir);
}

static void search_root(struct loader_search *s, const struct harness_config *h,
			const struct harness_root *root)
{
	const struct root_listing *listing =
		inventory_list(&s->inventory, root->path);
	int64_t depth = root->layout.max_depth;
	struct load_status skill;

	EACH (item, listing->items) {
		if (!load_status_init(&skill, h, root, listing, item, 0))
			continue;
		if (skill.state <= LOAD_SHADOWED && item->file)
			add_skill(s, &skill);
		load_status_release(&skill);
	}
	add_errors(s->out, &listing->errors);
	if ((listing->cut && listing->cut <= depth) ||
	    (listing->too_deep && depth >= INVENTORY_DEPTH_MAX))
		add_unread(s->out, span_of(root->path),
			   "it has too many folders to search");
}

static void on_item(void *context, const struct found_item *found)
{
	bool skill = found->kind == KIND_SKILL;

	add_found(context, node_path(skill ? found->dir : found->file),
		  found->kind, !skill && !found->root);
}

/* The depth and the ignored folders are the user's own choice. */
static void on_obstacle(void *context, const char *path, enum obstacle obstacle,
			int error)
{
	struct loader_search *s = context;

	if (obstacle == OBSTACLE_UNREADABLE)
		add_unread(s->out, span_of(path), strerror(error));
	else if (obstacle == OBSTACLE_TOO_MANY)
		add_unread(s->out, span_of(path),
			   "it has too many files to search");
	else if (obstacle == OBSTACLE_IMPORTS)
		add_unread(s->out, span_of(path),
			   "it has too many imports to follow");
}

static void search_harness(struct loader_search *s,
			   const struct project *project)
{
	struct import_cache imports = { 0 };
	struct harness_config h;

	harness_config_init(&h, project, s->profile);
	EACH (root, h.roots)
		if (root->layout.flat == FLAT_COMMAND)
			inventory_list_commands(&s->inventory, root->path);
	EACH (root, h.roots)
		search_root(s, &h, root);
	walk_files(&s->walk, &h.patterns, &imports, NULL);
	add_errors(s->out, &h.errors);
	import_cache_release(&imports);
	harness_config_release(&h);
}

/* `dir` is NULL for what is the same in every project. */
static void search_project(struct loader_search *s,
			   const struct profiles *profiles, const char *dir,
			   struct documents *documents)
{
	struct project project;

	project_init(&project, dir ? dir : "/", dir ? FOR_PROJECT : FOR_USER,
		     documents);
	EACH (profile, *profiles) {
		s->profile = profile;
		search_harness(s, &project);
	}
	s->profile = NULL;
	project_release(&project);
}

void loaders_find(struct loaders *out, const struct profiles *profiles,
		  const struct ignore *ignore, const struct strings *projects,
		  const struct strings *roots, int depth)
{
	struct documents documents = { 0 };
	struct mirror mirror;
	struct loader_search s = {
		.out = out, .walk = { &mirror, depth, on_item, on_obstacle, &s }
	};

	mirror_init(&mirror, ignore, NULL);
	search_project(&s, profiles, NULL, &documents);
	EACH (dir, *projects)
		search_project(&s, profiles, *dir, &documents);
	walk_roots(&s.walk, roots);
	mirror_release(&mirror);
	inventory_release(&s.inventory);
	documents_release(&documents);
}

void loaders_release(struct loaders *l)
{
	EACH (item, l->items) {
		free((*item)->path);
		free((*item)->by.v);
		free(*item);
	}
	EACH (place, l->unread) {
		free(place->path);
		free(place->cause);
	}
	free(l->items.v);
	free(l->unread.v);
	table_release(&l->by_path, NULL);
}

void loaded_item_harnesses(const struct loaded_item *item, struct strings *out)
{
	size_t before = out->n;
	struct stat st;

	EACH (p, item->by)
		if (!(*p)->home || file_stat((*p)->home, &st) == 0)
			strings_add(out, (*p)->name);
	if (out->n == before)
		EACH (p, item->by)
			strings_add(out, (*p)->name);
}
