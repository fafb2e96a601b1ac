#include "agent/forget/copies.h"

#include <fts.h>

#include "agent/store/backup.h"
#include "agent/store/baseline.h"
#include "agent/store/erase.h"
#include "agent/store/runtime.h"
#include "agent/store/version.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/text/plain.h"

#define FILE_MAX (256 * MIB)

static void squeeze(struct buf *out, struct span text)
{
	char *to = buf_room(out, text.n);
	size_t n = 0;

	for (size_t i = 0; i < text.n; i++)
		if (!is_space(text.p[i]))
			to[n++] = text.p[i];
	buf_resize(out, n);
}

void needle_set_secret(struct needle *q, struct span secret)
{
	squeeze(&q->secret, secret);
}

bool needle_in(const struct needle *q, struct span content)
{
	struct buf scratch = { 0 }, text = { 0 };
	bool found;

	if (!q->secret.n)
		return false;
	squeeze(&text, plain_decode(content, &scratch));
	found = memmem(text.p, text.n, q->secret.p, q->secret.n);
	buf_release(&scratch);
	buf_release(&text);
	return found;
}

void remains_add(json_object *list, const char *where, const char *place)
{
	json_object *o = json_add_object(list);

	json_set_str(o, "where", where);
	json_set_str(o, "place", place);
}

static void look_in_file(json_object *list, const struct needle *q,
			 const char *where, const char *path)
{
	struct buf content = { 0 };
	struct digest hash;

	if (file_read(path, &content, FILE_MAX) < 0) {
		remains_add(list, "unread", path);
	} else {
		hash = digest_of(buf_span(&content));
		if (table_get(q->hashes, digest_span(&hash)) ||
		    needle_in(q, buf_span(&content)))
			remains_add(list, where, path);
	}
	buf_release(&content);
}

/* The disk is read, since the stored copy may have been forgotten before. */
static void look_in_skills(json_object *list, struct store *s,
			   const struct needle *q)
{
	struct versions all = { 0 };

	versions_latest(s, &all);
	EACH (v, all) {
		struct tree tree;

		baseline_get(s, v->skill, &v->tree, &tree);
		EACH (f, tree) {
			char *path = path_join(v->path, f->path);

			if (table_get(q->hashes, digest_span(&f->hash)))
				remains_add(list, "live", path);
			else if (q->secret.n &&
				 (tree_has_content(f) || f->type == TREE_LARGE))
				look_in_file(list, q, "live", path);
			free(path);
		}
		tree_release(&tree);
	}
	versions_release(&all);
}

/* Only in its folders: closing one of SQLite's files would drop its locks. */
static void look_in_state(json_object *list, struct store *s,
			  const struct needle *q)
{
	char *top[] = { xstrdup(store_dir(s)), NULL };
	FTS *walk =
		fts_open(top, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
	FTSENT *e;

	while (walk && (e = fts_read(walk)))
		if (e->fts_level == 1 && str_eq(e->fts_name, RUNTIME_AREA))
			fts_set(walk, e, FTS_SKIP); /* `forget` erases these */
		else if (e->fts_info == FTS_F && e->fts_level > 1)
			look_in_file(list, q, "quarantine", e->fts_path);
		else if (e->fts_info == FTS_DNR)
			remains_add(list, "unread", e->fts_path);
	if (walk)
		fts_close(walk);
	free(top[0]);
}

struct copy_search {
	json_object *list;
	const struct needle *needle;
};

static bool look_in_entry(void *context, const struct entry *e)
{
	const struct copy_search *k = context;

	if (needle_in(k->needle, e->name) || needle_in(k->needle, e->path) ||
	    needle_in(k->needle, e->body)) {
		char *place = xformat("entry %lld", (long long)e->seq);

		remains_add(k->list, "chain", place);
		free(place);
	}
	return true;
}

void remains_find(json_object *list, struct store *s, const struct needle *q)
{
	struct strings tables = { 0 };

	look_in_skills(list, s, q);
	look_in_state(list, s, q);
	if (!q->secret.n)
		return;
	chain_each(s, 0, look_in_entry, &(struct copy_search){ list, q });
	tables_holding(s, buf_span(&q->secret), &tables);
	EACH (table, tables)
		remains_add(list, "table", *table);
	strings_release(&tables);
}

void remains_in_backups(json_object *list, struct store *s, int64_t seq)
{
	struct strings dirs = { 0 };

	backups_since(s, seq, &dirs);
	EACH (dir, dirs)
		remains_add(list, "backup", *dir);
	strings_release(&dirs);
}
