#include "agent/record/roots.h"

#include <errno.h>
#include <unistd.h>

#include "agent/record/site.h"
#include "agent/store/coverage.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/tree/git_index.h"

/* The most subfolders of one repository that its index adds as projects. */
#define NESTED_MAX 500

static void list_root(struct roots *r, const char *path)
{
	if (!table_add(&r->known, span_of(path)))
		return;
	strings_add(&r->paths, path);
	if (!root_known(r->store, path))
		table_add(&r->unwalked, span_of(path));
	r->changed = true;
}

/* Does the walk of another root reach this one, as it does a cached plugin? */
static bool is_covered(const struct roots *r, const char *path)
{
	bool covered = false;

	for (size_t i = 0; i < r->paths.n && !covered; i++) {
		char *outer = path_match_start(r->paths.v[i], path);
		struct span rest = span_of(outer ? path_below(path, outer)
						 : ""),
			    part;
		int64_t depth = 0;

		covered = outer;
		while (covered && span_cut(&rest, '/', &part)) {
			char *name = span_dup(part);

			covered = !ignore_folder(r->ignore, name) &&
				  !str_eq(name, "..") && ++depth < r->depth - 1;
			free(name);
		}
		free(outer);
	}
	return covered;
}

static void list_site(struct roots *r, const struct site *site)
{
	EACH (path, site->places.roots)
		if (site->dir || !is_covered(r, *path))
			list_root(r, *path);
	EACH (path, site->places.loaded)
		table_add(&r->loaded, span_of(*path));
	EACH (pattern, site->places.files) {
		char *key = xformat("%d%s", pattern->kind, pattern->path);

		if (table_add(&r->known, span_of(key))) {
			file_patterns_add(&r->files, pattern->kind,
					  pattern->path);
			if (site->unwalked)
				table_add(&r->unwalked, span_of(pattern->path));
			r->changed = true;
		}
		free(key);
	}
	EACH (error, site->places.errors)
		strings_add_once(&r->unread, *error);
}

static void release_lists(struct roots *r)
{
	strings_release(&r->paths);
	file_patterns_release(&r->files);
	strings_release(&r->unread);
	table_release(&r->known, NULL);
	table_release(&r->loaded, NULL);
}

static void list_all(struct roots *r)
{
	release_lists(r);
	list_site(r, r->sites.v[0]);
	EACH (path, r->given)
		list_root(r, *path);
	for (size_t i = 1; i < r->sites.n; i++)
		list_site(r, r->sites.v[i]);
}

/* Settings that cannot be read may have named a root that we had last time. */
static void recall_lost(struct roots *r)
{
	struct strings stored = { 0 };

	if (r->unread.n)
		roots_get(r->store, &stored);
	EACH (path, stored) {
		struct site *site = table_get_nearest(&r->sites_by_dir, *path);

		if (!site || !site->places.errors.n)
			site = r->sites.v[0];
		if (site->places.errors.n &&
		    !table_get(&r->known, span_of(*path))) {
			strings_add(&site->places.roots, *path);
			list_root(r, *path);
		}
	}
	strings_release(&stored);
}

void roots_add(struct roots *r, const char *path)
{
	strings_add_once(&r->given, path);
	list_root(r, path);
}

/* `dir` is NULL for the user's site, which comes first. */
static struct site *add_site(struct roots *r, const char *dir, bool unwalked,
			     struct documents *documents)
{
	struct site *site = site_new(dir);

	site->unwalked = unwalked || !store_get(r->store, META_FILES_WALKED);
	site_survey(site, dir ? r->sites.v[0] : NULL, r->profiles, documents);
	PUSH(r->sites, site);
	if (dir)
		table_put(&r->sites_by_dir, span_of(dir), site);
	return site;
}

static void add_relative(struct strings *list, const char *pattern)
{
	if (pattern && !is_one_of(pattern[0], "$~/"))
		strings_add_once(list, pattern);
}

/* Lists the signs by which a path shows that it lies in a project. */
static void add_signs(struct roots *r, const struct profile *p)
{
	const struct file_rules *files = &p->loading.files;

	/* Its relative paths are in workspaces, which its settings name. */
	if (p->loading.agents.implicit)
		return;
	EACH (pattern, p->project_roots)
		add_relative(&r->patterns, *pattern);
	EACH (pattern, files->instructions.project)
		add_relative(&r->file_patterns, *pattern);
	EACH (rule, files->others)
		if (!rule->setting)
			add_relative(&r->file_patterns, rule->path);
}

