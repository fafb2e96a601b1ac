#include "agent/store/verify.h"

#include "agent/store/blob.h"
#include "agent/store/blob_refs.h"
#include "agent/store/checksum.h"
#include "agent/store/health.h"
#include "agent/store/source_index.h"
#include "agent/store/sql.h"
#include "agent/store/tombstone.h"

struct verifier {
	struct store *store;
	struct trusted *trusted;
	struct verdict *verdict;
	struct table sound; /* blobs */
	struct digests damaged;
	struct buf content;
};

static void note_blob(void *context, const struct digest *hash, bool sound)
{
	struct verifier *k = context;

	if (sound)
		table_add(&k->sound, digest_span(hash));
	else
		PUSH(k->damaged, *hash);
}

static void name_blob(struct buf *out, const struct blob_ref *blob)
{
	if (blob->role == ROLE_LISTED) {
		buf_addf(out, "its content %.12s", digest_hex(&blob->hash).s);
		return;
	}
	buf_addf(out, "%s of %s@%lld",
		 blob->role == ROLE_TREE    ? "the file list"
		 : blob->role == ROLE_LINES ? "the line map"
					    : blob->file,
		 blob->version->name, (long long)blob->version->number);
}

static bool check_held(void *context, const struct blob_ref *blob)
{
	struct verifier *k = context;
	const char *fault;

	if (table_get(&k->sound, digest_span(&blob->hash)))
		return true;
	fault = blob_read(k->store, &blob->hash, &k->content);
	if (!fault ||
	    (str_eq(fault, BLOB_FORGOTTEN) && blob->role >= ROLE_FILE))
		return true;
	if (!store_failed(k->store)) {
		name_blob(&k->verdict->reason, blob);
		buf_addf(&k->verdict->reason, " is %s", fault);
	}
	return false;
}

static bool check_tombstone(struct verifier *k, const struct entry *e)
{
	struct digests erased = { 0 };
	bool ok = tombstone_from_entry(&erased, e);

	EACH (hash, erased)
		if (ok && blob_exists(k->store, hash)) {
			buf_addf(&k->verdict->reason,
				 "the content %.12s that it erased is back",
				 digest_hex(hash).s);
			ok = false;
		}
	k->verdict->forgotten += (int64_t)erased.n;
	free(erased.v);
	return ok;
}

static bool check_body(struct verifier *k, const struct entry *e)
{
	bool new_key = span_is(e->type, ENTRY_SIGNER);
	struct signer_change change;

	if (new_key && !signer_from_entry(&change, e)) {
		buf_adds(&k->verdict->reason,
			 "its key or its signature is not valid");
		return false;
	}
	if (span_is(e->type, ENTRY_ATTRIBUTION) &&
	    !mentions_check(k->store, e)) {
		buf_adds(&k->verdict->reason,
			 "the table 'mention' lacks one of its sources");
		return false;
	}
	if ((span_is(e->type, ENTRY_FORGET) && !check_tombstone(k, e)) ||
	    !blob_refs_of(k->store, e, check_held, k))
		return false;
	k->verdict->keys_lost += new_key && !change.endorsed;
	trusted_meet(k->trusted, e, new_key ? &change : NULL);
	return true;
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
	else if (!check_body(k, e) && !v->reason.n)
		buf_adds(&v->reason, "it cannot be read");
	if (v->reason.n)
		return false;
	v->head = (struct head){ e->seq, hash };
	v->entries++;
	return true;
}

static bool check_chain(struct verifier *k)
{
	struct verdict *v = k->verdict;

	chain_each(k->store, INT64_MIN, check_entry, k);
	if (!v->reason.n && !store_failed(k->store))
		return true;
	v->bad = v->entries + 1;
	return false;
}

