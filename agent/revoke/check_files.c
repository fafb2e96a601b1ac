#include "agent/revoke/check_files.h"

#include "agent/store/copy.h"
#include "scanner/base/path.h"
#include "scanner/source/address.h"

/* The file that another version has at the path of `f`, or NULL. */
static const struct tree_file *file_in_version(struct revoke_check *c,
					       int64_t skill, int64_t version,
					       const struct tree_file *f)
{
	if (version < 1)
		return NULL;
	return tree_find(&lineage_view(&c->lineage, skill, version)->files.tree,
			 f->path);
}

static const struct tree_file *file_before(struct revoke_check *c,
					   int64_t skill, int64_t version,
					   const struct tree_file *f)
{
	return file_in_version(
		c, skill, version_floor(c->lineage.store, skill, version - 1),
		f);
}

bool check_is_named_file(struct revoke_check *c,
			 const struct version_view *view, size_t file)
{
	const struct source_spec *s = &c->source;
	const struct tree_file *f = &view->files.tree.v[file];

	if (view->version.skill != s->skill || file >= view->files.map.n ||
	    file_map_lines(&view->files.map.v[file]) ||
	    (!f->size && !f->link) ||
	    (s->file && !path_below(f->path, s->file)))
		return false;
	return !s->version ||
	       (view->version.number >= s->version &&
		tree_same_file(f,
			       file_in_version(c, s->skill, s->version, f)) &&
		!tree_same_file(f, file_before(c, s->skill, s->version, f)));
}

/* If one version of a skill is revoked, only the lineage judges the others. */
static bool may_be_copy(const struct revoke_check *c, int64_t skill)
{
	return skill != c->source.skill || !c->source.version;
}

bool check_contains_whole_file(struct revoke_check *c,
			       const struct version_view *view, size_t file)
{
	return c->source.containing.content && file < view->files.tree.n &&
	       containing_whole_file(&c->searcher, view, file);
}

bool revoke_check_whole_file(struct revoke_check *c,
			     const struct version_view *view, size_t file)
{
	const struct tree_file *f = &view->files.tree.v[file];

	return !str_eq(f->path, version_main(&view->version)) &&
	       (check_is_named_file(c, view, file) ||
		check_contains_whole_file(c, view, file) ||
		(may_be_copy(c, view->version.skill) &&
		 revoked_text_has_file(&c->text, &f->hash)));
}

/* Was this file named as the source, or another copy of it, or their folder? */
static bool is_copy_of_source(struct revoke_check *c, const struct version *v)
{
	struct versions copies = { 0 };
	bool is = false;

	if (c->source.kind == SOURCE_SPEC_FILE)
		copies_of(c->lineage.store, v->skill, &copies);
	EACH (copy, copies)
		is |= source_spec_has_skill(&c->source, copy->skill);
	versions_release(&copies);
	return is;
}

static bool is_at_source(const struct revoke_check *c, const char *path)
{
	char *address = address_of(SOURCE_FILE, path);
	char *hidden = address_hide(&c->key, address);
	bool is = source_spec_has(&c->source, address) ||
		  source_spec_has(&c->source, hidden);

	free(address);
	free(hidden);
	return is;
}

/* Does it descend only by having had the same bytes as the source's notes? */
static bool is_twin_of_source(struct revoke_check *c, const struct version *v)
{
	const struct descendant *d = revoke_check_descendant(c, v->skill);

	if (!d || !d->now)
		return false;
	EACH (run, d->lines) {
		const struct cited *from = run->path->origin.source;

		if (run->path->count != 1 || !from->same ||
		    !item_kind_is_notes(lineage_latest(&c->lineage, from->skill)
						->version.kind))
			return false;
	}
	return true;
}

/*
 * Is it a single file in the folder of a skill that is revoked whole? It stayed
 * behind with its repository, and became an item when the SKILL.md left.
 */
static bool is_left_behind(struct revoke_check *c, const struct version *v)
{
	const struct source_spec *source = &c->source;
	struct versions copies = { 0 };
	bool left = false;

	if (v->kind != KIND_SKILL && v->work_tree && source->skill &&
	    !source->version && !source->file)
		copies_of(c->lineage.store, source->skill, &copies);
	EACH (copy, copies)
		left |= str_eq(copy->path, v->work_tree);
	versions_release(&copies);
	return left;
}

bool revoke_check_spares(struct revoke_check *c, const struct version *v)
{
	if (is_left_behind(c, v))
		return true;
	return item_kind_is_notes(v->kind) &&
	       c->source.kind == SOURCE_SPEC_FILE &&
	       !source_parts_have(&c->source.parts, v->skill, v->number) &&
	       (is_at_source(c, v->path) || is_at_source(c, v->logical_path) ||
		is_copy_of_source(c, v) || is_twin_of_source(c, v));
}

int64_t check_file_arrival(struct revoke_check *c, const struct version *v,
			   const struct tree_file *f)
{
	int64_t n = v->number;

	while (tree_same_file(f, file_before(c, v->skill, n, f)))
		n = version_floor(c->lineage.store, v->skill, n - 1);
	return n;
}

int64_t check_file_copies(struct revoke_check *c, const struct version *v,
			  const struct tree *tree)
{
	int64_t newest = 0;

	if (!may_be_copy(c, v->skill) || item_kind_is_notes(v->kind) ||
	    revoked_text_is_slight(v, tree))
		return 0;
	EACH (f, *tree) {
		int64_t n = revoked_text_has_file(&c->text, &f->hash)
				    ? check_file_arrival(c, v, f)
				    : 0;

		newest = MAX(newest, n);
	}
	return newest ? newest : revoked_text_has_file(&c->text, &v->tree);
}

bool revoke_check_whole_item(struct revoke_check *c, const struct version *v)
{
	if (v->kind != KIND_SKILL && revoke_check_is_containing(c))
		return check_contains_whole_file(
			c, lineage_view(&c->lineage, v->skill, v->number), 0);
	return v->kind == KIND_SKILL ||
	       source_spec_has_version(&c->source, v->skill, v->number) ||
	       is_copy_of_source(c, v) ||
	       (!c->source.version &&
		check_file_copies(
			c, v,
			&lineage_view(&c->lineage, v->skill, v->number)
				 ->files.tree));
}
