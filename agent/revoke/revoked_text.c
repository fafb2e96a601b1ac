#include "agent/revoke/revoked_text.h"

#include "agent/store/blob.h"
#include "agent/store/blob_refs.h"
#include "agent/store/intact.h"
#include "agent/store/revocation.h"
#include "scanner/base/error.h"
#include "scanner/match/match.h"

/* Lines are matched about this many bytes at a time, to bound the memory. */
#define BATCH (256 * (size_t)1024)

static void drop_indexes(struct revoked_text *m)
{
	while (m->indexes.n)
		fingerprint_index_release(&m->indexes.v[--m->indexes.n]);
}

static void add_index(struct revoked_text *m, const struct buf *fingerprint)
{
	struct fingerprint_index x;

	fingerprint_index_init(&x, buf_span(fingerprint));
	PUSH(m->indexes, x);
}

void revoked_text_release(struct revoked_text *m)
{
	drop_indexes(m);
	free(m->indexes.v);
	EACH (fingerprint, m->fingerprints)
		buf_release(fingerprint);
	free(m->fingerprints.v);
	free(m->file_hashes.v);
	buf_release(&m->lines);
	buf_release(&m->fingerprint);
	table_release(&m->texts, NULL);
	*m = (struct revoked_text){ 0 };
}

/* What has been forgotten on purpose is missing, but is no fault. */
static int read_part(struct revoked_text *m, struct store *s, json_object *hex,
		     struct buf *out)
{
	struct digest hash = { 0 };
	const char *fault;

	digest_from_hex(json_text(hex, ""), &hash);
	if (!(fault = blob_read(s, &hash, out)))
		return 0;
	m->missing = true;
	if (str_eq(fault, BLOB_FORGOTTEN))
		return 0;
	return error_fault("what was kept of a revoked source is %s; run "
			   "'skilltrail verify'",
			   fault);
}

/* The search for a revocation's latest entry of revoked text that is intact. */
struct latest {
	int64_t revocation;
	json_object *body;
	bool damaged; /* there may have been a later one */
};

static bool take_latest(void *context, const struct entry *e)
{
	struct latest *found = context;
	json_object *body;

	if (e->seq < found->revocation)
		return false;
	if (!entry_is_intact(e)) {
		found->damaged = true;
		return true;
	}
	body = json_parse(e->body, NULL);
	if (json_int(body, "revocation") == found->revocation)
		found->body = json_object_get(body);
	json_object_put(body);
	return !found->body;
}

static struct latest find_latest(struct store *s, int64_t revocation)
{
	struct latest found = { .revocation = revocation };
	json_object *closure;

	if (!revocation)
		return found;
	chain_each_of(s, ENTRY_REVOKED_TEXT, take_latest, &found);
	/* No pass ends before it has stored its revoked text. */
	if (!found.body &&
	    (closure = revocation_latest(s, ENTRY_CLOSURE, revocation))) {
		found.damaged = true;
		json_object_put(closure);
	}
	return found;
}

int revoked_text_load(struct revoked_text *m, struct store *s,
		      int64_t revocation, int64_t key)
{
	struct latest found = find_latest(s, revocation);
	json_object *body = found.body;
	int rc = body ? read_part(m, s, json_get(body, "lines"), &m->lines) : 0;
	struct span rest = buf_span(&m->lines), line;

	if (found.damaged) {
		m->missing = true;
		rc = error_fault(
			"what was kept of a revoked source is damaged; "
			"run 'skilltrail verify'");
	}
	m->key = key;
	while (span_cut(&rest, '\n', &line))
		table_add(&m->texts, line);
	JSON_EACH (hex, json_get(body, "prints")) {
		struct buf fingerprint = { 0 };

		if (json_int(body, "key") == key)
			rc |= read_part(m, s, hex.v, &fingerprint);
		else
			m->missing = true;
		if (fingerprint.n)
			PUSH(m->fingerprints, fingerprint);
		else
			buf_release(&fingerprint);
	}
	m->reduced = m->missing || json_true(body, "reduced");
	JSON_EACH (hex, json_get(body, "wholes")) {
		struct digest hash;

		if (digest_from_hex(json_text(hex.v, ""), &hash))
			PUSH(m->file_hashes, hash);
	}
	json_object_put(body);
	return rc;
}

