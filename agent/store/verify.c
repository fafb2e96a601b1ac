#include "agent/store/verify.h"

#include "agent/store/blob.h"
#include "agent/store/blob_refs.h"
#include "agent/store/checksum.h"
#include "agent/store/entry_hash.h"
#include "agent/store/erase.h"
#include "agent/store/rewrite.h"
#include "agent/store/schema.h"
#include "agent/store/sql.h"
#include "scanner/base/clock.h"

/* A key is trusted for the checkpoints before the entry that retired it. */
struct trusted_key {
	struct public_key key;
	int64_t retired; /* that entry, or 0 */
};

struct verifier {
	struct store *store;
	const struct trusted *trusted;
	struct chain_verdict *verdict;
	VEC(struct trusted_key) keys;
	VEC(bool) agrees;   /* for each checkpoint that has been reached */
	struct table sound; /* blobs, by hash */
	struct digests damaged;
	struct buf content;
	bool with_tables; /* the checks of verify_tables() are made too */
	bool salted;	  /* an entry of format 2 has been reached */
};

static void note_blob(void *context, const struct digest *hash, bool sound)
{
	struct verifier *vf = context;

	if (sound)
		table_add(&vf->sound, digest_span(hash));
	else
		PUSH(vf->damaged, *hash);
}

static bool is_excused(const struct blob_ref *blob, enum blob_fault fault)
{
	return !fault || (fault == BLOB_FORGOTTEN && blob->role >= ROLE_FILE);
}

static bool check_blob(void *context, const struct blob_ref *blob)
{
	struct verifier *vf = context;
	struct buf *reason = &vf->verdict->reason;
	enum blob_fault fault;

	if (table_get(&vf->sound, digest_span(&blob->hash)))
		return true;
	fault = blob_read(vf->store, &blob->hash, &vf->content);
	if (!fault)
		table_add(&vf->sound, digest_span(&blob->hash));
	if (is_excused(blob, fault))
		return true;
	if (store_failed(vf->store))
		return false;
	vf->verdict->content_lost = true;
	if (blob->role == ROLE_LISTED)
		buf_addf(reason, "its content %.12s",
			 digest_hex(&blob->hash).s);
	else
		buf_addf(reason, "%s of %s@%lld",
			 blob->role == ROLE_TREE    ? "the file list"
			 : blob->role == ROLE_LINES ? "the line map"
						    : blob->file,
			 blob->version->name, (long long)blob->version->number);
	buf_addf(reason, " is %s", blob_fault_name(fault));
	return false;
}

static bool check_tombstone(struct verifier *vf, const struct entry *e)
{
	struct digests erased = { 0 };
	bool ok =
		tombstone_from_entry(&erased, e) && rewrite_check_tombstone(e);

	EACH (hash, erased)
		if (ok && blob_exists(vf->store, hash)) {
			buf_addf(&vf->verdict->reason,
				 "the content %.12s that it erased is back",
				 digest_hex(hash).s);
			ok = false;
		}
	vf->verdict->forgotten += (int64_t)erased.n;
	free(erased.v);
	return ok;
}

/* Trust passes from the old key to the new, and the old key loses it. */
static void follow_rotation(struct verifier *vf, int64_t seq,
			    const struct signer_change *change)
{
	bool trusted = false;

	EACH (known, vf->keys)
		if (!known->retired &&
		    public_key_eq(&known->key, &change->old)) {
			known->retired = seq;
			trusted = true;
		}
	if (trusted)
		PUSH(vf->keys, (struct trusted_key){ change->new, 0 });
}

/* Compares a sound entry with the trusted head and checkpoints. */
static void compare_trusted(struct verifier *vf, const struct entry *e)
{
	const struct trusted *t = vf->trusted;

	if (t->head && digest_eq(t->head, &e->hash))
		vf->verdict->head_at = e->seq;
	for (size_t i = vf->agrees.n; i < t->checkpoints.n; i++) {
		const struct head *head = &t->checkpoints.v[i].head;

		if (head->seq > e->seq)
			break;
		PUSH(vf->agrees,
		     head->seq == e->seq && digest_eq(&head->hash, &e->hash));
	}
}

static bool check_body(struct verifier *vf, const struct entry *e)
{
	bool new_key = span_is(e->type, ENTRY_SIGNER);
	struct signer_change change;

	if (new_key && !signer_from_entry(&change, e)) {
		buf_adds(&vf->verdict->reason,
			 "its key or its signature is not valid");
		return false;
	}
	if (vf->with_tables && span_is(e->type, ENTRY_ATTRIBUTION) &&
	    !source_index_check(vf->store, e)) {
		buf_adds(&vf->verdict->reason,
			 "the table 'mention' lacks one of its sources");
		return false;
	}
	if ((span_is(e->type, ENTRY_FORGET) && !check_tombstone(vf, e)) ||
	    !blob_refs_of(vf->store, e, check_blob, vf))
		return false;
	vf->verdict->keys_lost += new_key && !change.endorsed;
	if (new_key && change.endorsed)
		follow_rotation(vf, e->seq, &change);
	compare_trusted(vf, e);
	return true;
}

