/* revoked_text_gather() and revoked_text_give(), of revoked_text.h. */
#include "agent/revoke/revoked_text.h"
#include "agent/store/blob.h"
#include "agent/store/fingerprints.h"
#include "scanner/base/path.h"
#include "scanner/source/address.h"
#include "scanner/text/diff.h"
#include "scanner/text/fingerprint.h"
#include "scanner/text/plain.h"
#include "scanner/tree/frontmatter.h"

/* A skill with this many of another's lines, and half of them, is its copy. */
#define COPY_LINES 3

struct text_gatherer {
	struct revoked_text *m;
	struct descendants *d;
	struct store *store;
	struct map fingerprints; /* that have been looked at */
	struct strings own; /* the lines of a skill that is itself revoked */
	struct table owned; /* the same, less those that others have too */
};

/* One file of a version. */
struct gathered_text {
	struct buf bytes;
	struct lines lines;
	size_t body; /* the first line after any front matter */
};

static void text_read(struct gathered_text *t, struct store *s,
		      const struct tree_file *f)
{
	struct frontmatter front = { 0 };

	*t = (struct gathered_text){ 0 };
	if (tree_has_content(f))
		blob_read(s, &f->hash, &t->bytes);
	lines_init(&t->lines, buf_span(&t->bytes));
	if (!str_eq(f->path, SKILL_FILE))
		return;
	frontmatter_parse(&front, buf_span(&t->bytes));
	t->body = front.body ? front.body - 1 : 0;
	frontmatter_release(&front);
}

static void text_release(struct gathered_text *t)
{
	lines_release(&t->lines);
	buf_release(&t->bytes);
}

/* Rules, fences and closing brackets are in every skill. */
static bool has_words(struct span line)
{
	for (size_t i = 0; i < line.n; i++)
		if (is_alnum(line.p[i]) || (line.p[i] & 0x80))
			return !span_starts(line, "```");
	return false;
}

static void add_line(struct revoked_text *m, struct span line)
{
	if (!table_add(&m->texts, line))
		return;
	buf_add(&m->lines, line);
	buf_addc(&m->lines, '\n');
}

static void add_whole(struct revoked_text *m, const struct digest *hash)
{
	if (!revoked_text_has_file(m, hash))
		PUSH(m->file_hashes, *hash);
}

static void take_held(struct text_gatherer *k, const struct gathered_text *t,
		      const struct held *held, bool own)
{
	size_t end = MIN(held->line + held->count, t->lines.n);

	for (size_t i = MAX(held->line, own ? t->body : 0); i < end; i++) {
		struct span line = span_trim(t->lines.v[i]);

		if (!has_words(line))
			continue;
		if (!own)
			add_line(k->m, line);
		else if (table_add(&k->owned, line))
			PUSH(k->own, span_dup(line));
	}
}

static void take_lines(struct text_gatherer *k, const struct descendant *d,
		       bool inferred)
{
	struct gathered_text t = { 0 };
	size_t file = SIZE_MAX;

	EACH (held, d->holding) {
		if (!inferred && !hop_is_proven(held->path))
			continue;
		if (held->file != file) {
			file = held->file;
			text_release(&t);
			text_read(&t, k->store, &d->page->state.tree.v[file]);
		}
		take_held(k, &t, held, d == &k->d->itself);
	}
	text_release(&t);
}

static bool descends(const struct descendants *d, int64_t skill)
{
	EACH (each, d->list)
		if (each->latest->version.skill == skill)
			return true;
	return skill == d->source_spec->skill;
}

static const char *own_name(const struct version *v)
{
	return v->declared ? v->declared : v->name;
}

/* What a stranger has too is boilerplate, and would tell nothing later. */
static void drop_shared(struct text_gatherer *k, const struct version *v)
{
	struct strings shared = { 0 };
	struct table seen = { 0 };
	struct version_files state;

	version_read_files(k->store, v, &state);
	EACH (f, state.tree) {
		struct gathered_text t;

		text_read(&t, k->store, f);
		EACH (line, t.lines)
			if (table_get(&k->owned, span_trim(*line)) &&
			    table_add(&seen, span_trim(*line)))
				PUSH(shared, span_dup(span_trim(*line)));
		text_release(&t);
	}
	if (shared.n < COPY_LINES || shared.n * 2 < k->own.n)
		EACH (line, shared)
			table_remove(&k->owned, span_of(*line));
	strings_release(&shared);
	table_release(&seen, NULL);
	version_files_release(&state);
}

