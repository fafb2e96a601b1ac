#include "agent/record/regroup.h"

#include <unistd.h>

#include "agent/record/copies.h"
#include "agent/store/holder.h"
#include "scanner/base/path.h"

/* So many of a lost skill's newest versions are sought in other copies. */
#define VERSIONS_MAX 16

static bool shares_version(struct store *s, const struct version *v,
			   int64_t item)
{
	struct versions list = { 0 };
	bool shares = false;

	versions_list(s, v, 0, VERSIONS_MAX, &list);
	EACH (own, list) {
		struct version twin = { 0 };

		shares = shares ||
			 (own->change != CHANGE_REMOVED &&
			  item_version_with_tree(s, item, &own->tree, &twin));
		version_release(&twin);
	}
	versions_release(&list);
	return shares;
}

/* Was `v`, in a folder that is gone, where `other` is in its work tree? */
static bool had_place_of(const struct version *v, const struct version *other)
{
	struct span path = span_of(v->path);
	const char *within;
	char *top;
	bool had;

	if (!other->work_tree || !path_below(other->root, other->work_tree))
		return false;
	within = other->path + strlen(other->work_tree);
	if (*within != '/' || !span_ends(path, within))
		return false;
	top = span_dup(span_take(path, path.n - strlen(within)));
	had = access(top, F_OK) < 0;
	free(top);
	return had;
}

/* For a skill that was only in worktrees, all of which are gone. */
static bool is_lost_alike(const struct version *v, const struct version *other)
{
	const char *below = path_below(v->path, v->root);

	return below && str_eq(below, path_below(other->path, other->root)) &&
	       access(other->root, F_OK) < 0;
}

/*
 * Format 1 does not say where a skill's repository was, and a work tree that is
 * gone cannot be asked. Its skill is taken for a copy of one that had the same
 * place in another work tree, if the two have had the same files.
 */
static int64_t item_of_lost(struct store *s, const struct version *v,
			    const struct versions *all)
{
	EACH (other, *all)
		if ((had_place_of(v, other) || is_lost_alike(v, other)) &&
		    copy_is_known(s, other->skill) &&
		    !copy_is_in_plugin(s, other->skill) &&
		    shares_version(s, v, copy_item(s, other->skill)))
			return copy_item(s, other->skill);
	return 0;
}

/* Fills in the work tree of `v`. `item` is its item if no key says another. */
static void place(struct recorder *r, struct version *v, int64_t item)
{
	struct copy_place p = copies_place(r, v);

	if (p.keys.plugin)
		item = 0;
	if (p.item && copy_is_known(r->store, p.item))
		item = p.item;
	copy_put(r->store, v->skill, item ? item : v->skill, p.keys);
}

void regroup_copies(struct recorder *r)
{
	struct versions all = { 0 };

	if (!copy_is_known(r->store, 1))
		versions_latest(r->store, &all);
	EACH (v, all)
		if (access(v->root, F_OK) == 0)
			place(r, v, 0);
	EACH (v, all)
		if (!copy_is_known(r->store, v->skill))
			place(r, v, item_of_lost(r->store, v, &all));
	versions_release(&all);
	holders_update(r->store);
}
