#include "scanner/reach/obeyed.h"

#include "scanner/base/path.h"

/* Returns whether `dir` has any of the files. An unreadable name counts. */
static bool add_instructions(struct harness_config *h, const char *dir,
			     const struct strings *names)
{
	size_t before = h->instructions.n;

	EACH (name, *names) {
		char *path = path_expand(dir, *name);

		if (path &&
		    !(h->profile->loading.files.instructions.first_only &&
		      h->instructions.n > before))
			path_glob_last(path, &h->instructions);
		free(path);
	}
	return h->instructions.n > before;
}

void obeyed_find(struct harness_config *h, const struct project *project)
{
	const struct instructions *in = &h->profile->loading.files.instructions;
	struct strings named = { 0 };
	size_t first, end = project_searched(project, in->search, &first);

	if (project->scope != FOR_REPOSITORY)
		add_instructions(h, NULL, &in->user);
	harness_config_strings(h, in->named_by, false, &named);
	for (; end > first; end--)
		if (!add_instructions(h, project->dirs.v[end - 1],
				      named.n ? &named : &in->project))
			add_instructions(h, project->dirs.v[end - 1],
					 &in->fallback);
	strings_release(&named);
}