static bool check_length(struct store *s, struct verdict *v)
{
	int64_t appended = checksum_entries(s);

	if (appended == v->entries || store_failed(s))
		return !store_failed(s);
	v->bad = MAX(MIN(appended, v->entries), 0) + 1;
	if (appended > v->entries)
		v->state = CHAIN_TRUNCATED;
	buf_addf(&v->reason, "%s, which has appended %lld",
		 appended > v->entries
			 ? "it, or an earlier one, was removed behind the back "
			   "of skilltrail"
			 : "it was not appended by skilltrail",
		 (long long)appended);
	return false;
}

/* No query reads these today, but a version may come to hold one. */
static bool check_other_blobs(struct verifier *k)
{
	if (k->damaged.n)
		buf_addf(&k->verdict->reason,
			 "the content %.12s, which no entry holds, is damaged",
			 digest_hex(k->damaged.v).s);
	return !k->damaged.n;
}

static void explain_intact(const struct trusted *r, struct verdict *v)
{
	int64_t anchored = MAX(r->signed_to, r->head_at);
	struct buf *out = &v->reason;

	buf_addf(out, "entries 1 to %lld agree", (long long)v->entries);
	if (r->head_at)
		buf_addf(out, ", and the given head is entry %lld",
			 (long long)r->head_at);
	if (r->good)
		buf_addf(out, ", and %zu checkpoint%s them up to entry %lld",
			 r->good, r->good == 1 ? " signs" : "s sign",
			 (long long)r->signed_to);
	if (!anchored)
		buf_adds(out, "; checked consistency only, since no "
			      "--checkpoint or --head was given");
	else if (anchored < v->entries)
		buf_adds(out, "; the rest were checked for consistency only");
}

static void explain(struct store *s, const struct trusted *r, struct verdict *v)
{
	char *finding = buf_detach(&v->reason);

	if (v->bad)
		buf_addf(&v->reason, "entry %lld: ", (long long)v->bad);
	if (v->state == CHAIN_INTACT)
		explain_intact(r, v);
	else if (v->state == CHAIN_EMPTY)
		buf_adds(&v->reason, "there are no entries to check");
	else
		buf_adds(&v->reason,
			 store_failed(s) ? store_failure(s) : finding);
	free(finding);
}

void verify_store(struct store *s, struct trusted *r, struct verdict *v)
{
	struct trusted none = { 0 };
	struct verifier k = { .store = s,
			      .trusted = r ? r : &none,
			      .verdict = v };

	*v = (struct verdict){ .state = CHAIN_BROKEN };
	/* The indexes are read in no order, so they should stay in memory. */
	sql_script(s, "PRAGMA cache_size = -65536");
	blobs_check(s, note_blob, &k);
	if (check_chain(&k) && trusted_judge(k.trusted, v) &&
	    check_length(s, v) && schema_check(s, &v->reason) &&
	    health_check_all(s, &v->reason) && checksum_check(s, &v->reason) &&
	    check_other_blobs(&k) && !store_failed(s))
		v->state = v->entries ? CHAIN_INTACT : CHAIN_EMPTY;
	explain(s, k.trusted, v);
	table_release(&k.sound, NULL);
	free(k.damaged.v);
	buf_release(&k.content);
	sql_script(s, "PRAGMA cache_size = -2000");
}

const char *verdict_state_name(const struct verdict *v)
{
	static const char *const names[] = { "INTACT", "EMPTY", "BROKEN",
					     "TRUNCATED" };

	return names[v->state];
}

void verdict_describe(json_object *o, const struct verdict *v,
		      const struct trusted *r)
{
	json_set_str(o, "state", verdict_state_name(v));
	json_set_int(o, "entries", v->entries);
	json_set(o, "bad", v->bad ? json_object_new_int64(v->bad) : NULL);
	json_set_str(o, "reason", buf_str(&v->reason));
	json_set_int(o, "anchored", r ? MAX(r->signed_to, r->head_at) : 0);
	json_set_int(o, "checkpoints", r ? (int64_t)r->good : 0);
	json_set_int(o, "untrusted", r ? (int64_t)r->untrusted : 0);
	json_set_int(o, "forgotten", v->forgotten);
	json_set_int(o, "keys_lost", v->keys_lost);
}
