#include "agent/record/worktrees.h"

#include "scanner/base/path.h"
#include "scanner/git/layout.h"

struct worktree_search {
	struct learner *learner;
	struct table done; /* pairs of a repository and a place within it */
};

static void learn_beside(void *context, void *value)
{
	const struct version *v = &((const struct skill *)value)->latest;
	struct worktree_search *w = context;
	struct strings tops = { 0 };
	struct git_layout l;
	const char *place = v->kind == KIND_SKILL ? v->root : v->logical_path;
	const char *within;
	char *root, *key;

	if (!table_add(&w->done, span_of(place)))
		return;
	root = path_real_dir(place);
	if (!git_layout_around(root, &l)) {
		free(root);
		return;
	}
	within = path_below(root, l.top);
	key = xformat("%s//%s", l.common, within);
	if (table_add(&w->done, span_of(key)))
		git_layout_work_trees(l.common, &tops);
	EACH (top, tops) {
		char *file =
			xformat("%s/%s%s", *top, within,
				v->kind == KIND_SKILL ? "/" SKILL_FILE : "");

		learn_file(w->learner, file);
		free(file);
	}
	strings_release(&tops);
	git_layout_release(&l);
	free(key);
	free(root);
}

void worktrees_learn(struct recorder *r)
{
	struct worktree_search w = { .learner = &r->learner };

	table_each(&r->skills, learn_beside, &w);
	table_release(&w.done, NULL);
}
