#include "scanner/reach/marketplace.h"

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
static char *declared_place(struct marketplace *m,
			    const struct project *project, json_object *market)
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

/* `place` is the marketplace's folder, or the file that has its list. */
static char *find_list(struct marketplace *m, struct harness_config *h,
		       const char *place)
{
	const struct strings *files =
		&h->profile->loading.plugins.markets.files;
	struct stat st;

	m->folder = xstrdup(place);
	if (file_stat(place, &st) == 0 && S_ISREG(st.st_mode)) {
		path_up(m->folder);
		EACH (file, *files)
			if (span_ends(span_of(place), *file))
				m->folder[MAX(strlen(place) - strlen(*file),
					      2) -
					  1] = '\0';
		return xstrdup(place);
	}
	EACH (file, *files) {
		char *path = path_join(place, *file);

		if (plugin_probe(h, path))
			return path;
		free(path);
	}
	return NULL;
}

/* A clone that lacks its list is fetched again, so that is no fault. */
static void read_list(struct marketplace *m, struct harness_config *h,
		      const char *place)
{
	char *path = find_list(m, h, place);
	struct document d = { .problem = "there is none" };

	if (path) {
		harness_config_depend(h, path);
		d = documents_read(h->documents, path);
	}
	m->list = d.root;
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
	const char *location = json_str(market, "installLocation");
	char *place = NULL;

	*m = (struct marketplace){ .name = xstrdup(name) };
	if (location)
		place = path_absolute(NULL, location);
	else if (market || (market = declaration(m, h, project)))
		place = declared_place(m, project, market);
	if (!place && !json_member(known, name) && json_first_field(known).key)
		str_set(&m->fault, "has not been added");
	m->local = place && is_local(market);
	if (place)
		read_list(m, h, place);
	free(place);
}

void marketplace_release(struct marketplace *m)
{
	free(m->name);
	free(m->folder);
	free(m->fault);
	json_object_put(m->list);
}

json_object *marketplace_entry(const struct marketplace *m, const char *plugin)
{
	JSON_EACH (entry, json_get(m->list, "plugins"))
		if (json_is(entry.v, "name", plugin))
			return entry.v;
	return NULL;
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
