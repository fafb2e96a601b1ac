#include "agent/revoke/revoked_text.h"

#include "agent/store/blob.h"
#include "agent/store/blob_refs.h"
#include "agent/store/intact.h"
#include "agent/store/revocation.h"
#include "scanner/base/error.h"
#include "scanner/match/match.h"
#include "scanner/match/prefilter.h"

/* Lines are matched about this many bytes at a time, to bound the memory. */
#define BATCH (256 * (size_t)1024)

/* A line of this many words that comes back whole is no chance. */
#define LINE_WORDS 6

/* Nor is a copy of this many, over several lines. */
#define WRAPPED_WORDS 16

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

/* The search for a revocation's latest entry of remnants that is intact. */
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
	/* No pass ends before it has stored its remnants. */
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

static bool any_line(void *context, size_t line, size_t source)
{
	(void)context, (void)line, (void)source;
	return true;
}

static size_t words_of(const struct query *d, size_t line)
{
	return d->lines.v[line].end - d->lines.v[line].first;
}

/* A sentence that has been wrapped is still one, over its short lines. */
static void match_wrapped(const struct query *d, const struct matches *matches,
			  uint8_t *out)
{
	const struct match *v = matches->v;

	for (size_t first = 0, end; first < matches->n;
	     first = MAX(end, first + 1)) {
		size_t words = 0;

		for (end = first;
		     end < matches->n && v[end].link == LINK_STRONG &&
		     v[end].line == v[first].line + end - first;
		     end++)
			words += words_of(d, v[end].line) *
				 (size_t)v[end].score / 100;
		for (size_t i = first; words >= WRAPPED_WORDS && i < end; i++)
			out[v[i].line] = LIKE_SENTENCE;
	}
}

static void match_print(const struct query *d,
			const struct fingerprint_index *fingerprint,
			uint8_t *out)
{
	struct match_source source = { .hits = xmalloc(d->words.n),
				       .size = fingerprint->count };
	struct matches matches = { 0 };

	fingerprint_index_probe(fingerprint, d->grams, d->words.n, source.hits);
	match_lines(&matches, d, &source, 1, any_line, NULL);
	EACH (match, matches)
		if (is_sentence(d, match))
			out[match->line] = LIKE_SENTENCE;
	match_wrapped(d, &matches, out);
	free(matches.v);
	free(source.hits);
}

static void match_batch(const struct revoked_text *m, struct query *d,
			const struct span *lines, uint8_t *out)
{
	query_finish(d);
	for (size_t i = 0; i < d->lines.n; i++)
		if (table_get(&m->texts, span_trim(lines[i])))
			out[i] = words_of(d, i) < LINE_WORDS ? LIKE_SCRAP
							     : LIKE_SENTENCE;
	EACH (fingerprint, m->indexes)
		match_print(d, fingerprint, out);
	query_release(d);
}

uint8_t *revoked_text_match(const struct revoked_text *m,
			    const struct hasher *hasher,
			    const struct span *lines, size_t n)
{
	uint8_t *out = xcalloc(n, 1);

	for (size_t first = 0, end = 0; first < n; first = end) {
		struct query d = { .hasher = hasher };

		for (size_t bytes = 0; end < n && bytes < BATCH; end++) {
			query_add(&d, span_trim(lines[end]), end > first);
			bytes += lines[end].n;
		}
		match_batch(m, &d, lines + first, out + first);
	}
	return out;
}
