#include "agent/revoke/revoked_text.h"

#include "agent/lineage/twins.h"
#include "agent/revoke/joined.h"
#include "agent/store/blob.h"
#include "agent/store/blob_refs.h"
#include "agent/store/copy.h"
#include "agent/store/file_text.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/revocation.h"
#include "agent/store/stored_text.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/match/sieve.h"
#include "scanner/source/address.h"
#include "scanner/text/diff.h"
#include "scanner/text/plain.h"

/* Lines are matched about this many bytes at a time, to bound the memory. */
#define BATCH (256 * (size_t)1024)

/*
 * A skill is a copy of another if it has this many of the other's lines, and at
 * least half of them.
 */
#define COPY_LINES 3

/* Unrelated items that are one file are often equal below this size. */
#define COPY_BYTES 128

/* A longer line has pieces that match by themselves, however it is wrapped. */
#define WRAPPED_WORDS_MAX 128

static void drop_indexes(struct revoked_text *t)
{
	map_release(&t->sentences);
	t->sentences = (struct map){ 0 };
	t->most_words = 0;
	while (t->indexes.n)
		fingerprint_index_release(&t->indexes.v[--t->indexes.n]);
}

void revoked_text_release(struct revoked_text *t)
{
	drop_indexes(t);
	free(t->indexes.v);
	EACH (fingerprint, t->fingerprints)
		buf_release(fingerprint);
	free(t->fingerprints.v);
	free(t->file_hashes.v);
	buf_release(&t->lines);
	buf_release(&t->lines_fingerprint);
	table_release(&t->line_set, NULL);
	*t = (struct revoked_text){ 0 };
}

/* A blob that was forgotten on purpose is missing, but is no error. */
static int read_blob(struct revoked_text *t, struct store *s, json_object *hex,
		     struct buf *out)
{
	struct digest hash = { 0 };
	enum blob_fault fault;

	digest_from_hex(json_text(hex, ""), &hash);
	if (!(fault = blob_read(s, &hash, out)))
		return 0;
	t->missing = true;
	if (fault == BLOB_FORGOTTEN)
		return 0;
	return error_fault("what was kept of a revoked source is %s; run "
			   "'skilltrail verify'",
			   blob_fault_name(fault));
}

/* A revocation's latest intact entry of revoked text. */
struct text_entry {
	int64_t revocation;
	json_object *body;
	bool damaged; /* a later entry may have been lost */
};

static bool read_entry(void *context, const struct entry *e)
{
	struct text_entry *entry = context;
	json_object *body;

	if (e->seq < entry->revocation)
		return false;
	if (!entry_is_intact(e)) {
		entry->damaged = true;
		return true;
	}
	body = json_parse(e->body, NULL);
	if (json_int(body, "revocation") == entry->revocation)
		entry->body = json_object_get(body);
	json_object_put(body);
	return !entry->body;
}

static struct text_entry latest_entry(struct store *s, int64_t revocation)
{
	struct text_entry entry = { .revocation = revocation };
	json_object *end;

	if (!revocation)
		return entry;
	chain_each_newest(s, ENTRY_REVOKED_TEXT, read_entry, &entry);
	/* No pass ends before it has stored its revoked text. */
	if (!entry.body &&
	    (end = revocation_latest(s, ENTRY_AFFECTED, revocation))) {
		entry.damaged = true;
		json_object_put(end);
	}
	return entry;
}

int revoked_text_load(struct revoked_text *t, struct store *s,
		      int64_t revocation, int64_t key)
{
	struct text_entry entry = latest_entry(s, revocation);
	json_object *body = entry.body;
	int rc = body ? read_blob(t, s, json_get(body, "lines"), &t->lines) : 0;
	struct span rest = buf_span(&t->lines), line;

	if (entry.damaged) {
		t->missing = true;
		rc = error_fault(
			"what was kept of a revoked source is damaged; "
			"run 'skilltrail verify'");
	}
	t->key = key;
	while (span_cut(&rest, '\n', &line))
		table_add(&t->line_set, line);
	JSON_EACH (hex, json_get(body, "prints")) {
		struct buf stored = { 0 }, fingerprint = { 0 };

		if (json_int(body, "key") == key)
			rc |= read_blob(t, s, hex.v, &stored);
		else
			t->missing = true;
		fingerprint_unlock(s, buf_span(&stored), &fingerprint);
		t->missing |= stored.n && !fingerprint.n;
		buf_release(&stored);
		if (fingerprint.n)
			PUSH(t->fingerprints, fingerprint);
		else
			buf_release(&fingerprint);
	}
	t->reduced = t->missing || json_true(body, "reduced");
	JSON_EACH (hex, json_get(body, "wholes")) {
		struct digest hash;

		if (digest_from_hex(json_text(hex.v, ""), &hash))
			PUSH(t->file_hashes, hash);
	}
	json_object_put(body);
	return rc;
}

