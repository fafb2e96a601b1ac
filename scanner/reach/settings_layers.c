#include "scanner/reach/settings_layers.h"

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

void settings_layers_read(struct harness_config *h,
			  const struct project *project)
{
	EACH (pattern, h->profile->loading.settings) {
		struct strings paths = { 0 };

		project_paths(project, *pattern, SEARCH_REPOSITORY, &paths);
		for (size_t i = paths.n; i > 0; i--)
			add_settings_file(h, paths.v[i - 1]);
		strings_release(&paths);
	}
}
