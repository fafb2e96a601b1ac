#include "agent/elsewhere/item_paths.h"

#include <limits.h>

#include "agent/store/coverage.h"
#include "scanner/base/clock.h"
#include "scanner/load/load_places.h"

struct path_loader {
	struct item_paths *all;
	struct table seen;     /* patterns, as they were given */
	struct table resolved; /* of struct resolved, by the path as given */
	bool user;
};

struct resolved {
	char *real;
	bool missing;
};

static void resolved_free(void *value)
{
	free(((struct resolved *)value)->real);
	free(value);
}

/* As path_real(). A project has some eighty patterns in a few folders. */
static const struct resolved *resolve(struct path_loader *l, const char *path)
{
	struct resolved *r = table_get(&l->resolved, span_of(path));
	const char *name = path_base(path);
	char *parent;
	struct stat st;

	if (r)
		return r;
	r = xcalloc(1, sizeof(*r));
	parent = xstrdup(path);
	if (strlen(path) < PATH_MAX && *name && !str_in(name, ". ..") &&
	    path_up(parent)) {
		const struct resolved *above = resolve(l, parent);

		r->missing = above->missing || lstat(path, &st) < 0;
		if (r->missing || !S_ISLNK(st.st_mode))
			r->real = path_join(above->real, name);
	}
	if (!r->real)
		r->real = path_real_dangling(path);
	table_put(&l->resolved, span_of(path), r);
	free(parent);
	return r;
}

char *item_path_join(const char *a, const char *b)
{
	return xformat("%s%s%s", a, *a && *b ? "/" : "", b);
}

static void add_pattern(struct path_loader *l, enum item_kind kind,
			const char *pattern)
{
	struct span text = span_of(pattern);
	size_t cut = span_find(text, "*");
	struct item_path p = { .kind = kind };
	char *start;

	if (!table_add(&l->seen, text))
		return;
	if (cut < text.n)
		cut = span_find_last(span_take(text, cut), "/");
	start = span_dup(span_take(text, MAX(cut, 1)));
	p.start = xstrdup(resolve(l, start)->real);
	p.rest = span_dup(span_skip(text, cut + 1));
	PUSH(*l->all, p);
	if (l->user)
		strings_add(&l->all->places, p.start);
	/* What is a link here may be a file or a folder on another branch. */
	if (!str_eq(start, p.start))
		PUSH(*l->all,
		     (struct item_path){ xstrdup(start), xstrdup(p.rest), kind,
					 NULL });
	free(start);
}

static void add_roots(struct path_loader *l, const struct strings *roots)
{
	EACH (root, *roots) {
		char *pattern = path_join(*root, ANY_SKILL);

		add_pattern(l, KIND_SKILL, pattern);
		free(pattern);
	}
}

static void add_places(struct path_loader *l, const struct load_places *places)
{
	add_roots(l, &places->roots);
	EACH (pattern, places->files)
		add_pattern(l, pattern->kind, pattern->path);
}

static int by_start(const void *a, const void *b)
{
	return strcmp(((const struct item_path *)a)->start,
		      ((const struct item_path *)b)->start);
}

int item_paths_load(struct item_paths *all, const struct settings *settings,
		    struct store *s)
{
	struct path_loader l = { .all = all, .user = true };
	struct documents documents = { 0 };
	struct load_places user = { 0 };
	struct strings projects = { 0 };
	struct profiles profiles;
	int rc = profiles_load(&profiles, settings->rules_dir);

	*all = (struct item_paths){ 0 };
	if (rc < 0)
		goto out;
	load_places_find(&user, &profiles, NULL, &documents);
	add_places(&l, &user);
	add_roots(&l, &settings->roots);
	l.user = false;
	projects_get(s, NEVER, &projects);
	EACH (dir, projects) {
		struct load_places places = { .above = &user };

		PUSH(all->projects, xstrdup(resolve(&l, *dir)->real));
		load_places_find(&places, &profiles, *dir, &documents);
		add_places(&l, &places);
		load_places_release(&places);
	}
	versions_latest(s, &all->latest);
	EACH (v, all->latest)
		PUSH(*all,
		     (struct item_path){
			     xstrdup(v->path),
			     xstrdup(v->kind == KIND_SKILL ? ANY_SKILL : ""),
			     v->kind, v });
	SORT(*all, by_start);
out:
	strings_release(&projects);
	load_places_release(&user);
	documents_release(&documents);
	profiles_release(&profiles);
	table_release(&l.seen, NULL);
	table_release(&l.resolved, resolved_free);
	return rc;
}

void item_paths_release(struct item_paths *all)
{
	EACH (p, *all) {
		free(p->start);
		free(p->rest);
	}
	free(all->v);
	versions_release(&all->latest);
	strings_release(&all->projects);
	strings_release(&all->places);
}

void item_scope_add_pattern(struct item_scope *scope, enum item_kind kind,
			    const char *at, const char *pattern)
{
	char *path = item_path_join(at, pattern);

	if (*path && table_add(&scope->listed, span_of(path)))
		file_patterns_add(&scope->patterns, kind, path);
	free(path);
}

/* `below` is what follows the scope's folder in p->start. */
static void add_inner(struct item_scope *scope, const struct item_path *p,
		      const char *below, const char *at)
{
	char *path = item_path_join(at, below);
	struct scope_items *items = table_get(&scope->recorded, span_of(path));

	item_scope_add_pattern(scope, p->kind, path, p->rest);
	if (p->recorded && !items) {
		items = xcalloc(1, sizeof(*items));
		table_put(&scope->recorded, span_of(path), items);
	}
	if (p->recorded)
		PUSH(items->list, p->recorded);
	free(path);
}

/* `way` leads from p->start to the scope's folder. */
static void add_outer(struct item_scope *scope, const struct item_path *p,
		      struct span way, const char *at)
{
	struct file_patterns patterns = { 0 };
	struct span name;

	file_patterns_add(&patterns, p->kind, p->rest);
	while (patterns.n && span_cut(&way, '/', &name)) {
		struct file_patterns below = { 0 };

		EACH (pattern, patterns)
			pattern_descend(pattern, name, &below);
		file_patterns_release(&patterns);
		patterns = below;
	}
	EACH (pattern, patterns)
		if (*pattern->path)
			item_scope_add_pattern(scope, p->kind, at,
					       pattern->path);
	file_patterns_release(&patterns);
}

/* The index of the first whose start is not less than `path`. */
static size_t seek(const struct item_paths *all, const char *path)
{
	size_t low = 0, high = all->n;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(all->v[middle].start, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void item_scope_add(struct item_scope *scope, const struct item_paths *all,
		    const char *dir, const char *at)
{
	char *outer = xstrdup(dir);

	for (size_t i = seek(all, dir);
	     i < all->n && span_starts(span_of(all->v[i].start), dir); i++) {
		const char *below = path_below(all->v[i].start, dir);

		if (below)
			add_inner(scope, &all->v[i], below, at);
	}
	while (path_up(outer))
		for (size_t i = seek(all, outer);
		     i < all->n && str_eq(all->v[i].start, outer); i++)
			add_outer(scope, &all->v[i],
				  span_of(path_below(dir, outer)), at);
	free(outer);
}

static void scope_items_free(void *value)
{
	free(((struct scope_items *)value)->list.v);
	free(value);
}

void item_scope_release(struct item_scope *scope)
{
	file_patterns_release(&scope->patterns);
	table_release(&scope->listed, NULL);
	table_release(&scope->recorded, scope_items_free);
}
