#include "agent/record/copies.h"

#include <unistd.h>

#include "agent/record/skills.h"
#include "agent/store/blob.h"
#include "agent/store/holder.h"
#include "agent/store/review_queue.h"
#include "scanner/base/path.h"
#include "scanner/git/repository.h"

/* So many skills of one name are asked whether their remote has changed. */
#define NAMESAKES_MAX 16

/* A new copy sends back for review no more of the versions that it precedes. */
#define OVERTAKEN_MAX 64

/* The key has no secret, so that it outlasts the fingerprint key. */
static int64_t key_of(struct span home, const char *within)
{
	char *text = xformat("%.*s//%s", (int)home.n, home.p, within);
	struct digest hash = digest_of(span_of(text));

	free(text);
	return digest_short(&hash) | 1;
}

/* The plugin's version folder that holds the path, or NULL. */
static char *version_folder(const struct recorder *r, const char *path)
{
	EACH (profile, r->profiles)
		EACH (pattern, profile->version_folders) {
			char *folder = path_match_start(*pattern, path);

			if (folder)
				return folder;
		}
	return NULL;
}

static struct copy_place place_of(const struct recorder *r, struct version *v)
{
	char *folder = version_folder(r, v->logical_path);
	struct copy_place place = { .keys.plugin = folder };
	struct git_repository git;

	if (folder) {
		place.keys.here = place.keys.anywhere =
			key_of(span_take(span_of(folder),
					 (size_t)(path_base(folder) - folder)),
			       path_below(v->logical_path, folder));
	} else if (git_repository_of(v->path, &git)) {
		const char *within = path_below(v->path, git.top);

		place.keys.here = key_of(span_of(git.common), within);
		place.keys.anywhere = key_of(span_of(git.identity), within);
		str_set(&v->work_tree, git.top);
		str_set(&v->git_dir, git.linked ? git.common : NULL);
		git_repository_release(&git);
	}
	free(folder);
	return place;
}

/* A repository may have been given its remote since its last version. */
static void refresh_namesakes(struct recorder *r, const char *name)
{
	struct versions namesakes = { 0 };

	copies_named(r->store, name, NAMESAKES_MAX, &namesakes);
	EACH (v, namesakes) {
		struct copy_place place = { 0 };

		if (v->change != CHANGE_REMOVED)
			place = place_of(r, v);
		if (place.keys.here)
			copy_put(r->store, v->skill,
				 copy_item(r->store, v->skill), place.keys);
	}
	versions_release(&namesakes);
}

struct copy_place copies_place(struct recorder *r, struct version *v)
{
	struct copy_place place = place_of(r, v);

	place.item = item_with_keys(r->store, place.keys);
	if (!place.item && place.keys.here != place.keys.anywhere) {
		refresh_namesakes(r, v->name);
		place.item = item_with_keys(r->store, place.keys);
	}
	return place;
}

void copies_catch_up(struct recorder *r)
{
	struct versions all = { 0 };

	if (!copy_is_known(r->store, 1))
		versions_latest(r->store, &all);
	EACH (v, all) {
		struct copy_place place = place_of(r, v);
		int64_t item = item_with_keys(r->store, place.keys);

		copy_put(r->store, v->skill, item ? item : v->skill,
			 place.keys);
	}
	versions_release(&all);
	holders_update(r->store);
}

/* Has the version every file of the tree, and with `only` no others? */
static bool has_files(struct store *s, const struct version *v,
		      const struct tree *tree, bool only)
{
	struct version_files files;
	bool has;

	version_read_files(s, v, &files);
	has = !only || files.tree.n == tree->n;
	EACH (f, *tree) {
		const struct tree_file *old = tree_find(&files.tree, f->path);

		/* Git keeps no mode but whether a file is executable. */
		has = has && old && digest_eq(&old->hash, &f->hash) &&
		      str_eq(old->link, f->link) &&
		      !((old->mode ^ f->mode) & 0100);
	}
	version_files_release(&files);
	return has;
}

/* The last version with files of the other copy that was written last. */
static void find_newest_copy(struct store *s, int64_t item,
			     const struct version *v, struct version *out)
{
	struct versions copies = { 0 };
	const struct version *best = NULL;

	copies_of(s, item, &copies);
	EACH (copy, copies) {
		if (copy->change == CHANGE_REMOVED) {
			struct version removal = *copy;

			version_previous(s, &removal, copy);
			version_release(&removal);
		}
		if (copy->skill && copy->skill != v->skill &&
		    copy->written <= v->written &&
		    (!best || version_precedes(best, copy)))
			best = copy;
	}
	*out = (struct version){ 0 };
	if (best)
		version_at_seq(s, best->seq, out);
	versions_release(&copies);
}

