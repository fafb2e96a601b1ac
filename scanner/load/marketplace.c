#include "scanner/load/marketplace.h"

#include "scanner/base/file.h"
#include "scanner/base/path.h"

static bool is_local(json_object *market)
{
	return span_in(json_text(market, "source.source"), "directory file");
}

/* The last declaration in the settings, or NULL. */
static json_object *declaration(struct marketplace *m,
				const struct harness_config *h,
				const struct project *project)
{
	const char *key = h->profile->loading.plugins.markets.declared;
	json_object *untrusted = NULL;

	for (size_t i = h->files.n; key && i > 0; i--) {
		const struct settings_file *file = &h->files.v[i - 1];
		json_object *market =
			json_member(json_get(file->root, key), m->name);

		if (market && (!file->project || plugin_trusts(h, project)))
			return market;
		untrusted = untrusted ? untrusted : market;
	}
	if (untrusted)
		str_set(&m->fault,
			"is declared by a project that is not trusted");
	return untrusted;
}

/* A relative path counts from the top of the repository. */
static char *declared_location(struct marketplace *m,
			       const struct project *project,
			       json_object *market)
{
	const char *path = json_str(market, "source.path");
	size_t top = project->top < project->dirs.n ? project->top : 0;

	if (!path || !is_local(market))
		return NULL;
	if (is_one_of(path[0], "/~"))
		return path_absolute(NULL, path);
	if (project->scope == FOR_USER)
		return NULL;
	if (project->scope != FOR_REPOSITORY)
		str_set(&m->fault, "has a relative path, and counts only once "
				   "a session has added it");
	return path_resolve(project->dirs.v[top], path);
}

/* The folder from which one of `files` leads to the list, or else its own. */
static char *folder_of_list(const char *list, const struct strings *files)
{
	char *folder = xstrdup(list);
	size_t n;

	path_up(folder);
	n = strlen(folder);
	do
		if (strings_has(files, path_below(list, folder)))
			n = strlen(folder);
	while (path_up(folder));
	free(folder);
	return span_dup((struct span){ list, n });
}

/* `location` is the marketplace's folder, or the file that has its list. */
static char *find_list(struct marketplace *m, struct harness_config *h,
		       const char *location)
{
	const struct strings *files =
		&h->profile->loading.plugins.markets.files;
	struct stat st;

	if (file_stat(location, &st) < 0) {
		harness_config_depend(h, location);
	} else if (S_ISREG(st.st_mode)) {
		m->folder = folder_of_list(location, files);
		return xstrdup(location);
	}
	m->folder = xstrdup(location);
	EACH (file, *files) {
		char *path = path_join(location, *file);

		if (plugin_probe(h, path))
			return path;
		free(path);
	}
	return NULL;
}

/* A clone that lacks its list is fetched again, so that is no fault. */
static void read_list(struct marketplace *m, struct harness_config *h,
		      const char *location)
{
	char *path = find_list(m, h, location);
	struct document d = { .problem = "there is none" };

	if (path) {
		harness_config_depend(h, path);
		d = documents_read(h->documents, path);
	}
	m->list = d.root;
	JSON_EACH (entry, json_get(m->list, "plugins")) {
		struct span name = json_text(entry.v, "name");

		h->manifest_values++;
		if (name.n && !table_get(&m->entries, name))
			table_put(&m->entries, name, entry.v);
	}
	m->broken = m->local && path && !json_get(d.root, "plugins");
	if (!m->fault && d.lax && m->local)
		str_set(&m->fault, "has a list that is not strict JSON");
	if (!m->fault && !d.root && m->local)
		m->fault =
			xformat("has no list of plugins that can be read: %s",
				d.problem);
	EACH (key, h->profile->loading.plugins.markets.required)
		if (!m->fault && d.root && !json_get(d.root, *key))
			m->fault = xformat("has no '%s' in its list", *key);
	free(path);
}

void marketplace_init(struct marketplace *m, struct harness_config *h,
		      const struct project *project, json_object *known,
		      const char *name)
{
	json_object *market = json_member(known, name);
	const char *installed = json_str(market, "installLocation");
	char *location = NULL;

	*m = (struct marketplace){ .name = xstrdup(name) };
	if (installed)
		location = path_absolute(NULL, installed);
	else if (market || (market = declaration(m, h, project)))
		location = declared_location(m, project, market);
	if (!location && !json_member(known, name) &&
	    json_first_field(known).key)
		str_set(&m->fault, "has not been added");
	m->local = location && is_local(market);
	if (location)
		read_list(m, h, location);
	free(location);
}

void marketplace_release(struct marketplace *m)
{
	free(m->name);
	free(m->folder);
	free(m->fault);
	table_release(&m->entries, NULL);
	json_object_put(m->list);
}

json_object *marketplace_entry(const struct marketplace *m, const char *plugin)
{
	return table_get(&m->entries, span_of(plugin));
}

/* A source is "./PATH", or a name below the list's `pluginRoot`. */
char *marketplace_source(const struct marketplace *m, json_object *entry)
{
	const char *source = json_str(entry, "source");
	const char *root = json_str(m->list, "metadata.pluginRoot");
	char *below, *folder;

	if (!source)
		return NULL;
	if (span_starts(span_of(source), "./") || str_eq(source, "."))
		root = "";
	else if (!root || strchr(source, '/'))
		return NULL;
	below = path_join(root, source);
	folder = path_resolve(m->folder, below);
	free(below);
	if (path_below(folder, m->folder))
		return folder;
	free(folder);
	return NULL;
}
