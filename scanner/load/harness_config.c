#include "scanner/load/harness_config.h"

#include "scanner/base/document.h"
#include "scanner/base/path.h"
#include "scanner/load/homes.h"
#include "scanner/load/obeyed.h"
#include "scanner/load/plugins.h"
#include "scanner/load/settings_layers.h"
#include "scanner/load/skill_roots.h"
#include "scanner/load/trust.h"
#include "scanner/load/workspaces.h"

void harness_config_depend(struct harness_config *h, const char *path)
{
	if (table_add(&h->input_set, span_of(path)))
		strings_add(&h->inputs, path);
}

static json_object *root_of(struct harness_config *h, const char *path,
			    struct document d)
{
	harness_config_depend(h, path);
	if (!d.root && d.line)
		PUSH(h->errors, xformat("%s:%zu: %s", path, d.line, d.problem));
	else if (!d.root)
		PUSH(h->errors, xformat("%s: %s", path, d.problem));
	return d.root;
}

json_object *harness_config_read(struct harness_config *h, const char *path)
{
	return root_of(h, path, documents_read(h->documents, path));
}

json_object *harness_config_read_json5(struct harness_config *h,
				       const char *path)
{
	return root_of(h, path, documents_read_json5(h->documents, path));
}

bool harness_config_lists_too_many(struct harness_config *h, const char *key,
				   size_t count)
{
	char *error;

	if (count < SETTING_PATHS_MAX)
		return false;
	error = xformat("%s: the setting '%s' lists more than %d paths",
			h->profile->name, key, SETTING_PATHS_MAX);
	strings_add_once(&h->errors, error);
	free(error);
	return true;
}

bool harness_config_omits_user(const struct harness_config *h,
			       const struct project *project)
{
	return project->scope == FOR_PROJECT && !h->agent;
}

bool harness_config_may_search(struct harness_config *h, const char *folder)
{
	char *real, *home;
	bool wide;

	/* Most do not exist, and resolving them is costly. */
	if (documents_lack(h->documents, folder))
		return true;
	real = path_real(folder);
	home = path_real(path_home() ? path_home() : "/");
	wide = path_below(home, real);
	if (wide)
		PUSH(h->errors,
		     xformat("%s: it holds the whole home directory, "
			     "and is too wide for a root",
			     folder));
	free(real);
	free(home);
	return !wide;
}

bool harness_config_may_expand(struct harness_config *h, const char *pattern)
{
	const char *star = strchr(pattern, '*');
	char *folder;
	bool may;

	if (!star || (!strchr(star, '/') && star[1] != '*'))
		return true;
	folder = xstrdup(pattern);
	while (path_up(folder) && strchr(folder, '*'))
		continue;
	may = harness_config_may_search(h, folder);
	free(folder);
	return may;
}

/* Plugins may share a folder, and one may use a folder in several ways. */
static bool is_new_root(struct harness_config *h,
			const struct harness_root *root)
{
	struct buf key = { 0 };
	bool added;

	buf_add(&key, POINTER_KEY(root->owner));
	buf_adds(&key, root->path);
	if (root->owner) {
		buf_addc(&key, '\0');
		buf_add(&key, KEY(root->layout.flat));
		buf_add(&key, POINTER_KEY(root->off));
		buf_adds(&key, root->only);
	}
	added = table_add(&h->root_set, buf_span(&key));
	buf_release(&key);
	return added;
}

void harness_config_add_root(struct harness_config *h, struct harness_root root)
{
	if (!is_new_root(h, &root))
		return;
	root.path = xstrdup(root.path);
	root.only = root.only ? xstrdup(root.only) : NULL;
	PUSH(h->roots, root);
}

void settings_file_release(struct settings_file *file)
{
	free(file->path);
	json_object_put(file->root);
}

static void drop_settings(struct harness_config *h)
{
	EACH (file, h->files)
		settings_file_release(file);
	h->files.n = 0;
}

static void find_places(struct harness_config *h, const struct project *project)
{
	skill_roots_find(h, project);
	plugins_find(h, project);
	obeyed_find(h, project);
}

static void read_home(struct harness_config *h, struct project project)
{
	drop_settings(h);
	project.top = settings_layers_top(h, &project);
	settings_layers_read(h, &project);
	trust_apply(h, &project);
	if (h->profile->loading.agents.implicit)
		workspaces_visit(h, &project, find_places);
	else
		find_places(h, &project);
}

void harness_config_init(struct harness_config *h,
			 const struct project *project, const struct profile *p)
{
	struct strings homes = { 0 };

	*h = (struct harness_config){ .profile = p,
				      .documents = project->documents };
	/* Its only projects are workspaces, and FOR_USER finds them all. */
	if (project->scope == FOR_PROJECT && p->loading.agents.implicit)
		return;
	homes_find(h, project, &homes);
	EACH (home, homes) {
		variable_assume(*home ? p->loading.homes.variable : NULL,
				*home);
		read_home(h, *project);
	}
	variable_assume(NULL, NULL);
	strings_release(&homes);
}

void harness_config_release(struct harness_config *h)
{
	drop_settings(h);
	EACH (root, h->roots) {
		free(root->path);
		free(root->only);
	}
	free(h->files.v);
	free(h->roots.v);
	plugins_release(h);
	strings_release(&h->instructions);
	EACH (file, h->ignored)
		free(file->path);
	free(h->ignored.v);
	strings_release(&h->errors);
	strings_release(&h->inputs);
	table_release(&h->input_set, NULL);
	table_release(&h->root_set, NULL);
	strings_release(&h->link_targets);
	free(h->distrust);
	free(h->agent);
	file_patterns_release(&h->patterns);
}