void revoked_text_finish(struct revoked_text *m, const struct hasher *hasher)
{
	fingerprint_make(&m->fingerprint, hasher, buf_span(&m->lines),
			 span_of(""));
	drop_indexes(m);
	add_index(m, &m->fingerprint);
	EACH (fingerprint, m->fingerprints)
		add_index(m, fingerprint);
}

json_object *revoked_text_encode(const struct revoked_text *m)
{
	json_object *o = json_object_new_object();
	json_object *fingerprints = json_set_array(o, "prints");
	json_object *file_hashes = json_set_array(o, "wholes");

	json_set_int(o, "key", m->key);
	json_set_bool(o, "reduced", m->reduced);
	json_set(o, "lines", json_escaped(buf_span(&m->lines)));
	EACH (fingerprint, m->fingerprints)
		json_add(fingerprints, json_escaped(buf_span(fingerprint)));
	EACH (hash, m->file_hashes)
		json_add(file_hashes,
			 json_object_new_string(digest_hex(hash).s));
	return o;
}

static json_object *keep(struct store *s, json_object *body,
			 json_object *escaped)
{
	struct buf bytes = { 0 };
	struct digest hash;

	json_unescape(&bytes, json_text(escaped, ""));
	hash = blob_add(s, buf_span(&bytes));
	blob_refs_add(body, &hash);
	buf_release(&bytes);
	return json_object_new_string(digest_hex(&hash).s);
}

void revoked_text_append(struct store *s, int64_t revocation,
			 json_object *request)
{
	struct latest last = find_latest(s, revocation);
	json_object *body = json_object_new_object(), *fingerprints;

	json_set_int(body, "revocation", revocation);
	json_set_int(body, "key", json_int(request, "key"));
	if (json_true(request, "reduced"))
		json_set_bool(body, "reduced", true);
	json_set(body, "wholes", json_object_get(json_get(request, "wholes")));
	fingerprints = json_set_array(body, "prints");
	JSON_EACH (fingerprint, json_get(request, "prints"))
		json_add(fingerprints, keep(s, body, fingerprint.v));
	json_set(body, "lines", keep(s, body, json_get(request, "lines")));
	/* A search that is taken up after a crash may find just the same. */
	if (last.damaged || !json_object_equal(body, last.body))
		chain_add(s, ENTRY_REVOKED_TEXT, 0, 0, json_object_get(body));
	json_object_put(body);
	json_object_put(last.body);
}

bool revoked_text_has_file(const struct revoked_text *m,
			   const struct digest *hash)
{
	EACH (whole, m->file_hashes)
		if (digest_eq(whole, hash))
			return true;
	return false;
}

static void match_batch(const struct revoked_text *m, const struct query *q,
			const struct span *lines, uint8_t *out)
{
	size_t same = match_rules[MATCH_REVOKED].same;
	struct match_source source = { .hits = xmalloc(q->words.n) };
	struct matches matches = { 0 };

	for (size_t i = 0; i < q->lines.n; i++)
		if (table_get(&m->texts, span_trim(lines[i])))
			out[i] = query_words(q, i) < same ? LIKE_SCRAP
							  : LIKE_SENTENCE;
	EACH (index, m->indexes) {
		source.size = index->count;
		fingerprint_index_probe(index, q->grams, q->words.n,
					source.hits);
		match_lines(&matches, MATCH_REVOKED, q, &source, 1, NULL, NULL);
		EACH (match, matches)
			out[match->line] = LIKE_SENTENCE;
	}
	free(source.hits);
	free(matches.v);
}

uint8_t *revoked_text_match(const struct revoked_text *m,
			    const struct hasher *hasher,
			    const struct span *lines, size_t n)
{
	uint8_t *out = xcalloc(n, 1);

	for (size_t first = 0, end = 0; first < n; first = end) {
		struct query q;

		query_init(&q, hasher, NULL);
		for (size_t bytes = 0; end < n && bytes < BATCH; end++) {
			query_add(&q, span_trim(lines[end]), end > first);
			bytes += lines[end].n;
		}
		query_finish(&q);
		match_batch(m, &q, lines + first, out + first);
		query_release(&q);
	}
	return out;
}
