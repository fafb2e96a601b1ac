#include "scanner/reach/plugins.h"

#include "scanner/base/path.h"

static void add_plugin(struct harness_config *h, const char *folder,
		       char *plugin, char *market)
{
	struct site_root root = { .path = path_join(folder, "skills"),
				  .layout = h->profile->loading.layout,
				  .plugin = plugin,
				  .market = market };

	setting_add_root(h, root);
	free(root.path);
}

/* `id` is NAME@MARKET. An install may be for one project alone. */
static void add_install(struct harness_config *h, const struct project *s,
			const char *id, json_object *install)
{
	const char *folder = json_str(install, "installPath");
	const char *project = json_str(install, "projectPath");
	char *name, *market;

	if (!folder || folder[0] != '/' ||
	    (project && !path_below(s->dirs.v[0], project)))
		return;
	name = xstrdup(id);
	market = name + strcspn(name, "@");
	if (*market)
		*market++ = '\0';
	add_plugin(h, folder, name, market);
	free(name);
}

/* The file is {"plugins": {ID: INSTALL}}, or has a list of installs there. */
static void add_indexed(struct harness_config *h, const struct project *s,
			const char *file)
{
	json_object *index = setting_read(h, file);
	json_object *plugins = json_get(index, "plugins");

	if (json_object_is_type(plugins, json_type_object)) {
		json_object_object_foreach (plugins, id, installs) {
			add_install(h, s, id, installs);
			JSON_EACH (install, installs)
				add_install(h, s, id, install.v);
		}
	}
	json_object_put(index);
}

/* In the pattern, {version} is the newest folder and any other {part} each. */
static void add_folders(struct harness_config *h, const char *pattern,
			char *plugin, char *market)
{
	struct span part = span_between(span_of(pattern), "/{", "}");
	struct strings found = { 0 };
	size_t first = 0;
	char *any;
	int at;

	if (!part.n) {
		add_plugin(h, pattern, plugin, market);
		return;
	}
	at = (int)(part.p - pattern) - 1;
	any = xformat("%.*s*", at, pattern);
	path_glob(any, &found);
	if (found.n && span_is(part, "version"))
		first = found.n - 1;
	for (size_t i = first; i < found.n; i++) {
		char *name = found.v[i] + at;
		char *next = xformat("%s%s", found.v[i], part.p + part.n + 1);

		if (!strchr(name, '{'))
			add_folders(h, next,
				    span_is(part, "plugin") ? name : plugin,
				    span_is(part, "market") ? name : market);
		free(next);
	}
	strings_release(&found);
	free(any);
}

void plugins_add(struct harness_config *h, const struct project *s)
{
	const char *index = h->profile->loading.plugins.index;
	const char *folders = h->profile->loading.plugins.folders;
	char *path;

	if (index && (path = path_expand(NULL, index))) {
		add_indexed(h, s, path);
		free(path);
	}
	if (folders && (path = path_expand(NULL, folders))) {
		add_folders(h, path, NULL, NULL);
		free(path);
	}
}