void roots_load(struct roots *r, struct store *s,
		const struct settings *settings,
		const struct profiles *profiles, const struct ignore *ignore)
{
	struct documents documents = { 0 };
	struct strings projects = { 0 };

	*r = (struct roots){ .profiles = profiles,
			     .ignore = ignore,
			     .depth = settings->depth,
			     .store = s };
	EACH (profile, *profiles)
		add_signs(r, profile);
	EACH (path, settings->roots)
		strings_add(&r->given, *path);
	if (access(settings->hosted_root, F_OK) == 0)
		strings_add(&r->given, settings->hosted_root);
	add_site(r, NULL, false, &documents);
	projects_get(s, NEVER, &projects);
	EACH (dir, projects)
		add_site(r, *dir, false, &documents);
	list_all(r);
	recall_lost(r);
	roots_keep(s, &r->paths);
	strings_release(&projects);
	documents_release(&documents);
}

void roots_release(struct roots *r)
{
	release_lists(r);
	EACH (site, r->sites)
		site_free(*site);
	free(r->sites.v);
	strings_release(&r->given);
	strings_release(&r->patterns);
	strings_release(&r->file_patterns);
	table_release(&r->sites_by_dir, NULL);
	table_release(&r->unwalked, NULL);
	table_release(&r->visited, NULL);
	*r = (struct roots){ 0 };
}

void roots_refresh(struct roots *r, struct mirror *m)
{
	bool differs = false, again = true;

	/* A file may change between being read and being watched. */
	for (int round = 0; again && round < 3; round++) {
		struct documents documents = { 0 };
		const struct site *user = NULL;
		bool all = false;

		again = false;
		EACH (it, r->sites) {
			struct site *site = *it;

			if (site_is_stale(site, m) || all) {
				differs |= site_survey(site, user, r->profiles,
						       &documents);
				/* A project's site omits the user's inputs. */
				all |= !user;
				again = true;
			}
			user = r->sites.v[0];
		}
		documents_release(&documents);
	}
	if (differs) {
		list_all(r);
		roots_keep(r->store, &r->paths);
	}
}

static bool learn_project(struct roots *r, const char *dir)
{
	struct documents documents = { 0 };
	struct stat st;

	if (stat(dir, &st) < 0 || !S_ISDIR(st.st_mode))
		return false;
	project_put(r->store, dir);
	if (!table_get(&r->sites_by_dir, span_of(dir)))
		list_site(r, add_site(r, dir, true, &documents));
	documents_release(&documents);
	return true;
}

/* The project for which the path is an obeyed file, the outermost; or NULL. */
static char *project_of_file(const struct roots *r, const char *path)
{
	for (const char *at = path; (at = strchr(at + 1, '/'));)
		EACH (pattern, r->file_patterns)
			if (pattern_fits(*pattern, at + 1))
				return span_dup((struct span){
					path, (size_t)(at - path) });
	return NULL;
}

/*
 * Shortens `dir` to its parent. Returns false at the top of a repository, or if
 * the parent is the home directory, above it, or shared as /tmp is.
 */
static bool up_within_project(char *dir)
{
	char *git = path_join(dir, ".git");
	struct stat st;
	bool top = lstat(git, &st) == 0;

	free(git);
	return !top && path_up(dir) &&
	       !path_below(path_home() ? path_home() : "/", dir) &&
	       !(stat(dir, &st) == 0 && (st.st_mode & S_ISVTX));
}

struct nested_search {
	const struct roots *roots;
	const char *top;
	struct strings dirs;
};

static void add_nested(void *context, struct span tracked)
{
	struct nested_search *s = context;
	char *path, *dir;

	if (!span_ends(tracked, ".md") || !span_has(tracked, "/") ||
	    span_has(tracked, "../"))
		return;
	path = xformat("%s/%.*s", s->top, (int)tracked.n, tracked.p);
	dir = project_of_file(s->roots, path);
	if (dir && path_below(dir, s->top))
		strings_add(&s->dirs, dir);
	free(dir);
	free(path);
}

/*
 * A harness reads a subfolder's instructions when it first works there. Git's
 * index names those, so the tree need not be walked or watched.
 */
