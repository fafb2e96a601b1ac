#include "scanner/reach/skill_roots.h"

#include "scanner/reach/trust.h"

/* A search upwards reaches the home directory, whose roots are no project's. */
static bool is_user_root(const struct loading *l, const char *path)
{
	EACH (root, l->roots)
		if (str_eq(root->path, path))
			return true;
	return false;
}

void skill_roots_find(struct harness_config *h, const struct project *project)
{
	const struct loading *l = &h->profile->loading;
	struct strings paths = { 0 };
	bool trusted = project_is_trusted(h, project);

	EACH (root, l->roots) {
		struct harness_root added = { .layout = root->layout,
					      .project = root->path[0] != '/' };

		added.untrusted = added.project && !trusted;
		project_paths(project, root->path, root->layout.search, &paths);
		EACH (path, paths) {
			added.path = *path;
			if (!added.project ||
			    project->scope == FOR_REPOSITORY ||
			    !is_user_root(l, *path))
				harness_config_add_root(h, added);
		}
		strings_release(&paths);
	}
	harness_config_strings(h, l->more_roots, true, &paths);
	EACH (path, paths)
		harness_config_add_root(
			h, (struct harness_root){ .path = *path,
						  .layout = l->layout });
	strings_release(&paths);
}
