#include "agent/store/overlay.h"

#include "agent/store/blob.h"
#include "agent/store/sql.h"

void overlay_put(struct overlay *o, const struct digest *hash,
		 struct span content)
{
	struct buf *copy;

	if (table_get(&o->blobs, digest_span(hash)))
		return;
	copy = xcalloc(1, sizeof(*copy));
	buf_add(copy, content);
	table_put(&o->blobs, digest_span(hash), copy);
}

struct digest overlay_add(struct overlay *o, struct span content)
{
	struct digest hash = digest_of(content);

	overlay_put(o, &hash, content);
	return hash;
}

static void blob_free(void *blob)
{
	buf_release(blob);
	free(blob);
}

void overlay_release(struct overlay *o)
{
	version_release(&o->version);
	table_release(&o->blobs, blob_free);
}

static void load_content(void *store, const struct digest *hash,
			 struct buf *out)
{
	blob_read(store, hash, out);
}

static int read_version(struct store *s, int64_t skill, int64_t number,
			struct version_files *out)
{
	struct version v;
	int rc = version_get(s, skill, number, &v)
			 ? version_read_files(s, &v, out)
			 : 0;

	version_release(&v);
	return rc;
}

/* Keeps the files that an excerpt leaves out from being read as removed. */
static void pass_over(struct tree *old, const struct tree *excerpt)
{
	EACH (f, *old)
		if (!tree_find(excerpt, f->path))
			f->type = TREE_UNREAD;
}

int overlay_set_files(struct overlay *o, struct store *s,
		      const struct hasher *hasher, const struct tree *tree,
		      int64_t earlier, bool restoring)
{
	struct version *v = &o->version;
	struct version_files before = { 0 }, older = { 0 },
			     after = { .version = v->number, .tree = *tree };
	struct linemap_diff diff = { .hasher = hasher,
				     .load = load_content,
				     .context = s,
				     .before = &before,
				     .earlier = &older,
				     .restoring = restoring };
	struct buf bytes = { 0 };
	int rc = read_version(s, v->skill, v->previous, &before);

	if (earlier != v->previous)
		rc |= read_version(s, v->skill, earlier, &older);
	if (o->excerpt) {
		pass_over(&before.tree, tree);
		pass_over(&older.tree, tree);
	}
	tree_encode(tree, &bytes);
	v->tree = overlay_add(o, buf_span(&bytes));
	linemap_diff(&diff, &after);
	buf_resize(&bytes, 0);
	linemap_encode(&after.map, &bytes);
	v->lines = overlay_add(o, buf_span(&bytes));

	buf_release(&bytes);
	free(diff.changes.v);
	linemap_release(&after.map);
	version_files_release(&before);
	version_files_release(&older);
	return rc;
}

void overlay_attach(struct store *s, const struct overlay *o)
{
	s->overlay = o;
}
