#include "scanner/harness/hermes_home.h"

#include <limits.h>
#include <unistd.h>

#include "scanner/base/document.h"
#include "scanner/base/path.h"

/* Categories within categories, as far as anybody nests them. */
#define DEPTH_MAX 3

static char *home_of(const struct reading *r)
{
	char *home = xstrdup(r->transcript);

	path_up(home);
	return home;
}

static bool is_skill(const char *dir)
{
	char *path = path_join(dir, SKILL_FILE);
	bool found = access(path, F_OK) == 0;

	free(path);
	return found;
}

static char *search(const char *dir, const char *name, int depth)
{
	char *found = path_join(dir, name), *pattern;
	struct strings below = { 0 };

	if (is_skill(found))
		return found;
	str_set(&found, NULL);
	pattern = path_join(dir, "*");
	if (depth)
		path_glob(pattern, &below);
	for (size_t i = 0; i < below.n && !found; i++)
		if (!is_skill(below.v[i]))
			found = search(below.v[i], name, depth - 1);
	strings_release(&below);
	free(pattern);
	return found;
}

static void add_root(struct strings *roots, const char *dir, const char *path)
{
	char *root = path && *path ? path_expand(dir, path) : NULL;

	if (root)
		PUSH(*roots, root);
}

/* The first is where new skills go. */
static void find_roots(const struct reading *r, struct strings *roots)
{
	char *home = home_of(r), *file = path_join(home, "config.yaml");
	json_object *config = document_read(file).root;

	add_root(roots, home, json_str(config, "skills.create_dir"));
	add_root(roots, home, "skills");
	add_root(roots, home, json_str(config, "skills.external_dirs"));
	JSON_EACH (dir, json_get(config, "skills.external_dirs"))
		add_root(roots, home, json_str(dir.v, ""));
	add_root(roots, reading_cwd(r), ".hermes/skills");
	add_root(roots, reading_cwd(r), ".agents/skills");
	json_object_put(config);
	free(file);
	free(home);
}

static bool stays_below(const char *name)
{
	return name && *name && *name != '/' && !strstr(name, "..") &&
	       strlen(name) <= NAME_MAX;
}

char *hermes_skill_folder(const struct reading *r, const char *name,
			  const char *category)
{
	struct strings roots = { 0 };
	char *found = NULL;

	if (!stays_below(name))
		return NULL;
	find_roots(r, &roots);
	for (size_t i = 0; i < roots.n && !found; i++)
		found = search(roots.v[i], name, DEPTH_MAX);
	if (!found && roots.n)
		found = stays_below(category) ? xformat("%s/%s/%s", roots.v[0],
							category, name)
					      : path_join(roots.v[0], name);
	strings_release(&roots);
	return found;
}

/* A page could name any file, so only the last component is believed. */
char *hermes_cache_file(const struct reading *r, struct span text)
{
	const char *folder = span_has(text, "/cache/spillover/")
				     ? "/cache/spillover/"
				     : "/cache/web/";
	struct span name =
		span_skip(text, span_find(text, folder) + strlen(folder));
	char *home, *path;
	size_t n = 0;

	while (n < MIN(name.n, NAME_MAX) &&
	       (is_alnum(name.p[n]) || is_one_of(name.p[n], "._-")))
		n++;
	while (n && name.p[n - 1] == '.')
		n--;
	if (!n)
		return NULL;
	home = home_of(r);
	path = xformat("%s%s%.*s", home, folder, (int)n, name.p);
	free(home);
	return path;
}