static bool check_entry(void *context, const struct entry *e)
{
	struct verifier *vf = context;
	struct chain_verdict *v = vf->verdict;

	if (e->seq != v->head.seq + 1)
		buf_adds(&v->reason, e->seq > v->head.seq
					     ? "it is missing"
					     : "another comes before it");
	else if (!digest_eq(&e->prev, &v->head.hash))
		buf_adds(&v->reason, "it does not follow from the one before");
	else if (!entry_is_intact(e))
		buf_adds(&v->reason,
			 e->original.n && !entry_is_well_formed(e)
				 ? "it was rewritten, but not as 'forget' does"
				 : "it does not match its hash");
	else if (!rewrite_is_on_record(vf->store, e))
		buf_adds(&v->reason, "it is not as a tombstone left it");
	else if (vf->salted && entry_is_format_1(e))
		buf_adds(&v->reason, "it has format 1, but follows format 2");
	else if (!check_body(vf, e) && !v->reason.n)
		buf_adds(&v->reason, "it cannot be read");
	if (v->reason.n)
		return false;
	v->head = (struct head){ e->seq, e->hash };
	if (!v->entries++)
		v->id = e->hash;
	v->rewritten += e->original.n != 0;
	vf->salted = !entry_is_format_1(e);
	return true;
}

static void explain_mismatch(const struct checkpoint *c, bool trusted,
			     struct chain_verdict *v)
{
	v->state = CHAIN_TRUNCATED;
	if (c->head.seq > v->entries) {
		v->bad = v->entries + 1;
		buf_addf(&v->reason,
			 "it is missing; the record was cut short or replaced, "
			 "as it had %lld entries",
			 (long long)c->head.seq);
	} else {
		v->bad = MIN(v->signed_to + 1, c->head.seq);
		buf_adds(&v->reason, "it");
		if (v->bad < c->head.seq)
			buf_addf(&v->reason, ", or one up to entry %lld,",
				 (long long)c->head.seq);
		buf_adds(&v->reason, " has been replaced since it was signed");
	}
	buf_addf(&v->reason, " on %s (checkpoint on line %zu%s)",
		 clock_iso(c->time).s, c->line,
		 trusted ? "" : ", not by a trusted key");
}

/*
 * A checkpoint by an unknown key proves nothing, but may still disagree. If it
 * were skipped, cutting the chain before a rotation would silence all that the
 * new key has signed.
 */
static bool check_trusted(struct verifier *vf)
{
	const struct trusted *t = vf->trusted;
	struct chain_verdict *v = vf->verdict;

	for (size_t i = 0; i < t->checkpoints.n; i++) {
		const struct checkpoint *c = &t->checkpoints.v[i];
		enum signature_status signature = SIGNATURE_UNKNOWN_KEY;

		EACH (known, vf->keys)
			if (signature == SIGNATURE_UNKNOWN_KEY &&
			    (!known->retired || c->head.seq < known->retired))
				signature = checkpoint_check(c, &known->key);
		if (signature == SIGNATURE_BAD) {
			buf_addf(&v->reason,
				 "the checkpoint on line %zu has a bad "
				 "signature",
				 c->line);
			return false;
		}
		if (i >= vf->agrees.n || !vf->agrees.v[i]) {
			explain_mismatch(c, signature == SIGNATURE_GOOD, v);
			return false;
		}
		if (signature == SIGNATURE_GOOD) {
			v->signed_to = c->head.seq;
			v->good++;
		} else {
			v->untrusted++;
		}
	}
	if (v->untrusted && !v->good) {
		buf_adds(&v->reason,
			 "no checkpoint is signed by a trusted key");
	} else if (t->head && !v->head_at) {
		v->state = CHAIN_TRUNCATED;
		buf_addf(&v->reason,
			 "the given head is not among the %lld entries; the "
			 "record was cut short or replaced",
			 (long long)v->entries);
	}
	return !v->reason.n;
}

static bool check_length(struct store *s, struct chain_verdict *v)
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

