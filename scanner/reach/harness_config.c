#include "scanner/reach/harness_config.h"

#include "scanner/base/document.h"
#include "scanner/base/path.h"
#include "scanner/reach/obeyed.h"
#include "scanner/reach/plugins.h"

void harness_config_depend(struct harness_config *h, const char *path)
{
	strings_add_once(&h->inputs, path);
}

json_object *harness_config_read(struct harness_config *h, const char *path)
{
	struct document d = documents_read(h->documents, path);

	harness_config_depend(h, path);
	if (!d.root && d.line)
		PUSH(h->errors, xformat("%s:%zu: %s", path, d.line, d.problem));
	else if (!d.root)
		PUSH(h->errors, xformat("%s: %s", path, d.problem));
	return d.root;
}

/* In the home directory, the user's file is the project's too. */
static void add_settings_file(struct harness_config *h, const char *path)
{
	struct settings_file file;

	EACH (known, h->files)
		if (str_eq(known->path, path))
			return;
	file = (struct settings_file){ xstrdup(path),
				       harness_config_read(h, path) };
	PUSH(h->files, file);
}

/* An entry that starts with one of "!-+" is a filter, and names nothing. */
static void add_setting_string(const struct settings_file *file,
			       json_object *value, bool as_path,
			       struct strings *out)
{
	const char *text = json_str(value, "");
	char *dir, *item;

	if (!text || !*text || is_one_of(*text, "!-+"))
		return;
	dir = xstrdup(file->path);
	path_up(dir);
	item = as_path ? path_expand(dir, text) : xstrdup(text);
	if (item)
		PUSH(*out, item);
	free(dir);
}

void harness_config_strings(const struct harness_config *h, const char *key,
			    bool as_paths, struct strings *out)
{
	if (!key)
		return;
	EACH (file, h->files) {
		json_object *value = json_get(file->root, key);

		add_setting_string(file, value, as_paths, out);
		JSON_EACH (item, value)
			add_setting_string(file, item.v, as_paths, out);
	}
}

void harness_config_add_root(struct harness_config *h, struct harness_root root)
{
	EACH (known, h->roots)
		if (str_eq(known->path, root.path))
			return;
	root.path = xstrdup(root.path);
	root.plugin = root.plugin ? xstrdup(root.plugin) : NULL;
	root.market = root.market ? xstrdup(root.market) : NULL;
	PUSH(h->roots, root);
}

static bool is_trusted(const struct harness_config *h,
		       const struct project *project)
{
	struct strings dirs = { 0 };
	bool trusted = !h->profile->loading.trusted ||
		       project->scope == FOR_REPOSITORY;

	harness_config_strings(h, h->profile->loading.trusted, true, &dirs);
	EACH (dir, dirs) {
		char *real = path_real(*dir);

		trusted |= project->top < project->dirs.n &&
			   str_eq(real, project->dirs.v[project->top]);
		free(real);
	}
	strings_release(&dirs);
	return trusted;
}

/* A search upwards reaches the home directory, whose roots are no project's. */
static bool is_user_root(const struct loading *l, const char *path)
{
	EACH (root, l->roots)
		if (str_eq(root->path, path))
			return true;
	return false;
}

static void add_roots(struct harness_config *h, const struct project *project)
{
	const struct loading *l = &h->profile->loading;
	struct strings paths = { 0 };
	bool trusted = is_trusted(h, project);

	EACH (root, l->roots) {
		struct harness_root added = { .layout = root->layout,
					      .project = root->path[0] != '/' };

		added.untrusted = added.project && !trusted;
		project_paths(project, root->path, root->layout.search, &paths);
		EACH (path, paths) {
			added.path = *path;
			if (!added.project ||
			    project->scope == FOR_REPOSITORY ||
			    !is_user_root(l, *path))
				harness_config_add_root(h, added);
		}
		strings_release(&paths);
	}
	harness_config_strings(h, l->more_roots, true, &paths);
	EACH (path, paths)
		harness_config_add_root(
			h, (struct harness_root){ .path = *path,
						  .layout = l->layout });
	strings_release(&paths);
}

void harness_config_init(struct harness_config *h,
			 const struct project *project, const struct profile *p)
{
	const struct loading *l = &p->loading;

	*h = (struct harness_config){ .profile = p,
				      .documents = project->documents };
	EACH (pattern, l->settings) {
		struct strings paths = { 0 };

		project_paths(project, *pattern, SEARCH_REPOSITORY, &paths);
		for (size_t i = paths.n; i > 0; i--)
			add_settings_file(h, paths.v[i - 1]);
		strings_release(&paths);
	}
	add_roots(h, project);
	plugins_find(h, project);
	obeyed_find(h, project);
}

void harness_config_release(struct harness_config *h)
{
	EACH (file, h->files) {
		free(file->path);
		json_object_put(file->root);
	}
	EACH (root, h->roots) {
		free(root->path);
		free(root->plugin);
		free(root->market);
	}
	free(h->files.v);
	free(h->roots.v);
	strings_release(&h->instructions);
	strings_release(&h->errors);
	strings_release(&h->inputs);
	file_patterns_release(&h->patterns);
}
