#include "scanner/load/project.h"

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/git/layout.h"

static char *main_checkout(const char *top)
{
	struct git_layout git;
	char *main = NULL;

	if (git_layout_around(top, &git) && !str_eq(git.own, git.common) &&
	    str_eq(path_base(git.common), ".git")) {
		main = xstrdup(git.common);
		path_up(main);
	}
	git_layout_release(&git);
	return main;
}

/* Sandboxes leave an empty .git folder. */
static bool is_checkout(const char *dir)
{
	char *git = path_join(dir, ".git"), *head = path_join(git, "HEAD");
	struct stat st;
	bool found = file_stat(git, &st) == 0 &&
		     (!S_ISDIR(st.st_mode) || file_stat(head, &st) == 0);

	free(git);
	free(head);
	return found;
}

static size_t find_home(const struct project *project)
{
	char *home = path_home() && project->scope != FOR_REPOSITORY
			     ? path_real(path_home())
			     : NULL;
	size_t i = 0;

	while (i < project->dirs.n && !str_eq(project->dirs.v[i], home))
		i++;
	free(home);
	return i;
}

void project_init(struct project *project, const char *cwd,
		  enum project_scope scope, struct documents *documents)
{
	char *dir = xstrdup(cwd);
	struct stat st;

	*project = (struct project){ .top = SIZE_MAX,
				     .hollow = SIZE_MAX,
				     .scope = scope,
				     .documents = documents };
	do {
		char *git = path_join(dir, ".git");

		if (project->top == SIZE_MAX && file_lstat(git, &st) == 0) {
			project->top = project->dirs.n;
			if (scope != FOR_REPOSITORY && !is_checkout(dir))
				project->hollow = project->top;
			if (S_ISREG(st.st_mode) &&
			    (scope == FOR_SESSION || scope == FOR_PROJECT))
				project->main = main_checkout(dir);
		}
		strings_add(&project->dirs, dir);
		free(git);
	} while (path_up(dir));
	if (scope == FOR_REPOSITORY && project->top == SIZE_MAX)
		project->top = 0;
	project->top = MIN(project->top, project->dirs.n);
	project->home = find_home(project);
	free(dir);
}

void project_release(struct project *project)
{
	strings_release(&project->dirs);
	free(project->main);
}

size_t project_searched(const struct project *project, enum search search,
			size_t *first)
{
	bool in_repository = project->top < project->dirs.n;
	size_t end = in_repository ? project->top + 1 : project->dirs.n;

	*first = search == SEARCH_TOP || search == SEARCH_MAIN ? project->top
							       : 0;
	if (project->scope == FOR_USER ||
	    (search == SEARCH_MAIN &&
	     (project->main || project->top == project->home)))
		return *first;
	if (search == SEARCH_INHERITED)
		return MIN(end, project->home);
	if (search == SEARCH_CHECKOUT && project->top == project->hollow) {
		while (end < project->dirs.n &&
		       !is_checkout(project->dirs.v[end]))
			end++;
		return end < project->dirs.n ? end + 1 : project->top + 1;
	}
	if (search == SEARCH_ALL && project->scope != FOR_REPOSITORY)
		return project->dirs.n;
	if (search == SEARCH_CWD ||
	    (!in_repository &&
	     (search == SEARCH_REPOSITORY || search == SEARCH_CHECKOUT)))
		return 1;
	return end;
}

/* The watcher wants both, since the worktree's own may come and go. */
static bool uses_main(const struct project *project, const char *pattern,
		      enum search search)
{
	struct stat st;
	char *own;
	bool lacks;

	if (!project->main || project->top == project->dirs.n)
		return false;
	if (search != SEARCH_INHERITED)
		return search == SEARCH_MAIN;
	own = path_join(project->dirs.v[project->top], pattern);
	/* Of a pattern with wildcards, the folder before them counts. */
	while (strchr(own + strlen(project->dirs.v[project->top]), '*'))
		path_up(own);
	lacks = project->scope == FOR_PROJECT || file_stat(own, &st) < 0;
	free(own);
	return lacks;
}

bool is_project_path(const char *pattern)
{
	return !is_one_of(pattern[0], "$~/");
}

void project_paths(const struct project *project, const char *pattern,
		   enum search search, struct strings *out)
{
	size_t i, end = project_searched(project, search, &i);
	char *path;

	if (is_project_path(pattern)) {
		for (; i < end; i++)
			PUSH(*out, path_join(project->dirs.v[i], pattern));
		if (uses_main(project, pattern, search))
			PUSH(*out, path_join(project->main, pattern));
	} else if (project->scope != FOR_REPOSITORY &&
		   (path = path_expand(NULL, pattern))) {
		PUSH(*out, path);
	}
}