static void explain_intact(struct chain_verdict *v)
{
	int64_t anchored = MAX(v->signed_to, v->head_at);
	struct buf *out = &v->reason;

	buf_addf(out, "entries %lld to %lld agree", (long long)MAX(v->since, 1),
		 (long long)v->entries);
	if (v->head_at)
		buf_addf(out, ", and the given head is entry %lld",
			 (long long)v->head_at);
	if (v->good)
		buf_addf(out, ", and %zu checkpoint%s them up to entry %lld",
			 v->good, v->good == 1 ? " signs" : "s sign",
			 (long long)v->signed_to);
	if (!anchored)
		buf_adds(out, "; checked consistency only, since no "
			      "--checkpoint or --head was given");
	else if (anchored < v->entries)
		buf_addf(out, "; the %s were checked for consistency only",
			 v->since ? "later ones" : "rest");
	if (v->since > 1)
		buf_addf(out,
			 "; not checked: the entries before %lld, content "
			 "that only they hold, and the other tables",
			 (long long)v->since);
	else if (v->since)
		buf_adds(out, "; not checked: the other tables");
}

/* A rotation is signed by the old key, so it needs no sound chain around it. */
static bool follow_earlier_rotation(void *context, const struct entry *e)
{
	struct signer_change change;

	if (signer_from_entry(&change, e) && change.endorsed)
		follow_rotation(context, e->seq, &change);
	return true;
}

static bool take_as_sound(void *context, const struct entry *e)
{
	struct verifier *vf = context;

	vf->verdict->head.hash = e->hash;
	vf->salted = !entry_is_format_1(e);
	return false;
}

/*
 * Takes the entries before the earliest checkpoint on trust, and returns the
 * last of them. The checkpoint's own entry is hashed again like any new one.
 */
static int64_t skip_to_checkpoint(struct verifier *vf)
{
	struct chain_verdict *v = vf->verdict;
	struct store *s = vf->store;
	int64_t first =
		MIN(vf->trusted->checkpoints.v->head.seq, chain_head(s).seq);

	v->since = MAX(first, 1);
	v->entries = v->head.seq = v->since - 1;
	if (!v->entries)
		return INT64_MIN;
	chain_id(s, &v->id);
	chain_select(s, take_as_sound, vf, "WHERE seq = ?", INT(v->entries));
	chain_select(s, follow_earlier_rotation, vf,
		     "WHERE type = '" ENTRY_SIGNER "' AND skill = 0 AND "
		     "version = 0 AND seq < ? ORDER BY seq",
		     INT(v->since));
	return v->entries;
}

static bool check_store(struct verifier *vf)
{
	struct store *s = vf->store;
	struct chain_verdict *v = vf->verdict;
	int64_t skipped = INT64_MIN;

	if (vf->trusted->since)
		skipped = skip_to_checkpoint(vf);
	else
		blobs_check(s, note_blob, vf);
	chain_each(s, skipped, check_entry, vf);
	if (v->reason.n || store_failed(s)) {
		v->bad = v->entries + 1;
		return false;
	}
	if (!check_trusted(vf) || !check_length(s, v) ||
	    !schema_check(s, &v->reason))
		return false;
	if (vf->with_tables && !v->since &&
	    !(store_check_pages(s, &v->reason) &&
	      checksum_check(s, &v->reason)))
		return false;
	/* No entry refers to these blobs today, but a new version may. */
	if (vf->damaged.n)
		buf_addf(&v->reason,
			 "the content %.12s, which no entry holds, is damaged",
			 digest_hex(vf->damaged.v).s);
	return !vf->damaged.n && !store_failed(s);
}

/* The indexes are read in no order, so they should stay in memory. */
#define LARGE_CACHE "PRAGMA cache_size = -65536"
#define USUAL_CACHE "PRAGMA cache_size = -2000"

static void verify(struct store *s, const struct trusted *trusted,
		   bool with_tables, struct chain_verdict *v)
{
	static const struct trusted none;
	struct verifier vf = { .store = s,
			       .trusted = trusted ? trusted : &none,
			       .verdict = v,
			       .with_tables = with_tables };
	char *finding;

	*v = (struct chain_verdict){ .state = CHAIN_BROKEN };
	EACH (key, vf.trusted->keys)
		PUSH(vf.keys, (struct trusted_key){ *key, 0 });
	sql_script(s, LARGE_CACHE);
	if (check_store(&vf))
		v->state = v->entries ? CHAIN_INTACT : CHAIN_EMPTY;

	finding = buf_detach(&v->reason);
	if (v->bad)
		buf_addf(&v->reason, "entry %lld: ", (long long)v->bad);
	if (v->state == CHAIN_INTACT)
		explain_intact(v);
	else if (v->state == CHAIN_EMPTY)
		buf_adds(&v->reason, "there are no entries to check");
	else
		buf_adds(&v->reason,
			 store_failed(s) ? store_failure(s) : finding);

	free(finding);
	free(vf.keys.v);
	free(vf.agrees.v);
	free(vf.damaged.v);
	table_release(&vf.sound, NULL);
	buf_release(&vf.content);
	sql_script(s, USUAL_CACHE);
}

