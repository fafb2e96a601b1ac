#include "scanner/reach/plugins.h"

#include "scanner/base/path.h"
#include "scanner/harness/reader.h"

static void add_plugin(struct harness_config *h, const char *folder,
		       char *plugin, char *market)
{
	struct harness_root root = { .path = path_join(folder, "skills"),
				     .layout = h->profile->loading.layout,
				     .plugin = plugin,
				     .market = market };

	harness_config_add_root(h, root);
	free(root.path);
}

static void add_indexed_plugins(struct harness_config *h,
				const struct project *project, const char *file)
{
	json_object *index = harness_config_read(h, file);
	struct plugin_installs all = { 0 };

	plugin_index_read(index, &all);
	EACH (install, all) {
		if (!install->project || project->scope == FOR_USER ||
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
	path_up(any);
	harness_config_depend(h, any);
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

void plugins_find(struct harness_config *h, const struct project *project)
{
	const struct loading *l = &h->profile->loading;
	bool plugins =
		project->scope == FOR_SESSION || project->scope == FOR_USER;
	char *path;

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
}
