#include "agent/revoke/screen.h"

#include "agent/store/blob.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/screen_rows.h"
#include "scanner/match/sieve.h"
#include "scanner/text/literals.h"
#include "scanner/text/plain.h"
#include "scanner/tree/masked.h"

/* Lines are screened about this many bytes at a time, to bound the memory. */
#define BATCH (256 * (size_t)1024)

/* What has been found in so many files is remembered. */
#define SCREENED_MAX 8192

struct loaded_row {
	int64_t revocation;
	bool covered;
	struct screen_head head;
	struct buf data;
	struct span keys; /* in `data` */
};

struct posting {
	uint32_t row, next;
};

/* From a key to the rows that have it, as linked lists counted from 1. */
struct postings {
	struct map first;
	VEC(struct posting) all;
};

struct screen {
	struct store *store;
	int64_t stamp, key;
	bool complete;
	struct hasher hasher;
	VEC(struct loaded_row) rows;
	struct map covered; /* by revocation */
	struct postings keys, lines;
	struct fingerprint_set fingerprints;
	VEC(struct buf) decrypted; /* which that set borrows */
	struct cipher cipher;
	struct literals literals;
	struct table screened; /* struct file_hits, by the file's hash */
};

/* What one file has of the revoked texts. */
struct file_hits {
	VEC(size_t) rows;	  /* that need a full check */
	struct screen_keys lines; /* the revoked ones, each once */
};

/* The screening of one file. */
struct text_screening {
	struct screen *screen;
	bool *found;		  /* for each row */
	struct screen_keys lines; /* the revoked ones that it has */
	struct map seen;	  /* the same */
};

#define EACH_POSTING(p, postings, key)                                       \
	for (const struct posting *p =                                       \
		     posting_at(postings, map_get(&(postings)->first, key)); \
	     p; p = posting_at(postings, p->next))

static const struct posting *posting_at(const struct postings *p, uint64_t n)
{
	return n ? &p->all.v[n - 1] : NULL;
}

static uint64_t key_at(struct span keys, size_t i)
{
	uint64_t key;

	memcpy(&key, keys.p + i * sizeof(key), sizeof(key));
	return key;
}

static void post(struct postings *p, struct span keys, size_t row)
{
	for (size_t i = 0; i < keys.n / sizeof(uint64_t); i++) {
		uint64_t *first = map_at(&p->first, key_at(keys, i));

		PUSH(p->all,
		     (struct posting){ (uint32_t)row, (uint32_t)*first });
		*first = p->all.n;
	}
}

static void postings_release(struct postings *p)
{
	map_release(&p->first);
	free(p->all.v);
}

static void add_fingerprint(struct screen *sc, struct span stored, size_t id)
{
	struct buf fingerprint = { 0 };

	fingerprint_decrypt(&fingerprint, &sc->cipher, stored);
	fingerprint_set_add(&sc->fingerprints, buf_span(&fingerprint), id);
	PUSH(sc->decrypted, fingerprint);
}

static void load_row(void *context, int64_t revocation, struct span data)
{
	struct screen *sc = context;
	struct loaded_row r = { .revocation = revocation };
	size_t id = sc->rows.n;
	enum screen_part part;
	struct span bytes;

	r.covered = screen_row_open(&data, &r.head) && r.head.key == sc->key;
	if (r.covered) {
		buf_add(&r.data, data);
		*map_at(&sc->covered, (uint64_t)revocation) = 1;
	}
	for (data = buf_span(&r.data); screen_row_next(&data, &part, &bytes);)
		if (part == PART_KEYS)
			post(&sc->keys, r.keys = bytes, id);
		else if (part == PART_LINES)
			post(&sc->lines, bytes, id);
		else if (part == PART_FINGERPRINT)
			add_fingerprint(sc, bytes, id);
		else
			literals_add(&sc->literals, bytes, id);
	PUSH(sc->rows, r);
}

static void file_hits_free(void *value)
{
	struct file_hits *hits = value;

	free(hits->rows.v);
	free(hits->lines.v);
	free(hits);
}

static void screen_release(struct screen *sc)
{
	EACH (r, sc->rows)
		buf_release(&r->data);
	free(sc->rows.v);
	map_release(&sc->covered);
	postings_release(&sc->keys);
	postings_release(&sc->lines);
	fingerprint_set_release(&sc->fingerprints);
	EACH (fingerprint, sc->decrypted)
		buf_release(fingerprint);
	free(sc->decrypted.v);
	cipher_release(&sc->cipher);
	literals_release(&sc->literals);
	table_release(&sc->screened, file_hits_free);
	hasher_release(&sc->hasher);
}

struct screen *screen_get(struct store *s)
{
	static struct screen sc;
	int64_t stamp = screen_rows_stamp(s), id;
	struct digest key = { 0 };