/* Extends the key of a sequence of words by those of a line. */
static uint64_t add_words(uint64_t key, const struct query *q, size_t line)
{
	for (size_t i = q->lines.v[line].first; i < q->lines.v[line].end; i++)
		key = key * 31 + q->words.v[i].hash;
	return key;
}

static void index_sentences(struct revoked_text *t, const struct hasher *hasher)
{
	struct span rest = buf_span(&t->lines), line;
	struct query q;

	query_init(&q, hasher, NULL);
	while (span_cut(&rest, '\n', &line))
		query_add(&q, line, false);
	for (size_t i = 0; i < q.lines.n; i++) {
		size_t words = query_words(&q, i);

		if (words < SENTENCE_WORDS || words > WRAPPED_WORDS_MAX)
			continue;
		*map_at(&t->sentences, add_words(0, &q, i)) = 1;
		t->most_words = MAX(t->most_words, words);
	}
	query_release(&q);
}

void revoked_text_finish(struct revoked_text *t, const struct hasher *hasher)
{
	struct fingerprint_index index;

	drop_indexes(t);
	index_sentences(t, hasher);
	fingerprint_make(&t->lines_fingerprint, hasher, buf_span(&t->lines),
			 span_of(""));
	fingerprint_index_init(&index, buf_span(&t->lines_fingerprint));
	PUSH(t->indexes, index);
	EACH (fingerprint, t->fingerprints) {
		fingerprint_index_init(&index, buf_span(fingerprint));
		PUSH(t->indexes, index);
	}
}

json_object *revoked_text_encode(const struct revoked_text *t)
{
	json_object *o = json_object_new_object();
	json_object *fingerprints = json_set_array(o, "prints");
	json_object *file_hashes = json_set_array(o, "wholes");

	json_set_int(o, "key", t->key);
	json_set_bool(o, "reduced", t->reduced);
	json_set(o, "lines", json_escaped(buf_span(&t->lines)));
	EACH (fingerprint, t->fingerprints)
		json_add(fingerprints, json_escaped(buf_span(fingerprint)));
	EACH (hash, t->file_hashes)
		json_add(file_hashes,
			 json_object_new_string(digest_hex(hash).s));
	return o;
}

/* Stores escaped bytes as a blob of the entry `body`. Returns the hash. */
static json_object *store_blob(struct store *s, json_object *body,
			       json_object *escaped, bool is_fingerprint)
{
	struct buf bytes = { 0 }, locked = { 0 };
	struct digest hash;

	json_unescape(&bytes, json_text(escaped, ""));
	if (is_fingerprint)
		fingerprint_lock(s, buf_span(&bytes), &locked);
	hash = blob_add(s, buf_span(is_fingerprint ? &locked : &bytes));
	blob_refs_add(body, &hash);
	buf_release(&bytes);
	buf_release(&locked);
	return json_object_new_string(digest_hex(&hash).s);
}

void revoked_text_append(struct store *s, int64_t revocation,
			 json_object *request)
{
	struct text_entry last = latest_entry(s, revocation);
	json_object *body = json_object_new_object(), *fingerprints;

	json_set_int(body, "revocation", revocation);
	json_set_int(body, "key", json_int(request, "key"));
	if (json_true(request, "reduced"))
		json_set_bool(body, "reduced", true);
	json_set(body, "wholes", json_object_get(json_get(request, "wholes")));
	fingerprints = json_set_array(body, "prints");
	JSON_EACH (fingerprint, json_get(request, "prints"))
		json_add(fingerprints,
			 store_blob(s, body, fingerprint.v, true));
	json_set(body, "lines",
		 store_blob(s, body, json_get(request, "lines"), false));
	/* A pass that is resumed after a crash may find the same text again. */
	if (last.damaged || !json_object_equal(body, last.body))
		chain_add(s, ENTRY_REVOKED_TEXT, 0, 0, json_object_get(body));
	json_object_put(body);
	json_object_put(last.body);
}

bool revoked_text_has_file(const struct revoked_text *t,
			   const struct digest *hash)
{
	EACH (known, t->file_hashes)
		if (digest_eq(known, hash))
			return true;
	return false;
}

bool revoked_text_is_slight(const struct version *v, const struct tree *tree)
{
	return v->kind != KIND_SKILL && tree->n && tree->v->size < COPY_BYTES;
}

