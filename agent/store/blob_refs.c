#include "agent/store/blob_refs.h"

#include "agent/store/blob.h"
#include "scanner/base/error.h"

#define FIELD "blobs"

void blob_refs_add(json_object *body, const struct digest *hash)
{
	json_object *list = json_get(body, FIELD);

	if (!list)
		list = json_set_array(body, FIELD);
	json_add(list, json_object_new_string(digest_hex(hash).s));
}

static bool version_refs(struct store *s, const struct entry *e,
			 blob_ref_fn *fn, void *context)
{
	struct version v;
	struct tree tree = { 0 };
	struct buf bytes = { 0 };
	bool ok = version_from_entry(&v, e);
	struct blob_ref blob = { ROLE_TREE, v.tree, e, &v, NULL, 0 };

	ok = ok && fn(context, &blob) && !blob_read(s, &v.tree, &bytes) &&
	     tree_decode(&tree, buf_span(&bytes));
	blob.role = ROLE_LINES;
	blob.hash = v.lines;
	ok = ok && fn(context, &blob);
	for (size_t i = 0; ok && i < tree.n; i++) {
		const struct tree_file *f = &tree.v[i];

		blob = (struct blob_ref){
			ROLE_FILE, f->hash, e, &v, f->path, i
		};
		ok = !tree_has_content(f) || fn(context, &blob);
	}
	tree_release(&tree);
	buf_release(&bytes);
	version_release(&v);
	return ok;
}

bool blob_refs_of(struct store *s, const struct entry *e, blob_ref_fn *fn,
		  void *context)
{
	struct blob_ref blob = { .role = ROLE_LISTED, .entry = e };
	json_object *body;
	bool ok;

	if (span_is(e->type, ENTRY_VERSION))
		return version_refs(s, e, fn, context);
	/* Most entries list no blob, and parsing costs more than searching. */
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

struct blob_walk {
	struct store *store;
	blob_ref_fn *fn;
	void *context;
	int rc;
};

static bool visit(void *context, const struct entry *e)
{
	struct blob_walk *w = context;

	if (!blob_refs_of(w->store, e, w->fn, w->context))
		w->rc = error_fault("cannot tell what entry %lld holds; run "
				    "'skilltrail verify'",
				    (long long)e->seq);
	return w->rc == 0;
}

int blob_refs_each(struct store *s, blob_ref_fn *fn, void *context)
{
	struct blob_walk w = { s, fn, context, 0 };

	chain_each(s, 0, visit, &w);
	return store_failed(s) ? -1 : w.rc;
}
