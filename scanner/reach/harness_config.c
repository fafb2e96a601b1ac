#include "scanner/reach/harness_config.h"

#include "scanner/base/document.h"
#include "scanner/base/path.h"
#include "scanner/harness/reader.h"

/* Returns a new reference, or else adds to h->errors and returns NULL. */
static json_object *read_document(struct harness_config *h, const char *path)
{
	struct document d = document_read(path);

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
	file = (struct settings_file){ xstrdup(path), read_document(h, path) };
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

/*
 * Adds the strings under a key in every settings file. With `as_paths`, each is
 * expanded from the folder of its file.
 */
static void setting_strings(const struct harness_config *h, const char *key,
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

/* Copies the strings. A root that is there already keeps its place. */
static void add_root(struct harness_config *h, struct harness_root root)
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
	bool trusted = !h->profile->loading.trusted || project->repository_only;

	setting_strings(h, h->profile->loading.trusted, true, &dirs);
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
			if (!added.project || project->repository_only ||
			    !is_user_root(l, *path))
				add_root(h, added);
		}
		strings_release(&paths);
	}
	setting_strings(h, l->more_roots, true, &paths);
	EACH (path, paths)
		add_root(h, (struct harness_root){ .path = *path,
						   .layout = l->layout });
	strings_release(&paths);
}

/* Returns whether `dir` has any of the files. An unreadable name counts. */
static bool add_instructions(struct harness_config *h, const char *dir,
			     const struct strings *names)
{
	size_t before = h->instructions.n;

	EACH (name, *names) {
		char *path = path_expand(dir, *name);

		if (path && !(h->profile->loading.instructions.first_only &&
			      h->instructions.n > before))
			path_glob_last(path, &h->instructions);
		free(path);
	}
	return h->instructions.n > before;
}

static void find_instructions(struct harness_config *h,
			      const struct project *project)
{
	const struct instructions *in = &h->profile->loading.instructions;
	struct strings named = { 0 };
	size_t first, end = project_searched(project, in->search, &first);

	if (!project->repository_only)
		add_instructions(h, NULL, &in->user);
	setting_strings(h, in->named_by, false, &named);
	for (; end > first; end--)
		if (!add_instructions(h, project->dirs.v[end - 1],
				      named.n ? &named : &in->project))
			add_instructions(h, project->dirs.v[end - 1],
					 &in->fallback);
	strings_release(&named);
}

static void add_plugin(struct harness_config *h, const char *folder,
		       char *plugin, char *market)
{
	struct harness_root root = { .path = path_join(folder, "skills"),
				     .layout = h->profile->loading.layout,
				     .plugin = plugin,
				     .market = market };

	add_root(h, root);
	free(root.path);
}

static void add_indexed_plugins(struct harness_config *h,
				const struct project *project, const char *file)
{
	json_object *index = read_document(h, file);
	struct plugin_installs all = { 0 };

	plugin_index_read(index, &all);
	EACH (install, all) {
		if (!install->project ||
		    path_below(project->dirs.v[0], install->project))
			add_plugin(h, install->folder, install->name,
				   install->market);
		free(install->name);
	}
	free(all.v);
	json_object_put(index);
}

/*
 * Adds the plugins that fit a profile's `plugins.folders`. {version} stands for
 * the newest folder, and any other {part} for every folder.
 */
static void add_plugin_folders(struct harness_config *h, const char *pattern,
			       char *plugin, char *market)
{
	struct span part = span_between(span_of(pattern), "/{", "}");
	struct strings paths = { 0 };
	size_t first = 0;
	char *any;
	int at;

	if (!part.n) {
		add_plugin(h, pattern, plugin, market);
		return;
	}
	at = (int)(part.p - pattern) - 1;
	any = xformat("%.*s*", at, pattern);
	path_glob_last(any, &paths);
	if (paths.n && span_is(part, "version"))
		first = paths.n - 1;
	for (size_t i = first; i < paths.n; i++) {
		char *name = paths.v[i] + at;
		char *next = xformat("%s%s", paths.v[i], part.p + part.n + 1);

		if (!strchr(name, '{'))
			add_plugin_folders(
				h, next,
				span_is(part, "plugin") ? name : plugin,
				span_is(part, "market") ? name : market);
		free(next);
	}
	strings_release(&paths);
	free(any);
}

void harness_config_init(struct harness_config *h,
			 const struct project *project, const struct profile *p)
{
	const struct loading *l = &p->loading;
	bool plugins = !project->repository_only;
	char *path;

	*h = (struct harness_config){ .profile = p };
	EACH (pattern, l->settings) {
		struct strings paths = { 0 };

		project_paths(project, *pattern, SEARCH_REPOSITORY, &paths);
		for (size_t i = paths.n; i > 0; i--)
			add_settings_file(h, paths.v[i - 1]);
		strings_release(&paths);
	}
	add_roots(h, project);
	if (plugins && l->plugins.index &&
	    (path = path_expand(NULL, l->plugins.index))) {
		add_indexed_plugins(h, project, path);
		free(path);
	}
	if (plugins && l->plugins.folders &&
	    (path = path_expand(NULL, l->plugins.folders))) {
		add_plugin_folders(h, path, NULL, NULL);
		free(path);
	}
	find_instructions(h, project);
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
}
