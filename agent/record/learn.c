#include "agent/record/learn.h"

#include <unistd.h>

#include "scanner/base/path.h"
#include "scanner/tree/git_index.h"

/* The most subfolders of one repository that its index adds as projects. */
#define NESTED_MAX 500

static void add_relative(struct strings *list, const char *pattern)
{
	if (pattern && !is_one_of(pattern[0], "$~/"))
		strings_add_once(list, pattern);
}

/* Lists the signs by which a path shows that it lies in a project. */
static void add_signs(struct learner *l, const struct profile *p)
{
	const struct file_rules *files = &p->loading.files;

	/* Its relative paths are in workspaces, which its settings name. */
	if (p->loading.agents.implicit)
		return;
	EACH (pattern, p->project_roots)
		add_relative(&l->root_signs, *pattern);
	EACH (pattern, files->instructions.project)
		add_relative(&l->file_signs, *pattern);
	EACH (rule, files->others)
		if (!rule->setting)
			add_relative(&l->file_signs, rule->path);
}

void learner_init(struct learner *l, struct roots *roots)
{
	*l = (struct learner){ .roots = roots };
	EACH (profile, *roots->profiles)
		add_signs(l, profile);
}

void learner_release(struct learner *l)
{
	strings_release(&l->root_signs);
	strings_release(&l->file_signs);
	table_release(&l->visited, NULL);
	table_release(&l->indexed, NULL);
	*l = (struct learner){ 0 };
}

/* The project for which the path is an obeyed file, the outermost; or NULL. */
static char *project_of_file(const struct learner *l, const char *path)
{
	const char *name = path_base(path), *end = name;

	EACH (pattern, l->file_signs) {
		if (!pattern_fits(path_base(*pattern), name))
			continue;
		for (const char *at = path;
		     (at = strchr(at + 1, '/')) && at < end;)
			if (pattern_fits(*pattern, at + 1))
				end = at;
	}
	return end < name
		       ? span_dup((struct span){ path, (size_t)(end - path) })
		       : NULL;
}

/*
 * Shortens `dir` to its parent. Returns false at the top of a repository, or if
 * the parent is the home directory, above it, or shared as /tmp is.
 */
static bool up_within_project(char *dir)
{
	char *git = path_join(dir, ".git");
	struct stat st;
	bool top = lstat(git, &st) == 0;

	free(git);
	return !top && path_up(dir) && !path_holds_home(dir) &&
	       !(stat(dir, &st) == 0 && (st.st_mode & S_ISVTX));
}

struct nested_search {
	const struct learner *learner;
	const char *top;
	struct strings dirs;
};

static void add_nested(void *context, struct span tracked)
{
	struct nested_search *s = context;
	char *path, *dir;

	if (!span_ends(tracked, ".md") || !span_has(tracked, "/") ||
	    span_has(tracked, "../"))
		return;
	path = xformat("%s/%.*s", s->top, (int)tracked.n, tracked.p);
	dir = project_of_file(s->learner, path);
	if (dir && path_below(dir, s->top))
		strings_add(&s->dirs, dir);
	free(dir);
	free(path);
}

/*
 * A harness reads a subfolder's instructions when it first works there. Git's
 * index names those, so the tree need not be walked or watched.
 */
static void learn_nested(struct learner *l, const char *top)
{
	struct nested_search s = { l, top, { 0 } };
	char *key = path_join(top, ".git"), *real = path_real(top);
	struct git_index index = { 0 };
	bool again = table_get(&l->indexed, span_of(top));
	size_t learned = 0;

	if (access(key, F_OK) == 0 && !roots_hold(l->roots, top) &&
	    table_add(&l->visited, span_of(key)))
		git_index_read(&index, real);
	if (index.tracked.n)
		table_add(&l->indexed, span_of(top));
	table_each_key(&index.tracked, add_nested, &s);
	strings_sort(&s.dirs);
	for (size_t i = 0; i < s.dirs.n && learned < NESTED_MAX; i++)
		if (!i || !str_eq(s.dirs.v[i], s.dirs.v[i - 1]))
			learned += again ? roots_add_new_project(l->roots,
								 s.dirs.v[i])
					 : roots_add_project(l->roots,
							     s.dirs.v[i]);
	git_index_release(&index);
	strings_release(&s.dirs);
	free(real);
	free(key);
}

void learn_dir(struct learner *l, const char *dir)
{
	char *at;

	if (!dir || dir[0] != '/' || table_get(&l->visited, span_of(dir)))
		return;
	at = path_absolute(NULL, dir);
	if (roots_add_project(l->roots, at)) {
		table_add(&l->visited, span_of(dir));
		while (up_within_project(at))
			roots_add_project(l->roots, at);
		learn_nested(l, at);
	}
	free(at);
}

void learn_again(struct learner *l)
{
	table_release(&l->visited, NULL);
}

void learn_file(struct learner *l, const char *path)
{
	char *project;

	if (roots_hold(l->roots, path))
		return;
	if ((project = project_of_file(l, path)) &&
	    !roots_hold_file(l->roots, path))
		roots_add_project(l->roots, project);
	free(project);
	EACH (pattern, l->root_signs) {
		char *part = xformat("/%s/", *pattern);
		size_t at = span_find(span_of(path), part);
		char *dir = span_dup(span_take(span_of(path), at));

		if (at && path[at])
			roots_add_project(l->roots, dir);
		free(dir);
		free(part);
	}
}

bool resembles_root(const struct learner *l, const char *path)
{
	struct span rest = span_of(path), folder;

	while (span_cut(&rest, '/', &folder) && rest.n)
		EACH (pattern, l->root_signs)
			if (span_is(folder, path_base(*pattern)))
				return true;
	return false;
}