static void add_tree(struct revoked_text *m, const struct version_view *p,
		     bool with_main)
{
	const struct tree_file *main = tree_find(&p->state.tree, SKILL_FILE);

	if (!main)
		return;
	add_whole(m, &p->version.tree);
	if (main->size &&
	    (with_main || p->state.map.v[main - p->state.tree.v].written))
		add_whole(m, &main->hash);
}

/* Of a folder, the text files go by their lines, less the boilerplate. */
static void add_side_files(struct text_gatherer *k,
			   const struct version_view *p)
{
	for (size_t i = 0; i < MIN(p->state.tree.n, p->state.map.n); i++) {
		const struct tree_file *f = &p->state.tree.v[i];
		const char *below =
			path_below(f->path, k->d->source_spec->file);

		if (f->size && below &&
		    (!*below || !file_map_lines(&p->state.map.v[i])))
			add_whole(k->m, &f->hash);
	}
}

static void take_file_hashes(struct text_gatherer *k)
{
	const struct source_spec *s = k->d->source_spec;
	int64_t last =
		s->version ? s->version : k->d->itself.latest->version.number;

	if (s->file)
		for (int64_t n = MAX(s->version, 1); n <= last; n++)
			add_side_files(k, lineage_view(k->d->l, s->skill, n));
	else if (s->version)
		add_tree(k->m, lineage_view(k->d->l, s->skill, last), false);
	else
		add_tree(k->m, k->d->itself.page, true);
}

/* They have been put in quarantine by now, unless this is a preview. */
static void take_skills_within(struct text_gatherer *k)
{
	struct versions all = { 0 };

	versions_latest(k->store, &all);
	EACH (v, all)
		if (source_spec_has_skill(k->d->source_spec, v->skill))
			add_tree(k->m,
				 lineage_view(k->d->l, v->skill,
					      v->number - (v->change ==
							   CHANGE_REMOVED)),
				 true);
	versions_release(&all);
}

static void take_itself(struct text_gatherer *k)
{
	const struct descendant *itself = &k->d->itself;
	struct versions all = { 0 };

	take_file_hashes(k);
	take_lines(k, itself, true);
	versions_latest(k->store, &all);
	EACH (v, all)
		if (!descends(k->d, v->skill) &&
		    !str_eq(own_name(v), own_name(&itself->page->version)))
			drop_shared(k, v);
	EACH (line, k->own)
		if (table_get(&k->owned, span_of(*line)))
			add_line(k->m, span_of(*line));
	versions_release(&all);
}

static void add_print(struct revoked_text *m, struct buf *fingerprint)
{
	EACH (known, m->fingerprints)
		if (span_eq(buf_span(known), buf_span(fingerprint)))
			buf_release(fingerprint);
	if (fingerprint->n)
		PUSH(m->fingerprints, *fingerprint);
	else
		buf_release(fingerprint);
}

/* A result that mixed several places has text that is not the source's. */
static void take_source(void *context, const struct stored_text_row *row)
{
	struct text_gatherer *k = context;
	char *address = address_of(row->kind, row->locator);
	struct sources found = { 0 };
	struct buf fingerprint = { 0 };

	if (row->text.fingerprint &&
	    source_spec_has(k->d->source_spec, address))
		source_get(k->store, row->text.source, &found);
	if (found.n && !found.v[0].mixed &&
	    !(*map_at(&k->fingerprints, (uint64_t)row->text.fingerprint))++) {
		stored_text_fingerprint(k->store, &row->text, &fingerprint);
		add_print(k->m, &fingerprint);
	}
	sources_release(&found);
	free(address);
}

void revoked_text_give(struct revoked_text *m, const struct hasher *hasher,
		       struct span bytes)
{
	struct digest hash = digest_of(bytes);
	struct buf scratch = { 0 }, fingerprint = { 0 };
	struct span text = plain_decode(bytes, &scratch);

	if (span_trim(text).n)
		add_whole(m, &hash);
	if (text.n && !memchr(text.p, '\0', text.n))
		fingerprint_make(&fingerprint, hasher, text, span_of(""));
	add_print(m, &fingerprint);
	buf_release(&scratch);
}

void revoked_text_gather(struct revoked_text *m, struct descendants *d,
			 bool inferred)
{
	struct text_gatherer k = { .m = m, .d = d, .store = d->l->store };

	if (d->itself.latest)
		take_itself(&k);
	else
		stored_text_sources(k.store, INT64_MAX, take_source, &k);
	if (d->source_spec->kind == SOURCE_SPEC_FILE)
		take_skills_within(&k);
	/* Those of a revoked skill's heirs may be its boilerplate again. */
	EACH (each, d->list)
		if (!d->itself.latest)
			take_lines(&k, each, inferred);
	map_release(&k.fingerprints);
	strings_release(&k.own);
	table_release(&k.owned, NULL);
}