/* Marks the adjacent lines that together have the words of one revoked line. */
static void match_wrapped(const struct revoked_text *t, const struct query *q,
			  uint8_t *out)
{
	for (size_t first = 0; first < q->lines.n; first++) {
		uint64_t key = 0;
		size_t words = 0;

		for (size_t last = first;
		     last < q->lines.n && query_words(q, last) &&
		     (words += query_words(q, last)) <= t->most_words;
		     last++) {
			key = add_words(key, q, last);
			if (last > first && map_get(&t->sentences, key))
				memset(out + first, COPY_SENTENCE,
				       last - first + 1);
		}
	}
}

static void mark_copies(const struct revoked_text *t, struct query *q,
			uint8_t *out)
{
	struct match_source source = { .hits = xmalloc(q->words.n) };
	struct matches matches = { 0 };

	query_finish(q);
	EACH (index, t->indexes) {
		source.size = index->count;
		fingerprint_index_find(index, &q->words, q->grams, source.hits);
		match_lines(&matches, MATCH_REVOKED, q, &source, 1, NULL, NULL);
		EACH (match, matches)
			out[match->line] = COPY_SENTENCE;
	}
	free(source.hits);
	free(matches.v);
}

uint8_t *revoked_text_match(const struct revoked_text *t,
			    const struct hasher *hasher,
			    const struct span *lines, size_t n)
{
	size_t enough = match_rules[MATCH_REVOKED].identical_words;
	uint8_t *out = xcalloc(n, 1);

	if (!t->line_set.n && !t->fingerprints.n)
		return out;
	for (size_t first = 0, end = 0; first < n; first = end) {
		struct query q;

		query_init(&q, hasher, NULL);
		for (size_t bytes = 0; end < n && bytes < BATCH; end++) {
			query_add(&q, span_trim(lines[end]), end > first);
			bytes += lines[end].n;
		}
		for (size_t i = 0; i < q.lines.n; i++)
			if (table_get(&t->line_set,
				      span_trim(lines[first + i])))
				out[first + i] = query_words(&q, i) < enough
							 ? COPY_SHORT
							 : COPY_SENTENCE;
		match_wrapped(t, &q, out + first);
		if (sieve_any(t->indexes.v, t->indexes.n, &q))
			mark_copies(t, &q, out + first);
		query_release(&q);
	}
	return out;
}

struct text_gatherer {
	struct revoked_text *text;
	struct descendants *d;
	struct store *store;
	struct joiner joiner;
	struct map seen;	  /* fingerprints, by id */
	struct strings own_lines; /* of a skill that is itself revoked */
	struct table distinctive; /* `own_lines` without the boilerplate */
};

/* Rules, fences and closing brackets are in every skill, and prove nothing. */
static bool has_words(struct span line)
{
	for (size_t i = 0; i < line.n; i++)
		if (is_alnum(line.p[i]) || (line.p[i] & 0x80))
			return !span_starts(line, "```");
	return false;
}

static void add_line(struct revoked_text *t, struct span line)
{
	if (!table_add(&t->line_set, line))
		return;
	buf_add(&t->lines, line);
	buf_addc(&t->lines, '\n');
}

static void add_file_hash(struct revoked_text *t, const struct digest *hash)
{
	if (!revoked_text_has_file(t, hash))
		PUSH(t->file_hashes, *hash);
}

/*
 * Did the line come with a pack's folders, or only resemble one of them? A pack
 * has too many ordinary lines to be known by them, so it is known by its files.
 */
static bool is_part_of_pack(const struct descendants *d, const struct hop *path)
{
	const struct source_parts *packed = &d->spec->parts;
	const struct hop *first = path;

	while (first->before)
		first = first->before;
	return (hop_is_bulk(path) || !hop_is_proven(path)) &&
	       (!first->count ||
		source_parts_have(packed, first->citing_skill->version.skill,
				  first->citing_skill->version.number) ||
		source_parts_have(packed, first->origin.source->skill,
				  first->origin.source->version));
}