void verify_store(struct store *s, const struct trusted *trusted,
		  struct chain_verdict *v)
{
	verify(s, trusted, true, v);
}

void verify_record(struct store *s, const struct trusted *trusted,
		   struct chain_verdict *v)
{
	verify(s, trusted, false, v);
}

static bool check_indexed(void *store, const struct entry *e)
{
	if (!source_index_check(store, e))
		store_fail(store);
	return !store_failed(store);
}

bool verify_tables(struct store *s)
{
	struct buf reason = { 0 };
	bool sound;

	sql_script(s, LARGE_CACHE);
	chain_select(s, check_indexed, s,
		     "NOT INDEXED WHERE type = '" ENTRY_ATTRIBUTION "'", NONE);
	sound = store_exists(s) && store_check_pages(s, &reason) &&
		checksum_check(s, &reason) && !store_failed(s);
	buf_release(&reason);
	return sound;
}

struct hurt_search {
	struct store *store;
	struct table sound; /* blobs, by hash */
	struct buf content;
	struct version_ids *out;
};

static bool is_readable(void *context, const struct blob_ref *blob)
{
	struct hurt_search *h = context;
	enum blob_fault fault;

	if (table_get(&h->sound, digest_span(&blob->hash)))
		return true;
	if (!(fault = blob_read(h->store, &blob->hash, &h->content)))
		table_add(&h->sound, digest_span(&blob->hash));
	return is_excused(blob, fault);
}

static bool note_if_hurt(void *context, const struct entry *e)
{
	struct hurt_search *h = context;

	if (span_is(e->type, ENTRY_VERSION) &&
	    !blob_refs_of(h->store, e, is_readable, h))
		PUSH(*h->out, (struct version_id){ e->skill, e->version });
	return true;
}

void versions_hurt(struct store *s, int64_t seq, struct version_ids *out)
{
	struct hurt_search h = { .store = s, .out = out };

	chain_each(s, seq - 1, note_if_hurt, &h);
	table_release(&h.sound, NULL);
	buf_release(&h.content);
}

const char *chain_verdict_name(const struct chain_verdict *v)
{
	static const char *const names[] = { "INTACT", "EMPTY", "BROKEN",
					     "TRUNCATED" };

	return names[v->state];
}

void chain_verdict_describe(json_object *o, const struct chain_verdict *v)
{
	json_set_str(o, "state", chain_verdict_name(v));
	json_set_str(o, "chain_id", v->entries ? digest_hex(&v->id).s : NULL);
	json_set_int(o, "entries", v->entries);
	json_set(o, "since", v->since ? json_object_new_int64(v->since) : NULL);
	json_set(o, "bad", v->bad ? json_object_new_int64(v->bad) : NULL);
	json_set_str(o, "reason", buf_str(&v->reason));
	json_set_int(o, "anchored", MAX(v->signed_to, v->head_at));
	json_set_int(o, "checkpoints", (int64_t)v->good);
	json_set_int(o, "untrusted", (int64_t)v->untrusted);
	json_set_int(o, "forgotten", v->forgotten);
	json_set_int(o, "rewritten", v->rewritten);
	json_set_int(o, "keys_lost", v->keys_lost);
}

#define EVIDENCE_OF_SKILL \
	"WHERE type IN ('version', 'attribution', 'replay') AND skill = ? "

struct intact_check {
	struct store *store;
	bool with_index; /* the source index is checked too */
	bool damaged;
};

static bool check_intact(void *context, const struct entry *e)
{
	struct intact_check *c = context;

	c->damaged = !entry_is_intact(e) ||
		     !rewrite_is_on_record(c->store, e) ||
		     (c->with_index && span_is(e->type, ENTRY_ATTRIBUTION) &&
		      !source_index_check(c->store, e));
	return !c->damaged;
}

bool version_is_intact(struct store *s, int64_t skill, int64_t version)
{
	struct intact_check c = { .store = s };

	chain_select(s, check_intact, &c, EVIDENCE_OF_SKILL "AND version = ?",
		     INT(skill), INT(version));
	return !c.damaged;
}

bool skill_is_intact(struct store *s, int64_t skill)
{
	struct intact_check c = { .store = s, .with_index = true };

	chain_select(s, check_intact, &c, EVIDENCE_OF_SKILL, INT(skill));
	return !c.damaged;
}