static void learn_nested(struct roots *r, const char *top)
{
	struct nested_search s = { r, top, { 0 } };
	char *key = path_join(top, ".git"), *real = path_real(top);
	struct git_index index = { 0 };
	size_t learned = 0;

	if (access(key, F_OK) == 0 && !roots_hold(r, top) &&
	    table_add(&r->visited, span_of(key)))
		git_index_read(&index, real);
	table_each_key(&index.tracked, add_nested, &s);
	strings_sort(&s.dirs);
	for (size_t i = 0; i < s.dirs.n && learned < NESTED_MAX; i++)
		if (!i || !str_eq(s.dirs.v[i], s.dirs.v[i - 1]))
			learned += learn_project(r, s.dirs.v[i]);
	git_index_release(&index);
	strings_release(&s.dirs);
	free(real);
	free(key);
}

void roots_learn_dir(struct roots *r, const char *dir)
{
	char *at;

	if (!dir || dir[0] != '/' || table_get(&r->visited, span_of(dir)))
		return;
	at = path_absolute(NULL, dir);
	if (learn_project(r, at)) {
		table_add(&r->visited, span_of(dir));
		while (up_within_project(at))
			learn_project(r, at);
		learn_nested(r, at);
	}
	free(at);
}

void roots_learn_again(struct roots *r)
{
	table_release(&r->visited, NULL);
}

void roots_learn_file(struct roots *r, const char *path)
{
	char *project;

	if (roots_hold(r, path))
		return;
	if ((project = project_of_file(r, path)) && !roots_hold_file(r, path))
		learn_project(r, project);
	free(project);
	EACH (pattern, r->patterns) {
		char *part = xformat("/%s/", *pattern);
		size_t at = span_find(span_of(path), part);
		char *dir = span_dup(span_take(span_of(path), at));

		if (at && path[at])
			learn_project(r, dir);
		free(dir);
		free(part);
	}
}

void roots_walked(struct roots *r)
{
	for (size_t i = 0; i < r->paths.n && r->unwalked.n; i++)
		if (table_get(&r->unwalked, span_of(r->paths.v[i])))
			root_add(r->store, r->paths.v[i]);
	if (r->unwalked.n)
		store_set(r->store, META_FILES_WALKED, 1);
	EACH (site, r->sites)
		(*site)->unwalked = false;
	table_release(&r->unwalked, NULL);
	r->changed = false;
}

void *table_get_nearest(const struct table *t, const char *path)
{
	char *dir = xstrdup(path);
	void *value;

	while (!(value = table_get(t, span_of(dir))) && path_up(dir))
		continue;
	free(dir);
	return value;
}

struct stat stat_nearest(const char *path,
			 int (*fn)(const char *, struct stat *))
{
	char *at = xstrdup(path);
	struct stat st = { 0 };

	while (fn(at, &st) < 0 && path_up(at))
		continue;
	free(at);
	return st;
}

bool roots_hold(const struct roots *r, const char *path)
{
	return table_get_nearest(&r->known, path);
}

bool roots_hold_file(const struct roots *r, const char *path)
{
	char *dir = xstrdup(path);
	bool holds = site_holds_file(r->sites.v[0], path);

	while (!holds && path_up(dir)) {
		const struct site *site =
			table_get(&r->sites_by_dir, span_of(dir));

		holds = site && site_holds_file(site, path);
	}
	free(dir);
	return holds;
}

bool roots_resemble(const struct roots *r, const char *path)
{
	struct span rest = span_of(path), folder;

	while (span_cut(&rest, '/', &folder) && rest.n)
		EACH (pattern, r->patterns)
			if (span_is(folder, path_base(*pattern)))
				return true;
	return false;
}

bool roots_hold_real(const struct roots *r, const char *real)
{
	bool below = false;

	for (size_t i = 0; i < r->paths.n && !below; i++) {
		char *root = path_real(r->paths.v[i]);

		below = path_below(real, root);
		free(root);
	}
	return below;
}

void roots_expire(struct store *s, int64_t time)
{
	struct strings old = { 0 };
	struct stat st;

	projects_get(s, time, &old);
	EACH (dir, old)
		if (stat(*dir, &st) < 0 && errno == ENOENT)
			project_remove(s, *dir);
	strings_release(&old);
}
