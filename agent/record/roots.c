#include "agent/record/roots.h"

#include <errno.h>
#include <unistd.h>

#include "agent/record/site.h"
#include "agent/store/coverage.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"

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
	table_release(&r->sites_by_dir, NULL);
	table_release(&r->unwalked, NULL);
	*r = (struct roots){ 0 };
}

/*
 * Surveys the user's site, if it is stale. Returns whether all projects need a
 * survey too, since their sites omit the user's inputs.
 */
static bool refresh_user(struct roots *r, struct mirror *m,
			 struct documents *documents, bool *differs,
			 bool *surveyed)
{
	struct site *user = r->sites.v[0];
	uint64_t before = user->shared;
	bool moved = false;

	if ((*surveyed = site_is_stale(user, m)))
		moved = site_survey(user, NULL, r->profiles, documents);
	if (*surveyed || (!before && m->owner))
		user->shared = site_shared_stamp(user, m);
	*differs |= moved;
	return moved || (*surveyed && (!before || before != user->shared));
}

bool roots_refresh(struct roots *r, struct mirror *m)
{
	bool differs = false, again = true;

	/* A file may change between being read and being watched. */
	for (int round = 0; again && round < 3; round++) {
		struct documents documents = { 0 };
		bool all = refresh_user(r, m, &documents, &differs, &again);

		for (size_t i = 1; i < r->sites.n; i++)
			if (site_is_stale(r->sites.v[i], m) || all) {
				differs |= site_survey(r->sites.v[i],
						       r->sites.v[0],
						       r->profiles, &documents);
				again = true;
			}
		documents_release(&documents);
	}
	if (differs) {
		list_all(r);
		roots_keep(r->store, &r->paths);
	}
	return !again;
}

static bool add_project(struct roots *r, const char *dir, bool unwalked)
{
	struct documents documents = { 0 };
	struct stat st;

	if (stat(dir, &st) < 0 || !S_ISDIR(st.st_mode))
		return false;
	project_put(r->store, dir);
	if (!table_get(&r->sites_by_dir, span_of(dir)))
		list_site(r, add_site(r, dir, unwalked, &documents));
	documents_release(&documents);
	return true;
}

bool roots_add_project(struct roots *r, const char *dir)
{
	return add_project(r, dir, true);
}

bool roots_add_new_project(struct roots *r, const char *dir)
{
	return add_project(r, dir, false);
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
