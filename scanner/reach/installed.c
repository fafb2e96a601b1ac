#include "scanner/reach/installed.h"

#include "scanner/base/path.h"
#include "scanner/load/plugin_parts.h"

/* The folder of which the file may be the manifest, or NULL. */
static char *manifest_folder(const struct profile *p, const char *file)
{
	struct span path = span_of(file);

	EACH (form, p->loading.plugins.manifests)
		EACH (name, form->files)
			if (span_ends(path, *name) && path.n > strlen(*name) &&
			    path.p[path.n - strlen(*name) - 1] == '/')
				return span_dup(span_take(
					path, path.n - strlen(*name) - 1));
	return NULL;
}

static void add_subagents(struct harness_config *h, size_t first_pattern,
			  const struct strings *files)
{
	for (size_t i = first_pattern; i < h->patterns.n; i++)
		EACH (file, *files)
			if (h->patterns.v[i].kind == KIND_SUBAGENT &&
			    pattern_fits(h->patterns.v[i].path, *file))
				strings_add(&h->instructions, *file);
}

static void add_plugin(struct harness_config *h, const char *folder,
		       const struct strings *files, struct table *plugins)
{
	size_t first_pattern = h->patterns.n;
	struct plugin *p = plugin_new(h, folder, NULL, NULL);

	if (!p->form) {
		plugin_free(p);
		return;
	}
	PUSH(h->plugins, p);
	table_put(plugins, span_of(folder), p);
	plugin_parts_add(h, p);
	add_subagents(h, first_pattern, files);
}

/* A skill that is in no plugin is installed by copying its folder. */
static void install(struct harness_config *h, const struct strings *files,
		    const struct strings *skills)
{
	char only[] = SKILL_FILE;
	struct harness_root alone = { .layout = h->profile->loading.layout,
				      .only = only };
	struct table plugins = { 0 };

	EACH (p, h->plugins)
		table_put(&plugins, span_of((*p)->folder), *p);
	EACH (file, *files) {
		char *folder = manifest_folder(h->profile, *file);

		if (folder && !table_get(&plugins, span_of(folder)) &&
		    !plugin_limit_reached(h, 0))
			add_plugin(h, folder, files, &plugins);
		free(folder);
	}
	alone.layout.min_depth = alone.layout.max_depth = 0;
	EACH (skill, *skills) {
		alone.path = *skill;
		if (!table_get_nearest(&plugins, *skill))
			harness_config_add_root(h, alone);
	}
	table_release(&plugins, NULL);
}

bool installed_add(struct reach *r, const struct strings *files,
		   const struct strings *skills)
{
	bool added = false;

	for (size_t i = 0; i < r->options.profiles->n; i++) {
		struct harness_config *h = &r->configs[i];
		size_t first = h->roots.n;

		install(h, files, skills);
		added |= h->roots.n > first;
		for (; first < h->roots.n; first++)
			if (h->roots.v[first].layout.flat == FLAT_COMMAND)
				inventory_list_commands(&r->inventory,
							h->roots.v[first].path);
			else
				inventory_list(&r->inventory,
					       h->roots.v[first].path);
	}
	return added;
}