/* Gathers a descendant's lines from the source, or a revoked skill's own. */
static void gather_lines(struct text_gatherer *g, const struct descendant *d,
			 bool inferred)
{
	const struct tree *tree = &d->view->files.tree;
	bool own = d == &g->d->itself;
	struct file_text file = { 0 };
	size_t loaded = SIZE_MAX;

	EACH (run, d->lines) {
		size_t end = run->line + run->count;

		if ((!inferred && !hop_is_proven(run->path)) ||
		    (!own && is_part_of_pack(g->d, run->path)))
			continue;
		if (tree_is_licence(&tree->v[run->file]) && !g->d->spec->file &&
		    (own || hop_is_bulk(run->path) ||
		     !hop_is_proven(run->path)))
			continue;
		if (run->file != loaded) {
			loaded = run->file;
			file_text_release(&file);
			file_text_read(&file, g->store, &tree->v[loaded]);
		}
		for (size_t i = MAX(run->line, own ? file.body : 0);
		     i < MIN(end, file.lines.n); i++) {
			struct line_id at = { d->view->version.number,
					      run->file, i };
			struct span line = span_trim(file.lines.v[i]);
			struct joined parts;

			if (!has_words(line))
				continue;
			if (!own &&
			    joined_split(&g->joiner, d->view->version.skill, at,
					 line, &parts))
				line = parts.foreign;
			if (!own)
				add_line(g->text, line);
			else if (table_add(&g->distinctive, line))
				PUSH(g->own_lines, span_dup(line));
		}
	}
	file_text_release(&file);
}

static const char *skill_name(const struct version *v)
{
	return v->declared ? v->declared : v->name;
}

/*
 * Lines that an unrelated skill has too are boilerplate, unless that skill is a
 * copy of the revoked one.
 */
static void drop_shared(struct text_gatherer *g, const struct version *v)
{
	struct strings shared = { 0 };
	struct table seen = { 0 };
	struct version_files files;

	version_read_files(g->store, v, &files);
	EACH (f, files.tree) {
		struct file_text file;

		file_text_read(&file, g->store, f);
		EACH (line, file.lines)
			if (table_get(&g->distinctive, span_trim(*line)) &&
			    table_add(&seen, span_trim(*line)))
				PUSH(shared, span_dup(span_trim(*line)));
		file_text_release(&file);
	}
	if (shared.n < COPY_LINES || shared.n * 2 < g->own_lines.n)
		EACH (line, shared)
			table_remove(&g->distinctive, span_of(*line));
	strings_release(&shared);
	table_release(&seen, NULL);
	version_files_release(&files);
}

/* Without `always`, the main file counts only if this version wrote in it. */
static void add_tree(struct revoked_text *t, const struct version_view *view,
		     bool always)
{
	const struct tree *tree = &view->files.tree;
	const struct tree_file *main = tree_main(tree);

	if (!main || revoked_text_is_slight(&view->version, tree))
		return;
	add_file_hash(t, &view->version.tree);
	if (main->size && (always || view->files.map.v[main - tree->v].written))
		add_file_hash(t, &main->hash);
}

/*
 * Adds the hash of a revoked file of a skill. In a revoked folder only the
 * files without lines are added: text is known by its distinctive lines.
 */
static void add_named_files(struct revoked_text *t,
			    const struct version_view *view, const char *named)
{
	for (size_t i = 0; i < MIN(view->files.tree.n, view->files.map.n);
	     i++) {
		const struct tree_file *f = &view->files.tree.v[i];
		const char *below = path_below(f->path, named);

		if (f->size && below &&
		    (!*below || !file_map_lines(&view->files.map.v[i])))
			add_file_hash(t, &f->hash);
	}
}

/* Adds the main file of each skill that is `view` under another name. */
static void add_renamed(struct text_gatherer *g,
			const struct version_view *view,
			const struct versions *all)
{
	struct file_text source;

	version_read_main(g->store, &view->version, &source);
	EACH (v, *all) {
		struct file_text text;

		version_read_main(g->store, v, &text);
		if (v->kind == KIND_SKILL &&
		    twins_but_for_name(&source, &text)) {
			struct digest hash = digest_of(buf_span(&text.bytes));

			add_file_hash(g->text, &hash);
		}
		file_text_release(&text);
	}
	file_text_release(&source);
}

/* Gathers from a source that is a skill, or a version or a file of one. */
static void gather_skill(struct text_gatherer *g, const struct versions *all)
{
	const struct descendant *itself = &g->d->itself;
	const struct source_spec *s = g->d->spec;
	struct lineage *l = g->d->lineage;
	int64_t last = s->version ? s->version : itself->latest->version.number;

	if (s->file)
		for (int64_t n = last; n >= MAX(s->version, 1);
		     n = version_floor(g->store, s->skill, n - 1))
			add_named_files(g->text, lineage_view(l, s->skill, n),
					s->file);
	else if (s->version)
		add_tree(g->text, lineage_view(l, s->skill, last), false);
	else
		add_tree(g->text, itself->view, true);
	if (!s->file && !s->version)
		add_renamed(g, itself->view, all);
	gather_lines(g, itself, true);
	EACH (v, *all) {
		bool related = v->skill == s->skill ||
			       str_eq(skill_name(v),
				      skill_name(&itself->view->version));

		EACH (d, g->d->list)
			related |= d->latest->version.skill == v->skill;
		if (!related && v->kind == KIND_SKILL)
			drop_shared(g, v);
	}
	EACH (line, g->own_lines)
		if (table_get(&g->distinctive, span_of(*line)))
			add_line(g->text, span_of(*line));
}

