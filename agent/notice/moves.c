#include "agent/notice/moves.h"

#include "agent/store/blob.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/git/blob_id.h"
#include "scanner/git/head_log.h"
#include "scanner/git/layout.h"

/* So many moves are tried for one version, and so many of its changed files. */
#define MOVES_MAX 32
#define FILES_MAX 8

/* HEAD moves after the files are written, by up to so many seconds. */
#define HEAD_LAG 5

struct tree_moves {
	struct git_layout layout;
	struct head_moves moves;
	struct table listings; /* by the id of a tree or a commit */
};

/* A file that a version changed, by the ids that git would give it. */
struct file_ids {
	char *path;		     /* in the work tree */
	json_object *before, *after; /* NULL if it is absent */
};

struct file_id_list {
	struct file_ids *v;
	size_t n, cap;
};

static void listing_free(void *listing)
{
	git_listing_release(listing);
	free(listing);
}

static void tree_moves_free(void *value)
{
	struct tree_moves *t = value;

	git_layout_release(&t->layout);
	free(t->moves.v);
	table_release(&t->listings, listing_free);
	free(t);
}

void move_cache_release(struct move_cache *cache)
{
	table_release(&cache->work_trees, tree_moves_free);
}

/* A remote's refs may be packed, but not their logs. */
static void list_remotes(const char *common, struct strings *out)
{
	char *pattern = path_join(common, "logs/refs/remotes/*");
	struct strings paths = { 0 };

	path_glob_last(pattern, &paths);
	EACH (path, paths)
		strings_add(out, path_base(*path));
	strings_release(&paths);
	free(pattern);
}

static struct tree_moves *tree_moves_at(struct move_cache *cache,
					const char *top)
{
	struct tree_moves *t = table_get(&cache->work_trees, span_of(top));
	struct strings remotes = { 0 };
	struct buf log = { 0 };

	if (t)
		return t;
	t = xcalloc(1, sizeof(*t));
	table_put(&cache->work_trees, span_of(top), t);
	if (git_layout_around(top, &t->layout) && str_eq(t->layout.top, top)) {
		list_remotes(t->layout.common, &remotes);
		head_log_read(&log, top);
		head_log_moves(buf_span(&log), &remotes, &t->moves);
	}
	strings_release(&remotes);
	buf_release(&log);
	return t;
}

/* The id that a commit has for a path, or all zeros. */
static struct git_id id_at(struct tree_moves *t, struct git_id id,
			   const char *path)
{
	struct span rest = span_of(path), name;

	while (*id.s && span_cut(&rest, '/', &name)) {
		struct git_listing *list =
			table_get(&t->listings, span_of(id.s));

		if (!list) {
			list = xmalloc(sizeof(*list));
			free(git_listing_read(t->layout.common, &id, list));
			table_put(&t->listings, span_of(id.s), list);
		}
		id = (struct git_id){ 0 };
		EACH (entry, *list)
			if (span_is(name, entry->name))
				id = entry->id;
	}
	return id;
}

/* The list is empty if the record lacks the content. */
static json_object *ids_of(struct store *s, const struct tree_file *f)
{
	struct buf content = { 0 };
	json_object *ids;

	if (!f)
		return NULL;
	if (f->link)
		buf_adds(&content, f->link);
	ids = f->link || (f->type == TREE_FILE &&
			  !blob_read(s, &f->hash, &content))
		      ? git_blob_ids(buf_span(&content))
		      : json_object_new_array();
	buf_release(&content);
	return ids;
}

static void add_changed(struct file_id_list *out, struct store *s,
			const struct version *v, struct tree_pair at)
{
	const struct tree_file *f = at.b ? at.b : at.a;
	const char *below;
	char *path;

	if (!f || (at.a && at.b && digest_eq(&at.a->hash, &at.b->hash) &&
		   str_eq(at.a->link, at.b->link)))
		return;
	path = version_file_path(v, f->path);
	if ((below = path_below(path, v->work_tree)))
		PUSH(*out, (struct file_ids){ xstrdup(below), ids_of(s, at.a),
					      ids_of(s, at.b) });
	free(path);
}

static void list_changed(struct file_id_list *out, struct store *s,
			 const struct version *previous,
			 const struct version *v)
{
	struct version_files before = { 0 }, after = { 0 };
	struct tree_pair at = { 0 };

	/* To git, every file of an item that has moved is new. */
	if (str_eq(previous->path, v->path))
		version_read_files(s, previous, &before);
	version_read_files(s, v, &after);
	while (out->n < FILES_MAX &&
	       tree_next_pair(&at, &before.tree, &after.tree))
		add_changed(out, s, v, at);
	version_files_release(&before);
	version_files_release(&after);
}

static bool has_id(json_object *ids, const struct git_id *id)
{
	JSON_EACH (it, ids)
		if (json_is(it.v, "", id->s))
			return true;
	return !ids && !*id->s;
}

/*
 * Did the move change a file that the version changed? A file may have local
 * edits on one side. But a move of the same second as the previous version may
 * have come before that, and then only the earlier side tells.
 */
static bool explains(struct tree_moves *t, const struct head_move *m,
		     const struct file_id_list *files, bool surely_later)
{
	EACH (f, *files) {
		struct git_id old = id_at(t, m->old, f->path);
		struct git_id new = id_at(t, m->new, f->path);

		if (!str_eq(old.s, new.s) &&
		    (has_id(f->before, &old) ||
		     (surely_later && has_id(f->after, &new))))
			return true;
	}
	return false;
}

/* Is each file as the move left it, as far as the record can say? */
static bool accounts_for_all(struct tree_moves *t, const struct head_move *m,
			     const struct file_id_list *files)
{
	EACH (f, *files) {
		struct git_id new = id_at(t, m->new, f->path);

		if (!has_id(f->after, &new) &&
		    (!f->after || json_count(f->after)))
			return false;
	}
	return true;
}

bool version_is_by_session(struct store *s, const struct version *v)
{
	struct writer w;
	bool known;

	attribution_writer(s, v->skill, v->number, &w);
	known = w.harness;
	writer_release(&w);
	return known;
}

enum moved_by version_moved_by(struct move_cache *cache, struct store *s,
			       const struct version *v)
{
	enum moved_by by = MOVED_BY_NOTHING;
	struct file_id_list files = { 0 };
	struct version previous;
	struct tree_moves *t;
	int64_t earliest;
	size_t tried = 0;
	bool whole = false;

	if (!v->work_tree)
		return by;
	t = tree_moves_at(cache, v->work_tree);
	earliest = version_previous(s, v, &previous)
			   ? previous.time / SECOND
			   : v->since / SECOND - HEAD_LAG;
	for (size_t i = t->moves.n; i-- && tried < MOVES_MAX;) {
		const struct head_move *m = &t->moves.v[i];

		if (m->ended < earliest || by == MOVED_BY_PULL)
			break;
		if (m->began > v->time / SECOND + HEAD_LAG)
			continue;
		if (!tried++)
			list_changed(&files, s, &previous, v);
		if (explains(t, m, &files, m->ended > earliest))
			by = m->pull ? MOVED_BY_PULL : MOVED_BY_SWITCH;
		whole = whole || accounts_for_all(t, m, &files);
	}
	/* A switch says nothing, so it must not cover a session's edit. */
	if (by == MOVED_BY_SWITCH && !whole && version_is_by_session(s, v))
		by = MOVED_BY_NOTHING;
	EACH (f, files) {
		free(f->path);
		json_object_put(f->before);
		json_object_put(f->after);
	}
	free(files.v);
	version_release(&previous);
	return by;
}
