#include "agent/attribute/commits.h"

#include <sys/stat.h>

#include "agent/lineage/repositories.h"
#include "agent/store/blob.h"
#include "agent/store/forgotten.h"
#include "scanner/base/path.h"
#include "scanner/git/history.h"

/* The versions of one work tree, which one walk of its history serves. */
struct commit_batch {
	struct git_layout layout;
	json_object *changes;
	VEC(struct version_id) versions; /* one for each change */
};

struct commit_batches {
	struct commit_batch *v;
	size_t n, cap;
};

/* What git would store for the file. False if the record lacks it. */
static bool read_as_blob(struct store *s, const struct tree_file *f,
			 struct buf *out)
{
	buf_resize(out, 0);
	if (f->link) {
		buf_adds(out, f->link);
		return true;
	}
	return f->type == TREE_FILE && !blob_read(s, &f->hash, out);
}

/* `at.a` is the file before the change, and `at.b` the file after it. */
static void add_file(json_object *change, struct store *s,
		     const struct version *v, struct tree_pair at)
{
	const struct tree_file *f = at.b ? at.b : at.a;
	enum git_file_change how = at.b ? GIT_FILE_WRITTEN : GIT_FILE_REMOVED;
	struct buf content = { 0 };
	char *path;

	if (!f)
		return;
	if (at.a && at.b && str_eq(at.a->link, at.b->link) &&
	    (f->link || digest_eq(&at.a->hash, &at.b->hash))) {
		/* Git sees neither a link's target nor most of a mode. */
		if (f->link || !((at.a->mode ^ at.b->mode) & S_IXUSR))
			return;
		how = f->mode & S_IXUSR ? GIT_FILE_MADE_EXECUTABLE
					: GIT_FILE_MADE_PLAIN;
	}
	path = version_file_path(v, f->path);
	if (read_as_blob(s, f, &content))
		git_change_add_file(change, path_below(path, v->path), how,
				    buf_span(&content),
				    str_eq(f->path, version_main(v)));
	free(path);
	buf_release(&content);
}

static void add_change(struct commit_batch *b, struct store *s,
		       const struct version *v)
{
	bool whole = v->change != CHANGE_REMOVED &&
		     (v->change != CHANGE_MODIFIED || v->checkout);
	json_object *change =
		git_change_add(b->changes, path_below(v->path, b->layout.top),
			       v->written, whole);
	struct version_files before = { 0 }, after = { 0 };
	struct version previous = { 0 };
	struct tree_pair at = { 0 };

	PUSH(b->versions, (struct version_id){ v->skill, v->number });
	if (!whole && version_previous(s, v, &previous))
		version_read_files(s, &previous, &before);
	if (version_read_files(s, v, &after) == 0)
		while (tree_next_pair(&at, &before.tree, &after.tree))
			/* An item goes with its main file, whatever stays. */
			if (v->change != CHANGE_REMOVED ||
			    at.a == tree_main(&before.tree))
				add_file(change, s, v, at);
	version_files_release(&after);
	version_files_release(&before);
	version_release(&previous);
}

static void add_version(struct commit_batches *all, struct store *s,
			const struct version *v)
{
	struct git_layout layout;

	if (!repository_locate(v, &layout))
		return;
	EACH (b, *all)
		if (str_eq(b->layout.top, layout.top)) {
			git_layout_release(&layout);
			add_change(b, s, v);
			return;
		}
	PUSH(*all, (struct commit_batch){ layout,
					  .changes = json_object_new_array() });
	add_change(&all->v[all->n - 1], s, v);
}

/* Adds what the repository says to `found`, and releases the batch. */
static void ask(struct commit_batch *b, bool strict, json_object *found)
{
	json_object *commits = git_find_commits(&b->layout, b->changes);
	char *name = NULL;

	for (size_t i = 0; i < b->versions.n; i++) {
		json_object *o = json_at(commits, i);

		if (!json_str(o, "commit"))
			continue;
		if (!name)
			name = repository_name(&b->layout, strict);
		json_set_str(o, "repository", name);
		json_set_int(o, "skill", b->versions.v[i].skill);
		json_set_int(o, "version", b->versions.v[i].version);
		json_add(found, json_object_get(o));
	}
	free(name);
	json_object_put(commits);
	json_object_put(b->changes);
	free(b->versions.v);
	git_layout_release(&b->layout);
}

static bool has_commit(struct store *s, const struct version *v,
		       json_object *found)
{
	struct commit c;
	bool has = commit_get(s, v, &c);

	commit_release(&c);
	if (v->checkout)
		JSON_EACH (it, found)
			has = has ||
			      (json_int(it.v, "skill") == v->basis.skill &&
			       json_int(it.v, "version") == v->basis.version);
	return has;
}

json_object *commits_find(struct store *s, const struct versions *versions,
			  bool strict)
{
	json_object *found = json_object_new_array();

	/* Checkouts come second, since they may share what was just found. */
	for (int round = 0; round < 2; round++) {
		struct commit_batches all = { 0 };

		EACH (v, *versions)
			if (v->checkout == (round == 1) && !v->operation &&
			    !(v->checkout && v->change == CHANGE_REMOVED) &&
			    !has_commit(s, v, found))
				add_version(&all, s, v);
		EACH (b, all)
			ask(b, strict, found);
		free(all.v);
	}
	return found;
}

void commits_store(struct store *s, json_object *found)
{
	JSON_EACH (it, found) {
		struct commit c;

		commit_decode(&c, it.v);
		forgotten_mask_repository(s, &c.repository);
		commit_put(s, json_int(it.v, "skill"),
			   json_int(it.v, "version"), &c);
		commit_release(&c);
	}
}
