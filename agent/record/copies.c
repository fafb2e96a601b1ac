#include "agent/record/copies.h"

#include <unistd.h>

#include "agent/record/skills.h"
#include "agent/store/blob.h"
#include "agent/store/holder.h"
#include "agent/store/review_queue.h"
#include "scanner/base/path.h"
#include "scanner/git/layout.h"
#include "scanner/git/repository.h"

/* So many skills of one name have their remotes compared with a new one's. */
#define NAMESAKES_MAX 16

/*
 * A worktree may lack so many of a version's files, and still be its checkout.
 */
#define UNTRACKED_MAX 64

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
static char *plugin_version_folder(const struct recorder *r, const char *path)
{
	EACH (profile, r->profiles)
		EACH (pattern, profile->version_folders) {
			char *folder = path_match_start(*pattern, path);

			if (folder)
				return folder;
		}
	return NULL;
}

/* Release `git` afterwards. It is all zeros outside a repository. */
static struct copy_place place_of(const struct recorder *r, struct version *v,
				  struct git_repository *git)
{
	char *folder = plugin_version_folder(r, v->logical_path);
	struct copy_place place = { .keys.plugin = folder };

	*git = (struct git_repository){ 0 };
	if (folder) {
		place.keys.here = place.keys.anywhere =
			key_of(span_take(span_of(folder),
					 (size_t)(path_base(folder) - folder)),
			       path_below(v->logical_path, folder));
	} else if (git_repository_of(v->path, git)) {
		const char *within = path_below(v->path, git->top);

		place.keys.here = key_of(span_of(git->common), within);
		place.keys.anywhere = key_of(span_of(git->identity), within);
		str_set(&v->work_tree, git->top);
		str_set(&v->git_dir, git->linked ? git->common : NULL);
	}
	free(folder);
	return place;
}

static bool share_remote(const struct git_repository *a,
			 const struct git_repository *b)
{
	EACH (key, a->remote_keys)
		if (strings_has(&b->remote_keys, *key))
			return true;
	return str_eq(a->identity, b->identity);
}

/*
 * The keys miss a fork that has the original as a second remote, and a clone of
 * a repository that got its remote after its last version.
 */
static int64_t item_by_remotes(struct recorder *r, const struct version *v,
			       const struct git_repository *git)
{
	struct versions namesakes = { 0 };
	int64_t item = 0;

	copies_named(r->store, v->name, NAMESAKES_MAX, &namesakes);
	EACH (other, namesakes) {
		struct git_repository theirs;

		if (item || !git_repository_of(other->path, &theirs))
			continue;
		if (str_eq(path_below(other->path, theirs.top),
			   path_below(v->path, git->top)) &&
		    share_remote(git, &theirs))
			item = copy_item(r->store, other->skill);
		git_repository_release(&theirs);
	}
	versions_release(&namesakes);
	return item;
}

struct copy_place copies_place(struct recorder *r, struct version *v)
{
	struct git_repository git;
	struct copy_place place = place_of(r, v, &git);

	place.item = item_with_keys(r->store, place.keys);
	if (!place.item && git.remote)
		place.item = item_by_remotes(r, v, &git);
	git_repository_release(&git);
	return place;
}

static bool is_committed(struct store *s, const char *git_dir,
			 const struct tree_file *f)
{
	struct buf bytes = { 0 };
	bool committed = tree_has_content(f) &&
			 !blob_read(s, &f->hash, &bytes) &&
			 git_has_content(git_dir, buf_span(&bytes));

	buf_release(&bytes);
	return committed;
}

/*
 * Has the tree the files of a version? With a `git_dir`, it may lack those that
 * are not in that repository, as a new worktree does.
 */
static bool has_same_files(struct store *s, const struct version *v,
			   const struct tree *tree, const char *git_dir)
{
	struct tree_pair at = { 0 };
	struct version_files files;
	size_t untracked = 0;
	bool same = true;

	version_read_files(s, v, &files);
	while (same && tree_next_pair(&at, &files.tree, tree))
		if (!at.b)
			same = git_dir && untracked++ < UNTRACKED_MAX &&
			       !is_committed(s, git_dir, at.a);
		else
			/*
			 * Git keeps no mode but whether a file is executable.
			 */
			same = at.a && digest_eq(&at.a->hash, &at.b->hash) &&
			       str_eq(at.a->link, at.b->link) &&
			       !((at.a->mode ^ at.b->mode) & 0100);
	version_files_release(&files);
	return same;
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
	    !holder_before(s, &tree_main(tree)->hash, v->written, INT64_MAX,
			   item, out))
		find_newest_copy(s, item, v, out);
}

static bool was_switched(const struct version *v)
{
	struct git_repository git;
	bool switched;

	if (!git_repository_of(v->path, &git))
		return false;
	switched = git_switched(&git, v->path, v->written);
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
	struct git_layout git = { 0 };
	struct version basis;

	if (!place->item || !(arrives || was_switched(v)))
		return;
	/* An update is measured from the folder that it takes the place of. */
	if (place->keys.plugin)
		find_newest_copy(s, place->item, v, &basis);
	else
		find_known(s, place->item, v, tree, &basis);
	if (v->work_tree)
		git_layout_around(v->work_tree, &git);
	/* A copy that is found late may be the original. */
	if (basis.skill && basis.written <= v->written) {
		v->checkout = has_same_files(s, &basis, tree,
					     arrives ? git.common : NULL);
		if (v->checkout || arrives)
			v->basis = (struct version_id){ basis.skill,
							basis.number };
	}
	git_layout_release(&git);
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

/* Has the repository of a linked worktree the version's main file? */
static bool main_is_committed(struct store *s, const struct version *v)
{
	struct file_text text;
	bool committed;

	version_read_main(s, v, &text);
	committed = text.bytes.n &&
		    git_has_content(v->git_dir, buf_span(&text.bytes));
	file_text_release(&text);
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
	char *folder = plugin_version_folder(r, last->logical_path);
	bool away;

	if (folder)
		away = is_gone(folder, ".") && has_other_copy(r->store, last);
	else if (!last->work_tree)
		/*
		 * A version of format 1 does not say where its repository was.
		 */
		away = was_switched(last) || (is_gone(last->root, "..") &&
					      has_other_copy(r->store, last));
	else if (!is_gone(last->work_tree, ".git"))
		away = was_switched(last);
	else if (!path_below(last->root, last->work_tree))
		/*
		 * A clone inside a root is uninstalled, unless all around it
		 * went.
		 */
		away = is_gone(last->root, "..") &&
		       has_other_copy(r->store, last);
	else
		away = has_other_copy(r->store, last) ||
		       (last->git_dir && main_is_committed(r->store, last));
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
