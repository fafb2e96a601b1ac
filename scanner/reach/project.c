#include "scanner/reach/project.h"

#include "scanner/base/file.h"
#include "scanner/base/path.h"

void project_init(struct project *s, const char *cwd, bool repository_only)
{
	char *dir = xstrdup(cwd);
	struct stat st;

	*s = (struct project){ .top = SIZE_MAX,
			       .repository_only = repository_only };
	do {
		char *git = path_join(dir, ".git");

		if (s->top == SIZE_MAX && file_lstat(git, &st) == 0)
			s->top = s->dirs.n;
		strings_add(&s->dirs, dir);
		free(git);
	} while (path_up(dir));
	if (repository_only && s->top == SIZE_MAX)
		s->top = 0;
	s->top = MIN(s->top, s->dirs.n);
	free(dir);
}

void project_release(struct project *s)
{
	strings_release(&s->dirs);
}

size_t project_searched(const struct project *s, enum search search,
			size_t *first)
{
	bool inside = s->top < s->dirs.n;

	*first = search == SEARCH_TOP ? s->top : 0;
	if (search == SEARCH_ALL && !s->repository_only)
		return s->dirs.n;
	if (search == SEARCH_CWD || (!inside && search == SEARCH_REPOSITORY))
		return 1;
	return inside ? s->top + 1 : s->dirs.n;
}

void project_paths(const struct project *s, const char *pattern,
		   enum search search, struct strings *out)
{
	size_t i, end = project_searched(s, search, &i);
	char *path;

	if (!is_one_of(pattern[0], "$~/"))
		for (; i < end; i++)
			PUSH(*out, path_join(s->dirs.v[i], pattern));
	else if (!s->repository_only && (path = path_expand(NULL, pattern)))
		PUSH(*out, path);
}
