#include "agent/record/worktrees.h"

#include "agent/record/site.h"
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

/* The git folder that has the list of a project's work trees, or NULL. */
static struct node *common_folder(struct followed_worktrees *f,
				  struct mirror *m, const char *dir)
{
	struct node *top = mirror_resolve(m, m->root, dir);
	struct node *git = top && top->type == NODE_DIR
				   ? mirror_resolve(m, top, ".git")
				   : NULL;
	struct git_layout l;
	char *common;

	if (!git || git->type != NODE_FILE)
		return git;
	if (!(common = table_get(&f->commons, span_of(dir))) &&
	    git_layout_at(dir, &l)) {
		table_put(&f->commons, span_of(dir),
			  common = xstrdup(l.common));
		git_layout_release(&l);
	}
	return common ? mirror_resolve(m, m->root, common) : NULL;
}

/* Git writes `commondir` once the work tree's place can be read. */
static bool has_new_entry(struct followed_worktrees *f, struct mirror *m,
			  struct node *common)
{
	struct node *list = mirror_resolve(m, common, "worktrees");
	bool has = false;

	if (!list || list->type != NODE_DIR || !mirror_list(m, list))
		return false;
	EACH (entry, list->children) {
		struct node *sign =
			(*entry)->type == NODE_DIR
				? mirror_resolve(m, *entry, "commondir")
				: NULL;
		char *path = sign ? node_path(sign) : NULL;
		uint64_t *tick =
			path ? map_at(&f->seen, hash_bytes(span_of(path)))
			     : NULL;

		if (tick && *tick != sign->tick + 1) {
			*tick = sign->tick + 1;
			has = true;
		}
		free(path);
	}
	return has;
}

void worktrees_follow(struct followed_worktrees *f, struct recorder *r,
		      struct mirror *m)
{
	struct strings tops = { 0 };
	struct table done = { 0 };

	EACH (site, r->roots.sites) {
		struct node *common =
			(*site)->dir ? common_folder(f, m, (*site)->dir) : NULL;
		char *path;

		if (!common || common->type != NODE_DIR ||
		    !table_add(&done, POINTER_KEY(common)) ||
		    !has_new_entry(f, m, common))
			continue;
		git_layout_work_trees(path = node_path(common), &tops);
		free(path);
	}
	EACH (top, tops)
		if (!table_get(&r->roots.sites_by_dir, span_of(*top)))
			learn_dir(&r->learner, *top);
	table_release(&done, NULL);
	strings_release(&tops);
}

void followed_worktrees_release(struct followed_worktrees *f)
{
	table_release(&f->commons, free);
	map_release(&f->seen);
}
