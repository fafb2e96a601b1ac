#include "scanner/load/plugins.h"

#include "scanner/base/path.h"
#include "scanner/load/plugin_enablement.h"
#include "scanner/load/plugin_folders.h"
#include "scanner/load/plugin_index.h"
#include "scanner/load/plugin_packages.h"
#include "scanner/load/plugin_parts.h"

static bool is_in_scope(const struct plugin *p, const struct project *project)
{
	return project->scope != FOR_REPOSITORY ||
	       path_below(p->folder, project->dirs.v[project->top]);
}

/* This runs for each home and each workspace, and adds to those before. */
void plugins_find(struct harness_config *h, const struct project *project)
{
	size_t first = h->plugins.n;

	plugin_index_find(h, project);
	plugin_packages_find(h, project);
	plugin_folders_find(h, project);
	for (size_t i = first; i < h->plugins.n; i++)
		plugin_parts_check(h, h->plugins.v[i]);
	/* The watcher records a plugin whether or not it is on. */
	if (project->scope == FOR_SESSION || project->scope == FOR_REPOSITORY)
		plugin_enablement_apply(h, project);
	for (size_t i = first; i < h->plugins.n; i++)
		if (is_in_scope(h->plugins.v[i], project))
			plugin_parts_add(h, h->plugins.v[i]);
}

void plugins_release(struct harness_config *h)
{
	EACH (p, h->plugins)
		plugin_free(*p);
	free(h->plugins.v);
}

static void add_named(const struct profiles *profiles,
		      const struct project *project, struct span name,
		      struct strings *folders)
{
	EACH (profile, *profiles) {
		struct harness_config h;

		harness_config_init(&h, project, profile);
		EACH (p, h.plugins)
			if (span_is(name, (*p)->name) ||
			    span_is(name, (*p)->prefix))
				PUSH(*folders, path_real((*p)->folder));
		harness_config_release(&h);
	}
}

void plugins_named(const struct profiles *profiles, const char *cwd,
		   struct span name, struct strings *folders)
{
	struct documents documents = { 0 };
	struct project project;

	project_init(&project, "/", FOR_USER, &documents);
	add_named(profiles, &project, name, folders);
	project_release(&project);
	if (cwd) {
		project_init(&project, cwd, FOR_PROJECT, &documents);
		add_named(profiles, &project, name, folders);
		project_release(&project);
	}
	documents_release(&documents);
}
