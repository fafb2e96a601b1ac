#include "agent/record/own_writes.h"

#include "agent/store/enforcement.h"
#include "agent/store/version.h"
#include "scanner/base/path.h"

/* An operation makes links, and has no say in what they lead to. */
static bool has_file(const struct part *part, const struct tree *t,
		     const struct tree_file *f)
{
	/* An item that is one file may have had another name. */
	const struct tree_file *known =
		part->kind == KIND_SKILL ? tree_find(t, f->path) : tree_main(t);

	return tree_same_file(known, f) || (known && known->type == TREE_LINK &&
					    str_eq(known->link, f->link));
}

static void load_tree(struct store *s, int64_t skill, int64_t number,
		      struct tree *tree)
{
	struct version v;

	*tree = (struct tree){ 0 };
	if (version_get(s, skill, number, &v))
		baseline_get(s, skill, &v.tree, tree);
	version_release(&v);
}

/*
 * Is every file of the tree one that the skill had, or that the operation
 * wrote? The folder of a removed skill may hold leftovers that no version
 * knows, so there only the SKILL.md counts.
 */
static bool is_explained(struct store *s, const struct part *part,
			 const struct tree *tree)
{
	struct tree was, basis;
	bool explained = true;

	load_tree(s, part->skill, part->prior_version, &was);
	load_tree(s, part->skill, part->basis, &basis);
	EACH (f, *tree) {
		bool known = (!was.n && f != tree_main(tree)) ||
			     has_file(part, &was, f) ||
			     has_file(part, &basis, f);

		EACH (step, part->steps)
			known = known || has_file(part, &step->after, f);
		explained &= known;
	}
	tree_release(&was);
	tree_release(&basis);
	return explained;
}

const struct part *own_writes_part(const struct recorder *r, const char *path,
				   const struct tree *tree)
{
	EACH (part, r->operation->parts)
		if (part_done(part) &&
		    (str_eq(part->path, path) ||
		     str_eq(part->former_path, path)) &&
		    is_explained(r->store, part, tree))
			return part;
	return NULL;
}

void own_writes_lines(const struct part *part, struct version_files *after)
{
	EACH (step, part->steps)
		for (size_t i = 0; i < MIN(step->lines.n, step->after.n); i++) {
			const struct tree_file *made = &step->after.v[i];
			const struct tree_file *f =
				tree_find(&after->tree, made->path);
			struct file_map *map;

			if (!tree_same_file(f, made))
				continue;
			map = &after->map.v[f - after->tree.v];
			map->n = 0;
			EACH (run, step->lines.v[i])
				file_map_add(map, run->change, run->count,
					     run->from);
		}
}

void own_writes_writer(struct recorder *r, const struct version *v,
		       struct writer *w)
{
	/* Cached: an intent can be large, and have thousands of versions. */
	if (r->reviewed.id != v->operation) {
		struct operation op;

		operation_get(r->store, v->operation, &op);
		r->reviewed.id = op.id;
		str_set(&r->reviewed.action, op.action);
		operation_release(&op);
	}
	str_set(&w->action, r->reviewed.action);
	if (str_eq(w->action, ACTION_ENFORCE))
		str_set(&w->actor, BY_WATCHER);
	w->harness = xstrdup(OUR_HARNESS);
	w->session = xformat("operation-%lld", (long long)v->operation);
}
