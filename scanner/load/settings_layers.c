#include "scanner/load/settings_layers.h"

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/load/settings_include.h"

static bool has_wrong_choice(const struct settings_rules *rules,
			     json_object *root)
{
	EACH (choice, rules->choices)
		JSON_FIELDS (it, json_get(root, choice->key))
			if (!json_object_is_type(it.val, json_type_array) &&
			    !strings_has(&choice->values,
					 json_object_to_json_string(it.val)))
				return true;
	return false;
}

/* Why a strict harness takes nothing from the file, or NULL. */
static const char *void_reason(const struct harness_config *h, const char *path,
			       json_object *root)
{
	struct document d = documents_read(h->documents, path);

	json_object_put(d.root);
	if (d.lax)
		return "it has a comment, or is otherwise not strict JSON";
	return has_wrong_choice(&h->profile->loading.settings, root)
		       ? "a setting has a value that is not allowed"
		       : NULL;
}

/* In the home directory, the user's file is the project's too. */
static void add_file(struct harness_config *h,
		     const struct settings_layer *layer, const char *path)
{
	struct settings_file file = { .group = layer->group,
				      .project = is_project_path(layer->path) };
	const char *reason;

	EACH (known, h->files)
		if (str_eq(known->path, path))
			return;
	if (layer->include)
		file.root = settings_include_read(h, path, layer->include);
	else
		file.root = harness_config_read(h, path);
	reason = layer->strict ? void_reason(h, path, file.root) : NULL;
	if (reason) {
		if (json_object_is_type(file.root, json_type_object) &&
		    json_object_object_length(file.root))
			PUSH(h->ignored,
			     (struct ignored_file){ xstrdup(path), reason });
		json_object_put(file.root);
		return;
	}
	file.path = xstrdup(path);
	PUSH(h->files, file);
}

/* The level that the user's last word gives a folder, or NULL. */
static const char *trust_level(const struct harness_config *h, const char *key,
			       const char *dir)
{
	const char *level = NULL;

	EACH (file, h->files) {
		json_object *entry;

		if (!file->project && dir &&
		    json_object_object_get_ex(json_get(file->root, key), dir,
					      &entry))
			level = json_str(entry, "trust_level");
	}
	return level;
}

/* A folder with no level of its own has its project's. */
static bool is_trusted(const struct harness_config *h, const char *key,
		       const struct project *project, const char *path)
{
	const char *level;
	size_t i = 0;

	if (!key || project->scope != FOR_SESSION)
		return true;
	while (i + 1 < project->dirs.n && !path_below(path, project->dirs.v[i]))
		i++;
	level = trust_level(h, key, project->dirs.v[i]);
	if (!level && project->top < project->dirs.n)
		level = trust_level(h, key, project->dirs.v[project->top]);
	return str_eq(level ? level : trust_level(h, key, project->main),
		      "trusted");
}

static void add_matches(struct harness_config *h,
			const struct settings_layer *layer, char *pattern)
{
	struct strings paths = { 0 };

	path_glob_last(pattern, &paths);
	path_up(pattern);
	harness_config_depend(h, pattern);
	EACH (path, paths)
		add_file(h, layer, *path);
	strings_release(&paths);
}

void settings_layers_read(struct harness_config *h,
			  const struct project *project)
{
	EACH (layer, h->profile->loading.settings.layers) {
		struct strings paths = { 0 };

		project_paths(project, layer->path, layer->search, &paths);
		for (size_t i = paths.n; i > 0; i--)
			if (strchr(path_base(layer->path), '*'))
				add_matches(h, layer, paths.v[i - 1]);
			else if (is_trusted(h, layer->trust, project,
					    paths.v[i - 1]))
				add_file(h, layer, paths.v[i - 1]);
		strings_release(&paths);
	}
}

/* Returns a new reference, or NULL. A project cannot name its own markers. */
static json_object *find_markers(const struct harness_config *h)
{
	const struct settings_rules *rules = &h->profile->loading.settings;
	json_object *markers = NULL;

	EACH (layer, rules->layers) {
		char *path = is_project_path(layer->path)
				     ? NULL
				     : path_expand(NULL, layer->path);
		json_object *root =
			path ? documents_read(h->documents, path).root : NULL;
		json_object *list = json_get(root, rules->markers);

		if (json_object_is_type(list, json_type_array)) {
			json_object_put(markers);
			markers = json_object_get(list);
		}
		json_object_put(root);
		free(path);
	}
	return markers;
}

static bool is_marked(struct harness_config *h, const char *dir,
		      json_object *markers)
{
	const char *key = h->profile->loading.settings.markers;
	bool found = false;

	JSON_EACH (marker, markers) {
		const char *name = json_str(marker.v, "");
		struct stat st;
		char *path;

		if (harness_config_lists_too_many(h, key, marker.i))
			break;
		path = name ? path_join(dir, name) : NULL;
		if (path && file_stat(path, &st) == 0)
			found = true;
		else if (path)
			harness_config_depend(h, path);
		free(path);
	}
	return found;
}

size_t settings_layers_top(struct harness_config *h,
			   const struct project *project)
{
	json_object *markers;
	size_t top = 0;

	if (!h->profile->loading.settings.markers ||
	    project->scope == FOR_USER || project->scope == FOR_REPOSITORY ||
	    !(markers = find_markers(h)))
		return project->top;
	while (top < project->dirs.n &&
	       !is_marked(h, project->dirs.v[top], markers))
		top++;
	json_object_put(markers);
	return top;
}