/* The version of the item that the tree is most like. */
static void find_known(struct store *s, int64_t item, const struct version *v,
		       const struct tree *tree, struct version *out)
{
	if (!item_version_with_tree(s, item, &v->tree, out) &&
	    !holder_before(s, &tree_find(tree, SKILL_FILE)->hash, v->written,
			   INT64_MAX, item, out))
		find_newest_copy(s, item, v, out);
}

static bool was_switched(const struct version *v)
{
	struct git_repository git;
	bool switched;

	if (!git_repository_of(v->path, &git))
		return false;
	switched = git_switched(&git, v->path);
	git_repository_release(&git);
	return switched;
}

void copies_set_basis(struct recorder *r, struct version *v,
		      const struct version *previous, const struct tree *tree,
		      const struct copy_place *place)
{
	bool arrives =
		!previous->skill ||
		(previous->change == CHANGE_REMOVED && previous->checkout);
	struct store *s = r->store;
	struct version basis;

	if (!place->item ||
	    !(arrives || (v->change != CHANGE_MOVED && was_switched(v))))
		return;
	/* An update is measured from the folder that it takes the place of. */
	if (place->keys.plugin)
		find_newest_copy(s, place->item, v, &basis);
	else
		find_known(s, place->item, v, tree, &basis);
	/* A copy that is found late may be the original. */
	if (basis.skill && basis.written <= v->written) {
		v->checkout = has_files(s, &basis, tree, place->keys.plugin);
		if (v->checkout || arrives)
			v->basis = (struct version_id){ basis.skill,
							basis.number };
	}
	version_release(&basis);
}

static bool has_other_copy(struct store *s, const struct version *v)
{
	struct versions copies = { 0 };
	bool has = false;

	copies_of(s, v->skill, &copies);
	EACH (copy, copies)
		has = has ||
		      (copy->skill != v->skill &&
		       copy->change != CHANGE_REMOVED &&
		       logical_path_leads_to(copy->logical_path, copy->path));
	versions_release(&copies);
	return has;
}

/* Has the repository of a linked worktree the version's SKILL.md? */
static bool is_committed(struct store *s, const struct version *v)
{
	struct version_files files;
	const struct tree_file *f;
	struct buf text = { 0 };
	bool committed;

	version_read_files(s, v, &files);
	f = tree_find(&files.tree, SKILL_FILE);
	committed = f && !blob_read(s, &f->hash, &text) &&
		    git_has_content(v->git_dir, buf_span(&text));
	version_files_release(&files);
	buf_release(&text);
	return committed;
}

static bool is_gone(const char *dir, const char *name)
{
	char *path = path_join(dir, name);
	bool gone = access(path, F_OK) < 0;

	free(path);
	return gone;
}

bool copies_put_away(struct recorder *r, const struct version *last)
{
	char *folder = version_folder(r, last->logical_path);
	bool away;

	if (folder)
		away = is_gone(folder, ".") && has_other_copy(r->store, last);
	else if (!last->work_tree)
		/* A version of format 1 does not say where its repository was.
		 */
		away = was_switched(last) || (is_gone(last->root, "..") &&
					      has_other_copy(r->store, last));
	else if (!is_gone(last->work_tree, ".git"))
		away = was_switched(last);
	else if (!path_below(last->root, last->work_tree))
		/* A clone inside a root was installed, and no project. */
		away = false;
	else
		away = has_other_copy(r->store, last) ||
		       (last->git_dir && is_committed(r->store, last));
	free(folder);
	return away;
}

/* Versions that were written later may have their lines from this one. */
static void review_overtaken(struct store *s, const struct version *v)
{
	struct version_ids others = { 0 };

	item_changes(s, v, 0, &others);
	for (size_t i = 0; i < MIN(others.n, OVERTAKEN_MAX); i++) {
		struct version other;

		version_get(s, others.v[i].skill, others.v[i].version, &other);
		if (version_precedes(v, &other))
			review_add(s, other.seq);
		version_release(&other);
	}
	free(others.v);
}

void copies_note(struct recorder *r, const struct version *v,
		 const struct copy_place *place)
{
	holders_update(r->store);
	if (!place)
		return;
	copy_put(r->store, v->skill, place->item ? place->item : v->skill,
		 place->keys);
	if (place->item && !v->checkout)
		review_overtaken(r->store, v);
}