	fingerprint_key_read(s, &key);
	id = fingerprint_key_id(&key);
	if (!sc.complete || sc.stamp != stamp || sc.key != id) {
		if (sc.store)
			screen_release(&sc);
		sc = (struct screen){ .stamp = stamp, .key = id };
		hasher_init(&sc.hasher, &key);
		cipher_init(&sc.cipher, &key);
		sc.complete = stamp && screen_rows_each(s, load_row, &sc);
	}
	if (sc.screened.n > SCREENED_MAX)
		table_release(&sc.screened, file_hits_free);
	sc.store = s;
	return &sc;
}

bool screen_is_complete(const struct screen *sc)
{
	return sc->complete;
}

bool screen_has_rows(const struct screen *sc)
{
	return sc->rows.n;
}

bool screen_covers(const struct screen *sc, int64_t revocation)
{
	return sc->complete && map_get(&sc->covered, (uint64_t)revocation);
}

static void add_row(const struct loaded_row *r, struct map *out)
{
	*map_at(out, (uint64_t)r->revocation) = 1;
}

static void add_key(const struct screen *sc, uint64_t key, struct map *out)
{
	EACH_POSTING (p, &sc->keys, key)
		add_row(&sc->rows.v[p->row], out);
}

void screen_outdated(struct screen *sc, struct map *out)
{
	EACH (r, sc->rows)
		if (!r->covered ||
		    (r->head.copied &&
		     r->head.copies != copies_count(sc->store, r->head.copied)))
			add_row(r, out);
}

/* A plugin's record may show that a namesake is the skill's cached copy. */
static bool has_namesake(struct store *s, int64_t skill)
{
	struct versions named = { 0 };
	struct version v;
	bool has;

	if (version_latest(s, skill, &v))
		versions_named(s, v.name, &named);
	has = named.n > 1;
	versions_release(&named);
	version_release(&v);
	return has;
}

void screen_packs_changed(struct screen *sc, struct screen_packs *packs,
			  struct map *out)
{
	screen_packs_load(packs, sc->store, &sc->hasher);
	EACH (r, sc->rows) {
		uint64_t sum = 0;

		for (size_t i = 0; i < r->keys.n / sizeof(sum); i++)
			sum += map_get(&packs->sums, key_at(r->keys, i));
		if (sum != r->head.packs ||
		    (r->head.copied && has_namesake(sc->store, r->head.copied)))
			add_row(r, out);
	}
}

void screen_attribution(struct screen *sc, json_object *body, struct map *out)
{
	struct strings addresses = { 0 };
	struct screen_keys keys = { 0 };
	struct attribution a;
	bool *cited;

	attribution_decode(&a, body);
	cited = xcalloc(a.sources.n, sizeof(*cited));
	EACH (c, a.citations)
		cited[c->source] = true;
	for (size_t i = 0; i < a.sources.n; i++)
		if (cited[i] || a.sources.v[i].all_files)
			cited_addresses(&a.sources.v[i], &addresses);
	EACH (address, addresses)
		screen_keys_of_address(&keys, &sc->hasher, *address);
	EACH (key, keys)
		add_key(sc, *key, out);
	strings_release(&addresses);
	attribution_release(&a);
	free(keys.v);
	free(cited);
}

void screen_lineage(struct screen *sc, const struct version *v, struct map *out)
{
	struct version_files files;

	add_key(sc, screen_key_of_skill(&sc->hasher, v->skill), out);
	revocations_tainting(sc->store, v, out);
	if (v->change == CHANGE_REMOVED)
		return;
	add_key(sc, screen_key_of_file(&v->tree), out);
	if (version_read_files(sc->store, v, &files) < 0)
		EACH (r, sc->rows)
			add_row(r, out);
	EACH (f, files.tree)
		add_key(sc, screen_key_of_file(&f->hash), out);
	version_files_release(&files);
}

/* As in revoked_text_match(), a short line is no proof by itself. */
static void screen_lines(struct text_screening *t, const struct query *q,
			 const struct span *lines)
{
	size_t enough = match_rules[MATCH_REVOKED].identical_words;
	struct screen *sc = t->screen;
	struct screen_keys keys = { 0 };

	screen_keys_of_lines(&keys, &sc->hasher, lines, q->lines.n);
	for (size_t i = 0; i < keys.n; i++) {
		if (!map_get(&sc->lines.first, keys.v[i]) ||
		    (*map_at(&t->seen, keys.v[i]))++)
			continue;
		PUSH(t->lines, keys.v[i]);
		EACH_POSTING (p, &sc->lines, keys.v[i])
			t->found[p->row] |= query_words(q, i) >= enough;
	}
	free(keys.v);
}

