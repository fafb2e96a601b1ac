#include "scanner/reach/project.h"

#include "scanner/base/file.h"
#include "scanner/base/path.h"

void project_init(struct project *project, const char *cwd,
		  enum project_scope scope, struct documents *documents)
{
	char *dir = xstrdup(cwd);
	struct stat st;

	*project = (struct project){ .top = SIZE_MAX,
				     .scope = scope,
				     .documents = documents };
	do {
		char *git = path_join(dir, ".git");

		if (project->top == SIZE_MAX && file_lstat(git, &st) == 0)
			project->top = project->dirs.n;
		strings_add(&project->dirs, dir);
		free(git);
	} while (path_up(dir));
	if (scope == FOR_REPOSITORY && project->top == SIZE_MAX)
		project->top = 0;
	project->top = MIN(project->top, project->dirs.n);
	free(dir);
}

void project_release(struct project *project)
{
	strings_release(&project->dirs);
}

size_t project_searched(const struct project *project, enum search search,
			size_t *first)
{
	bool in_repository = project->top < project->dirs.n;

	*first = search == SEARCH_TOP ? project->top : 0;
	if (project->scope == FOR_USER)
		return *first;
	if (search == SEARCH_ALL && project->scope != FOR_REPOSITORY)
		return project->dirs.n;
	if (search == SEARCH_CWD ||
	    (!in_repository && search == SEARCH_REPOSITORY))
		return 1;
	return in_repository ? project->top + 1 : project->dirs.n;
}

void project_paths(const struct project *project, const char *pattern,
		   enum search search, struct strings *out)
{
	size_t i, end = project_searched(project, search, &i);
	char *path;

	if (!is_one_of(pattern[0], "$~/"))
		for (; i < end; i++)
			PUSH(*out, path_join(project->dirs.v[i], pattern));
	else if (project->scope != FOR_REPOSITORY &&
		 (path = path_expand(NULL, pattern)))
		PUSH(*out, path);
}