/* Takes over `fingerprint`. */
static void add_fingerprint(struct revoked_text *t, struct buf *fingerprint)
{
	EACH (known, t->fingerprints)
		if (span_eq(buf_span(known), buf_span(fingerprint)))
			buf_release(fingerprint);
	if (fingerprint->n)
		PUSH(t->fingerprints, *fingerprint);
	else
		buf_release(fingerprint);
}

/*
 * A tool result that mixed several sources is left out: not all of its text is
 * revoked.
 */
static void gather_source(void *context, const struct stored_text_row *row)
{
	struct text_gatherer *g = context;
	struct sources sources = { 0 };
	struct buf fingerprint = { 0 };

	if (row->text.fingerprint && source_spec_has_row(g->d->spec, row))
		source_get(g->store, row->text.source, &sources);
	if (sources.n && !sources.v[0].mixed &&
	    !(*map_at(&g->seen, (uint64_t)row->text.fingerprint))++) {
		stored_text_fingerprint(g->store, &row->text, &fingerprint);
		add_fingerprint(g->text, &fingerprint);
	}
	sources_release(&sources);
}

void revoked_text_add_file(struct revoked_text *t, const struct hasher *hasher,
			   struct span bytes)
{
	struct digest hash = digest_of(bytes);
	struct buf scratch = { 0 }, fingerprint = { 0 };
	struct span text = plain_decode(bytes, &scratch);

	if (span_trim(text).n)
		add_file_hash(t, &hash);
	if (text.n && !memchr(text.p, '\0', text.n))
		fingerprint_make(&fingerprint, hasher, text, span_of(""));
	add_fingerprint(t, &fingerprint);
	buf_release(&scratch);
}

/*
 * Did a linked worktree get these files from a copy that is not revoked? The
 * revocation of its folder then says nothing against that copy.
 */
static bool is_borrowed(const struct text_gatherer *g, const struct version *v)
{
	struct versions copies = { 0 };
	bool borrowed = v->git_dir && v->checkout &&
			!source_spec_has_skill(g->d->spec, v->basis.skill);

	if (v->git_dir && !borrowed)
		copies_of(g->store, v->skill, &copies);
	/* The worktree may have come on record first. */
	EACH (copy, copies) {
		struct version same;

		if (version_get(
			    g->store, copy->skill,
			    version_with_tree(g->store, copy->skill, &v->tree),
			    &same))
			borrowed |=
				!same.git_dir && same.written <= v->written &&
				!source_spec_has_skill(g->d->spec, same.skill);
		version_release(&same);
	}
	versions_release(&copies);
	return borrowed;
}

void revoked_text_gather(struct revoked_text *t, struct descendants *d,
			 bool inferred)
{
	struct text_gatherer g = { .text = t,
				   .d = d,
				   .joiner.descendants = d,
				   .store = d->lineage->store };
	bool is_file = d->spec->kind == SOURCE_SPEC_FILE;
	struct versions all = { 0 };

	if (d->itself.latest || is_file)
		versions_latest(g.store, &all);
	if (d->itself.latest)
		gather_skill(&g, &all);
	else
		stored_text_sources(g.store, INT64_MAX, gather_source, &g);
	/* The skills in a revoked folder may be in quarantine by now. */
	EACH (v, all) {
		const struct version_view *last;

		if (!is_file || !source_spec_has_skill(d->spec, v->skill))
			continue;
		last = lineage_view(d->lineage, v->skill,
				    version_last_with_files(v));
		if (!is_borrowed(&g, &last->version))
			add_tree(t, last, true);
	}
	EACH (held, d->list)
		if (source_parts_have(&d->spec->parts,
				      held->view->version.skill,
				      held->view->version.number) &&
		    !(is_file && is_borrowed(&g, &held->view->version)))
			add_tree(t, held->view, true);
	/* A revoked skill's descendants would bring its boilerplate back. */
	EACH (descendant, d->list)
		if (!d->itself.latest)
			gather_lines(&g, descendant, inferred);
	versions_release(&all);
	joiner_release(&g.joiner);
	map_release(&g.seen);
	strings_release(&g.own_lines);
	table_release(&g.distinctive, NULL);
}
