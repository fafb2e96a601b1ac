#include "agent/lineage/repositories.h"

#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/git/repository.h"

bool repository_locate(const struct version *v, struct git_layout *out)
{
	if (!v->work_tree || !path_below(v->path, v->work_tree))
		return git_layout_around(v->path, out);
	if (git_layout_around(v->work_tree, out) &&
	    str_eq(out->top, v->work_tree))
		return true;
	git_layout_release(out);
	if (v->git_dir)
		*out = (struct git_layout){ xstrdup(v->work_tree),
					    xstrdup(v->git_dir),
					    xstrdup(v->git_dir) };
	return v->git_dir;
}

char *repository_name(const struct git_layout *l, bool strict)
{
	char *name = strict ? NULL : git_remote_of(l, NULL);

	if (name)
		return name;
	/* All worktrees go by the main one. */
	name = xstrdup(str_eq(path_base(l->common), ".git") ||
				       !str_eq(l->own, l->common)
			       ? l->common
			       : l->top);
	if (str_eq(path_base(name), ".git"))
		path_up(name);
	return name;
}

struct work_tree_skills {
	struct git_layout layout;
	struct strings folders;
};

static void check_work_tree(void *context, void *value)
{
	struct repository_problems *out = context;
	struct work_tree_skills *w = value;
	char *problem = git_problem_of(&w->layout, &w->folders);

	if (problem)
		PUSH(*out, (struct repository_problem){
				   xstrdup(w->layout.top), problem,
				   (int64_t)w->folders.n });
}

static void work_tree_free(void *value)
{
	struct work_tree_skills *w = value;

	git_layout_release(&w->layout);
	strings_release(&w->folders);
	free(w);
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct repository_problem *)a)->path,
		      ((const struct repository_problem *)b)->path);
}

void repository_problems_get(struct store *s, struct repository_problems *out)
{
	struct table work_trees = { 0 };
	struct versions all = { 0 };
	struct git_layout layout;

	*out = (struct repository_problems){ 0 };
	versions_latest(s, &all);
	EACH (v, all) {
		struct work_tree_skills *w;

		if (v->change == CHANGE_REMOVED ||
		    !git_layout_around(v->path, &layout))
			continue;
		if ((w = table_get(&work_trees, span_of(layout.top)))) {
			git_layout_release(&layout);
		} else {
			w = xcalloc(1, sizeof(*w));
			w->layout = layout;
			table_put(&work_trees, span_of(layout.top), w);
		}
		if (v->kind == KIND_SKILL)
			strings_add(&w->folders,
				    path_below(v->path, w->layout.top));
	}
	table_each(&work_trees, check_work_tree, out);
	SORT(*out, by_path);
	table_release(&work_trees, work_tree_free);
	versions_release(&all);
}

void repository_problems_release(struct repository_problems *list)
{
	EACH (p, *list) {
		free(p->path);
		free(p->problem);
	}
	free(list->v);
}
