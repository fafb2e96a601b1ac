#include "agent/pack/arrival.h"

#include <sys/stat.h>

#include "agent/pack/dropped.h"
#include "agent/store/composed.h"
#include "scanner/base/path.h"
#include "scanner/pack/folder_hash.h"

/* How many of a skill's newest versions are considered. */
#define CANDIDATES_MAX 32

void arrival_tree(struct store *s, const struct version *v, struct tree *out)
{
	struct buf bytes = { 0 };

	*out = (struct tree){ 0 };
	blob_read(s, &v->tree, &bytes);
	if (!tree_decode(out, buf_span(&bytes)))
		tree_release(out);
	buf_release(&bytes);
}

static bool load_file(void *store, const struct tree_file *f, struct buf *out)
{
	return blob_read(store, &f->hash, out) == BLOB_SOUND;
}

static bool has_hash(struct store *s, const struct version *v, const char *hash)
{
	struct tree tree;
	bool has;

	if (!folder_hash_is(hash))
		return false;
	arrival_tree(s, v, &tree);
	has = folder_hash_matches(hash, &tree, load_file, s);
	tree_release(&tree);
	return has;
}

static bool is_typed(struct store *s, const struct version *v)
{
	return composed_any(s, (struct version_id){ v->skill, v->number });
}

/*
 * Counts what the edit added and is lost, or else what it removed and is back.
 */
static size_t count_undone(struct store *s, const struct edit_history *h,
			   bool returned)
{
	struct dropped_files files = { 0 };
	size_t n = 0;

	dropped_find(&files, blob_load, s, h);
	EACH (f, files) {
		n += f->remark && !returned;
		EACH (line, f->lines)
			n += line->returned == returned;
	}
	dropped_release(&files);
	return n;
}

bool arrival_overwrites(struct store *s, const struct claim *c,
			const struct version *v, const struct version *later)
{
	struct tree original, edited, after;
	struct edit_history undoing = { &original, &edited, &edited,
					&original };
	struct edit_history actual = { &original, &edited, &edited, &after };
	struct version previous;
	size_t whole = 0, undone = 0;

	if (later->change == CHANGE_REMOVED || later->operation ||
	    later->written < c->written ||
	    later->written - c->written >= INSTALL_TIME || is_typed(s, later) ||
	    !version_previous(s, v, &previous))
		return false;
	arrival_tree(s, &previous, &original);
	arrival_tree(s, v, &edited);
	arrival_tree(s, later, &after);
	/*
	 * A claim with a new hash is not about the old files. Removed lines
	 * count only if none was added, since an update may change those too.
	 */
	if (original.n && (!c->hash || !pack_same_files(s, &previous, later)))
		for (int returned = 0; returned < 2 && !whole; returned++) {
			whole = count_undone(s, &undoing, returned);
			undone = count_undone(s, &actual, returned);
		}
	tree_release(&original);
	tree_release(&edited);
	tree_release(&after);
	version_release(&previous);
	return whole && undone >= whole;
}

bool arrival_find(struct store *s, const struct claim *c,
		  const struct version *latest, int64_t after,
		  struct version *out, bool *proven)
{
	struct versions list = { 0 };
	struct version *best = NULL;

	*proven = false;
	versions_list(s, latest, 0, CANDIDATES_MAX, &list);
	EACH (v, list) {
		if (v->number <= after || v->change == CHANGE_REMOVED)
			continue;
		if ((*proven = has_hash(s, v, c->hash))) {
			best = v;
			break;
		}
		/* An edit made after the record may have the files in it. */
		if (after && (v->operation ||
			      (v->written < c->written && is_typed(s, v))))
			continue;
		if (!best || llabs(v->written - c->written) <
				     llabs(best->written - c->written))
			best = v;
	}
	/* The list is newest first. */
	for (struct version *v = best; v && !*proven && v > list.v; v--)
		if (arrival_overwrites(s, c, best, v - 1))
			best = v - 1;
	*out = best ? *best : (struct version){ 0 };
	if (best)
		*best = (struct version){ 0 };
	versions_release(&list);
	return out->number;
}

/* Unlike a version's own time, this is not moved by chmod(2) or a new link. */
bool arrival_saved_after(struct store *s, const struct version *latest,
			 int64_t time)
{
	bool after = false;
	struct tree tree;

	if (latest->written <= time)
		return false;
	arrival_tree(s, latest, &tree);
	for (size_t i = 0; i < tree.n && !after; i++) {
		char *path = version_file_path(latest, tree.v[i].path);
		struct stat st;

		after = lstat(path, &st) == 0 && clock_ms(st.st_mtim) > time;
		free(path);
	}
	tree_release(&tree);
	return after;
}

bool arrival_same_text(struct store *s, const struct version *a,
		       const struct version *b)
{
	const struct tree_file *f, *g;
	struct tree x, y;
	bool same;

	arrival_tree(s, a, &x);
	arrival_tree(s, b, &y);
	f = tree_main(&x);
	g = tree_main(&y);
	same = f && g && digest_eq(&f->hash, &g->hash);
	tree_release(&x);
	tree_release(&y);
	return same;
}

/*
 * The version that stood in the place before the install began, or NULL. Under
 * a watcher, one install may have made a removal and then several versions.
 */
static const struct version *
find_ousted(struct store *s, const struct versions *list, struct pack_member *m)
{
	const struct version *v = list->v;
	bool removed = false;

	for (size_t i = 1; i < list->n; i++) {
		const struct version *old = &list->v[i];
		bool recent = v->written - old->written < INSTALL_TIME;

		if (old->change == CHANGE_REMOVED) {
			if (!recent || old->operation)
				return NULL;
			removed = true;
		} else if (!arrival_same_text(s, old, v)) {
			return old;
		} else if (!recent || removed) {
			return NULL;
		} else {
			m->first = old->number;
		}
	}
	return NULL;
}

/* Did a pack have this very version on record as installed? */
static bool was_installed(struct pack_survey *sv, const struct version *v)
{
	const struct pack *p = pack_of(survey_tenures(sv), v->skill, v->number);
	const struct pack_member *m = p ? pack_member_of(p, v->skill) : NULL;

	return m && m->version == v->number;
}

void arrival_trace(struct pack_survey *sv, const struct pack *p,
		   const struct version *v, struct pack_member *m)
{
	struct versions list = { 0 };
	const struct version *ousted;
	const struct pack *owner;

	m->first = v->number;
	/* The source has then only changed its name. */
	if (v->previous && was_installed(sv, v))
		return;
	versions_list(sv->store, v, 0, CANDIDATES_MAX, &list);
	ousted = find_ousted(sv->store, &list, m);
	owner = ousted ? pack_of(survey_tenures(sv), v->skill, ousted->number)
		       : NULL;
	if (owner && !packs_share_source(owner, p)) {
		str_set(&m->replaced, pack_origin(owner));
	} else if (ousted && !owner && !v->operation &&
		   /* Until the first survey, no skill had a pack on record. */
		   (sv->seen_time || !store_get(sv->store, META_UPGRADED)) &&
		   /* One's own skill may be edited, and then committed. */
		   (p->record || (!str_eq(ousted->work_tree, v->work_tree) &&
				  !str_eq(ousted->inode, v->inode)))) {
		str_set(&m->replaced, "");
	}
	versions_release(&list);
}
