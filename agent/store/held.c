#include "agent/store/held.h"

#include "agent/store/blob.h"
#include "scanner/base/log.h"

#define FIELD "blobs"

void held_add(json_object *body, const struct digest *hash)
{
	json_object *list = json_get(body, FIELD);

	if (!list)
		list = json_set_array(body, FIELD);
	json_add(list, json_object_new_string(digest_hex(hash).s));
}

static bool by_version(struct store *s, const struct entry *e, held_fn *fn,
		       void *context)
{
	struct version v;
	struct tree tree = { 0 };
	struct buf bytes = { 0 };
	bool ok =
		version_from_entry(&v, e) &&
		fn(context,
		   &(struct held_blob){ HELD_TREE, v.tree, e, &v, NULL, 0 }) &&
		!blob_read(s, &v.tree, &bytes) &&
		tree_decode(&tree, buf_span(&bytes)) &&
		fn(context,
		   &(struct held_blob){ HELD_LINES, v.lines, e, &v, NULL, 0 });

	EACH (f, tree)
		if (ok && tree_has_content(f))
			ok = fn(context,
				&(struct held_blob){ HELD_FILE, f->hash, e, &v,
						     f->path,
						     (size_t)(f - tree.v) });
	tree_release(&tree);
	buf_release(&bytes);
	version_release(&v);
	return ok;
}

bool held_by(struct store *s, const struct entry *e, held_fn *fn, void *context)
{
	struct held_blob blob = { .role = HELD_LISTED, .entry = e };
	json_object *body;
	bool ok;

	if (span_is(e->type, ENTRY_VERSION))
		return by_version(s, e, fn, context);
	/* Most entries hold none, and parsing costs more than hashing them. */
	if (!span_has(e->body, "\"" FIELD "\""))
		return true;
	body = json_parse(e->body, NULL);
	ok = body;
	JSON_EACH (item, json_get(body, FIELD))
		ok = ok && digest_from_hex(json_text(item.v, ""), &blob.hash) &&
		     fn(context, &blob);
	json_object_put(body);
	return ok;
}

struct walk {
	struct store *store;
	held_fn *fn;
	void *context;
	int rc;
};

static bool visit(void *context, const struct entry *e)
{
	struct walk *w = context;

	if (!held_by(w->store, e, w->fn, w->context))
		w->rc = log_fault("cannot tell what entry %lld holds; run "
				  "'skilltrail verify'",
				  (long long)e->seq);
	return w->rc == 0;
}

int held_each(struct store *s, held_fn *fn, void *context)
{
	struct walk w = { s, fn, context, 0 };

	chain_each(s, 0, visit, &w);
	return store_failed(s) ? -1 : w.rc;
}
