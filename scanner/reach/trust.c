#include "scanner/reach/trust.h"

#include "scanner/base/path.h"

bool project_is_trusted(const struct harness_config *h,
			const struct project *project)
{
	struct strings dirs = { 0 };
	bool trusted = !h->profile->loading.trusted ||
		       project->scope == FOR_REPOSITORY;

	harness_config_strings(h, h->profile->loading.trusted, true, &dirs);
	EACH (dir, dirs) {
		char *real = path_real(*dir);

		trusted |= project->top < project->dirs.n &&
			   str_eq(real, project->dirs.v[project->top]);
		free(real);
	}
	strings_release(&dirs);
	return trusted;
}
