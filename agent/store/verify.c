#include "agent/store/verify.h"

#include "agent/store/blob.h"
#include "agent/store/sql.h"
#include "agent/store/version.h"
#include "scanner/base/log.h"

struct verifier {
	struct store *store;
	const struct digest *anchor;
	struct verdict *verdict;
	struct table checked; /* blobs and trees */
	struct buf content;
};

static bool check_blob(struct verifier *k, const struct digest *hash,
		       const struct version *v, const char *what)
{
	const char *fault = blob_read(k->store, hash, &k->content);

	if (fault)
		buf_addf(&k->verdict->reason, "%s of %s@%lld is %s", what,
			 v->name, (long long)v->number, fault);
	return !fault;
}

/* A file may hold the bytes of a tree, which still has to be gone through. */
static bool is_new(struct verifier *k, const struct digest *hash, char role)
{
	struct {
		struct digest hash;
		char role;
	} key = { *hash, role };

	return table_add(&k->checked, KEY(key));
}

static bool check_tree(struct verifier *k, const struct version *v)
{
	struct tree tree = { 0 };
	bool ok = check_blob(k, &v->tree, v, "the file list");

	if (ok && !(ok = tree_decode(&tree, buf_span(&k->content))))
		buf_adds(&k->verdict->reason, "its file list cannot be read");
	EACH (f, tree)
		if (ok && tree_has_content(f) && is_new(k, &f->hash, 'f'))
			ok = check_blob(k, &f->hash, v, f->path);
	tree_release(&tree);
	return ok;
}

static bool check_content(struct verifier *k, const struct entry *e)
{
	struct version v;
	bool ok = version_from_entry(&v, e);

	if (!ok)
		buf_adds(&k->verdict->reason, "it cannot be read");
	ok = ok && (!is_new(k, &v.tree, 't') || check_tree(k, &v)) &&
	     check_blob(k, &v.lines, &v, "the line map");
	version_release(&v);
	return ok;
}

static bool check_entry(void *context, const struct entry *e)
{
	struct verifier *k = context;
	struct verdict *v = k->verdict;
	struct digest hash = chain_hash(e);

	if (e->seq != v->head.seq + 1)
		buf_adds(&v->reason, e->seq > v->head.seq
					     ? "it is missing"
					     : "another comes before it");
	else if (!digest_eq(&e->prev, &v->head.hash))
		buf_adds(&v->reason, "it does not follow from the one before");
	else if (!digest_eq(&e->hash, &hash))
		buf_adds(&v->reason, "it does not match its hash");
	else if (span_is(e->type, ENTRY_VERSION))
		check_content(k, e);
	if (v->reason.n) {
		v->bad = v->head.seq + 1;
		return false;
	}
	v->head = (struct head){ e->seq, hash };
	v->entries++;
	if (k->anchor && digest_eq(k->anchor, &hash))
		v->anchor = e->seq;
	return true;
}

/* Queries go through indexes, which could be made to leave entries out. */
static void check_indexes(struct store *s, struct buf *reason)
{
	sqlite3_stmt *q = sql_query(s, "PRAGMA integrity_check(entry)", NONE);

	if (!sql_row(s, q))
		return;
	if (!span_is(sql_bytes(q, 0), "ok")) {
		buf_adds(reason, "the database is damaged: ");
		buf_add(reason, sql_bytes(q, 0));
	}
	sql_stop(q);
}

void verify_store(struct store *s, const struct digest *anchor,
		  struct verdict *v)
{
	struct verifier k = { .store = s, .anchor = anchor, .verdict = v };

	*v = (struct verdict){ 0 };
	chain_each(s, INT64_MIN, check_entry, &k);
	if (!v->reason.n)
		check_indexes(s, &v->reason);
	if (s->failed && !v->reason.n)
		buf_adds(&v->reason, log_last_error());
	if (v->reason.n)
		v->state = CHAIN_BROKEN;
	else if (anchor && !v->anchor)
		v->state = CHAIN_TRUNCATED;
	else if (!v->entries)
		v->state = CHAIN_EMPTY;
	table_release(&k.checked, NULL);
	buf_release(&k.content);
}
