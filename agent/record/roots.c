#include "agent/record/roots.h"

#include <errno.h>
#include <unistd.h>

#include "agent/store/coverage.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"

void roots_add(struct roots *r, const char *path)
{
	if (!table_add(&r->known, span_of(path)))
		return;
	strings_add(&r->paths, path);
	if (!root_known(r->store, path))
		table_add(&r->unwalked, span_of(path));
	r->changed = true;
}

static void add_project(struct roots *r, const char *dir)
{
	EACH (pattern, r->patterns) {
		char *path = path_join(dir, *pattern);

		roots_add(r, path);
		free(path);
	}
}

void roots_load(struct roots *r, struct store *s,
		const struct settings *settings,
		const struct profiles *profiles)
{
	struct strings projects = { 0 };

	*r = (struct roots){ .store = s };
	EACH (profile, *profiles) {
		EACH (path, profile->roots)
			roots_add(r, *path);
		EACH (pattern, profile->project_roots)
			strings_add_once(&r->patterns, *pattern);
	}
	EACH (path, settings->roots)
		roots_add(r, *path);
	if (access(settings->hosted_root, F_OK) == 0)
		roots_add(r, settings->hosted_root);
	projects_get(s, NEVER, &projects);
	EACH (dir, projects)
		add_project(r, *dir);
	roots_keep(s, &r->paths);
	strings_release(&projects);
}

void roots_release(struct roots *r)
{
	strings_release(&r->paths);
	strings_release(&r->patterns);
	table_release(&r->known, NULL);
	table_release(&r->unwalked, NULL);
	table_release(&r->visited, NULL);
}

static bool learn_project(struct roots *r, const char *dir)
{
	struct stat st;

	if (stat(dir, &st) < 0 || !S_ISDIR(st.st_mode))
		return false;
	project_put(r->store, dir);
	add_project(r, dir);
	return true;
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
	}
	free(at);
}

void roots_learn_file(struct roots *r, const char *path)
{
	if (roots_hold(r, path))
		return;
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