/* Batches overlap, so that no copy is cut in two. */
static void screen_phrases(struct text_screening *t, struct span bytes)
{
	struct lines lines = { 0 };
	struct span rest, line;

	plain_text(bytes, &lines.converted, &rest);
	while (rest.n) {
		size_t start = rest.n, kept;
		struct query q;

		while (start - rest.n < BATCH && span_line(&rest, &line))
			if (span_trim(line).n ||
			    (lines.n && lines.v[lines.n - 1].n))
				PUSH(lines, span_trim(line));
		query_init(&q, &t->screen->hasher, NULL);
		EACH (each, lines)
			query_add(&q, *each, each > lines.v);
		screen_lines(t, &q, lines.v);
		sieve_query(&t->screen->fingerprints, &q, t->found);
		for (kept = 0; kept < lines.n; kept++)
			if (q.words.n - q.lines.v[lines.n - 1 - kept].end >=
			    SIEVE_REACH)
				break;
		if (kept)
			memmove(lines.v, lines.v + lines.n - kept,
				kept * sizeof(*lines.v));
		lines.n = kept;
		query_release(&q);
	}
	lines_release(&lines);
}

static struct file_hits *screen_bytes(struct screen *sc, struct span bytes,
				      bool masked)
{
	struct text_screening t = { .screen = sc };
	struct file_hits *hits = xcalloc(1, sizeof(*hits));

	t.found = xcalloc(sc->rows.n, sizeof(*t.found));
	if (sc->lines.all.n || sc->fingerprints.members.n)
		screen_phrases(&t, bytes);
	indicator_find_literals(&sc->literals,
				masked ? masked_lines(bytes) : bytes, t.found);
	/* A masked file has its own hash within it. */
	for (size_t i = 0; i < sc->rows.n; i++)
		if (t.found[i] || (masked && sc->rows.v[i].head.is_digest))
			PUSH(hits->rows, i);
	hits->lines = t.lines;
	map_release(&t.seen);
	free(t.found);
	return hits;
}

struct file_key {
	struct digest hash;
	bool masked;
};

static struct file_key file_key(const struct tree_file *f)
{
	return (struct file_key){ f->hash, f->type == TREE_MASKED };
}

/* NULL if the content is not on record, or is damaged. */
static const struct file_hits *screen_file(struct screen *sc,
					   const struct tree_file *f)
{
	struct file_key key = file_key(f);
	struct file_hits *hits = table_get(&sc->screened, KEY(key));
	struct buf content = { 0 };

	if (!tree_has_content(f) && f->type != TREE_LINK)
		return NULL;
	if (!hits && blob_read(sc->store, &f->hash, &content) == BLOB_SOUND) {
		hits = screen_bytes(sc, buf_span(&content), key.masked);
		table_put(&sc->screened, KEY(key), hits);
	}
	buf_release(&content);
	return hits;
}

void screen_text(struct screen *sc, const struct version *v, struct map *out)
{
	bool *found = xcalloc(sc->rows.n, sizeof(*found));
	size_t *lines = xcalloc(sc->rows.n, sizeof(*lines));
	struct version_files files;
	bool read = version_read_files(sc->store, v, &files) == 0, replayed;
	struct map seen = { 0 };

	EACH (f, files.tree) {
		const struct file_hits *hits = screen_file(sc, f);

		indicator_find_literals(&sc->literals, span_of(f->link), found);
		read &= hits || !tree_has_content(f);
		if (!hits)
			continue;
		EACH (row, hits->rows)
			found[*row] = true;
		EACH (key, hits->lines)
			if (!(*map_at(&seen, *key))++)
				EACH_POSTING (p, &sc->lines, *key)
					lines[p->row]++;
	}
	/* One line that a replay has confirmed is enough, however short. */
	replayed = seen.n && chain_count(sc->store, ENTRY_REPLAY);
	for (size_t i = 0; i < sc->rows.n; i++)
		if (!read || found[i] || (replayed && lines[i]) ||
		    lines[i] * 2 > sc->rows.v[i].head.lines)
			add_row(&sc->rows.v[i], out);
	version_files_release(&files);
	map_release(&seen);
	free(lines);
	free(found);
}

bool screen_finds_nothing(struct screen *sc, const struct tree *files)
{
	bool *found = xcalloc(sc->rows.n, sizeof(*found)), nothing = true;

	EACH (f, *files) {
		const struct file_hits *hits = screen_file(sc, f);

		indicator_find_literals(&sc->literals, span_of(f->link), found);
		nothing &= hits ? !hits->rows.n && !hits->lines.n
				: !tree_has_content(f);
	}
	nothing &= !memchr(found, 1, sc->rows.n);
	free(found);
	return nothing;
}

static bool bears_on(const struct screen *sc, const struct file_hits *hits,
		     int64_t revocation)
{
	EACH (row, hits->rows)
		if (sc->rows.v[*row].revocation == revocation)
			return true;
	EACH (key, hits->lines)
		EACH_POSTING (p, &sc->lines, *key)
			if (sc->rows.v[p->row].revocation == revocation)
				return true;
	return false;
}

void screen_rule_out(const struct screen *sc, const struct version *v,
		     struct revoke_check *c)
{
	struct version_files files;

	version_read_files(sc->store, v, &files);
	EACH (f, files.tree) {
		struct file_key key = file_key(f);
		struct file_hits *hits = table_get(&sc->screened, KEY(key));

		if (hits && !bears_on(sc, hits, c->revocation))
			table_add(&c->clean, KEY(f->hash));
	}
	version_files_release(&files);
}
