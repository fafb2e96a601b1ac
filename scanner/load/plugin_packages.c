#include "scanner/load/plugin_packages.h"

#include "scanner/base/path.h"

/* "npm:@SCOPE/NAME@VERSION" is @SCOPE/NAME. NULL for another source. */
static char *npm_name(struct span source)
{
	if (!span_starts(source, "npm:"))
		return NULL;
	source = span_trim(span_skip(source, strlen("npm:")));
	return span_dup(
		span_take(source, 1 + span_find(span_skip(source, 1), "@")));
}

/* HOST/PATH, without a user, a port, a ref or ".git". NULL for a folder. */
static char *git_name(struct span source)
{
	bool is_url = span_has(source, "://");
	struct span host;
	size_t end;

	if (!is_url && !span_starts(source, "git:"))
		return NULL;
	source = span_trim(
		span_skip(source, is_url ? span_find(source, "://") + 3
					 : strlen("git:")));
	if (span_find(source, "@") < span_find(source, "/"))
		source = span_skip(source, span_find(source, "@") + 1);
	host = span_word(source, ".-_");
	end = is_url ? span_find(source, "/") : host.n;
	source = span_skip(source, end + 1);
	source = span_take(source,
			   MIN(span_find(source, "@"), span_find(source, "#")));
	source.n -= span_ends(source, "/");
	source.n -= span_ends(source, ".git") ? strlen(".git") : 0;
	return xformat("%.*s/%.*s", (int)host.n, host.p, (int)source.n,
		       source.p);
}

/* What follows the '*' need not exist yet, and is then waited for. */
static void add_versions(struct harness_config *h, const char *pattern,
			 const char *star, struct strings *out)
{
	char *any = span_dup(
		(struct span){ pattern, (size_t)(star - pattern) + 1 });
	struct strings versions = { 0 };

	harness_config_depend(h, any);
	path_glob_last(any, &versions);
	EACH (version, versions)
		PUSH(*out, xformat("%s%s", *version, star + 1));
	strings_release(&versions);
	free(any);
}

/* Asking npm where its packages are would run a program, so each is tried. */
static void find_global(struct harness_config *h, const char *name,
			struct strings *out)
{
	struct strings dirs = { 0 };

	EACH (pattern, h->profile->loading.plugins.packages.global) {
		char *path = path_expand(NULL, *pattern);
		char *star = path ? strchr(path, '*') : NULL;

		if (star) {
			add_versions(h, path, star, &dirs);
		} else if (path) {
			strings_add(&dirs, path);
		}
		free(path);
	}
	EACH (dir, dirs) {
		char *folder = path_join(*dir, name);

		if (plugin_probe(h, folder))
			strings_add_once(out, folder);
		free(folder);
	}
	strings_release(&dirs);
}

/* Adds the folders that may hold the package, and returns its identity. */
static char *locate(struct harness_config *h, const struct settings_file *file,
		    const char *source, struct strings *folders)
{
	char *dir = xstrdup(file->path), *name;

	path_up(dir);
	if ((name = npm_name(span_of(source)))) {
		if (file->project)
			PUSH(*folders,
			     xformat("%s/npm/node_modules/%s", dir, name));
		else
			find_global(h, name, folders);
	} else if ((name = git_name(span_of(source)))) {
		PUSH(*folders, xformat("%s/git/%s", dir, name));
	} else {
		char *path = path_absolute(dir, source);

		name = path_resolve(dir, path ? path : source);
		strings_add(folders, name);
		free(path);
	}
	free(dir);
	return name;
}

/* A package is its source, or a map with a `source` and filters. */
static void add_package(struct harness_config *h,
			const struct settings_file *file, json_object *package,
			struct table *seen)
{
	const char *source = json_str(package, "");
	struct strings folders = { 0 };
	char *name;

	if (!source && !(source = json_str(package, "source")))
		return;
	name = locate(h, file, source, &folders);
	EACH (folder, folders) {
		struct plugin *p =
			plugin_new(h, *folder, path_base(name), NULL);

		p->project = file->project;
		if (json_get(package, "source"))
			p->filters = json_object_get(package);
		if (!table_add(seen, span_of(name)))
			plugin_turn_off(p, "another entry in the settings "
					   "replaces it");
		PUSH(h->plugins, p);
	}
	strings_release(&folders);
	free(name);
}

void plugin_packages_find(struct harness_config *h,
			  const struct project *project)
{
	const char *key = h->profile->loading.plugins.packages.key;
	struct table seen = { 0 };

	for (size_t i = h->files.n; key && i > 0; i--) {
		const struct settings_file *file = &h->files.v[i - 1];

		if (project->scope == FOR_PROJECT && !file->project)
			continue;
		JSON_EACH (package, json_get(file->root, key)) {
			if (plugin_limit_reached(h, package.i))
				break;
			add_package(h, file, package.v, &seen);
		}
	}
	table_release(&seen, NULL);
}
