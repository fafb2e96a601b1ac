#include "agent/lineage/version_search.h"

#include "agent/lineage/added.h"
#include "agent/lineage/lineage.h"
#include "agent/store/fingerprints.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/harness/reader.h"
#include "scanner/match/prefilter.h"
#include "scanner/source/address.h"
#include "scanner/text/fingerprint.h"

/*
 * A phrase that more skills have is in common use. The limits are high, since
 * what is searched for may well have spread.
 */
#define SKILLS_MAX 8
#define SKILLS_WITH_SENTENCE_MAX 32

struct wanted_text {
	struct buf fingerprint;
	int64_t time;
};

/* A match, which counts if its phrases turn out to be rare. */
struct text_match {
	struct sighted line;
	bool sentence;
	size_t file;	     /* a number for each file that is searched */
	struct range shared; /* of the search's `shared` */
};

struct version_search {
	struct source_spec *source_spec;
	struct store *store;
	const struct text_context *text_context;
	bool unexplained_only;
	const struct version *only; /* or NULL, to search them all */
	VEC(struct wanted_text) wanted;
	int64_t earliest;

	size_t files;
	VEC(struct text_match) text_matches;
	VEC(struct shared {
		uint64_t value;
		bool of_anchor;
	}) shared;
	struct map skills;  /* from a phrase to how many skills have it */
	struct map counted; /* a phrase and a skill */
};

/* One file of one version. */
struct searched_file {
	const struct version_view *page;
	size_t file;
	struct added added;
	struct query query;
	struct phrases phrases;
	bool *open;
};

static bool is_explained(const struct version_view *p, size_t file, size_t line)
{
	EACH (c, p->attribution.citations)
		if (!c->hidden && c->file == file && line >= c->line &&
		    line - c->line < c->count)
			return true;
	return false;
}

static bool is_open(void *context, size_t line, size_t source)
{
	(void)source;
	return ((const struct searched_file *)context)->open[line];
}

static void count_phrases(struct version_search *k,
			  const struct searched_file *t, const uint8_t *hits)
{
	EACH (p, t->phrases) {
		uint64_t value = t->query.grams[p->gram], *counted;

		if (!phrase_is_hit(*p, hits))
			continue;
		counted = map_at(
			&k->counted,
			(value + 2 * (uint64_t)t->page->version.skill) | 1);
		*map_at(&k->skills, value) += !*counted;
		*counted = 1;
	}
}

static void compare(struct version_search *k, struct searched_file *t,
		    struct span fingerprint)
{
	struct match_source source = { .hits = query_probe(&t->query,
							   fingerprint),
				       .size = fingerprint_count(fingerprint) };
	const struct version *v = &t->page->version;
	struct matches matches = { 0 };
	size_t at = 0;

	count_phrases(k, t, source.hits);
	match_lines(&matches, &t->query, &source, 1, is_open, t);
	EACH (m, matches) {
		struct line_id id = { v->number, t->file,
				      t->added.v[m->line].line };
		struct text_match g = { { v->skill, id, m->link, m->score },
					is_sentence(&t->query, m),
					k->files,
					{ k->shared.n, 0 } };

		for (; at < t->phrases.n && t->phrases.v[at].line <= m->line;
		     at++) {
			struct phrase p = t->phrases.v[at];

			if (p.line == m->line && phrase_is_hit(p, source.hits))
				PUSH(k->shared,
				     (struct shared){ t->query.grams[p.gram],
						      p.of_anchor });
		}
		g.shared.end = k->shared.n;
		PUSH(k->text_matches, g);
	}
	free(matches.v);
	free(source.hits);
}

static void search_file(struct version_search *k,
			const struct version_view *page, size_t file,
			size_t *budget)
{
	struct searched_file t = {
		page, file,
		.query = { .hasher = &k->text_context->hasher,
			   .rules = &k->text_context->anchors }
	};

	added_read(&t.added, k->store, &page->state, file, budget);
	t.open = xcalloc(t.added.n, sizeof(*t.open));
	EACH (a, t.added) {
		t.open[a - t.added.v] = !k->unexplained_only ||
					!is_explained(page, file, a->line);
		query_add(&t.query, a->text, a->follows);
	}
	query_finish(&t.query);
	phrases_of(&t.query, false, &t.phrases);
	k->files += t.phrases.n > 0;
	EACH (w, k->wanted)
		if (t.phrases.n && w->time <= page->state.map.v[file].written)
			compare(k, &t, buf_span(&w->fingerprint));
	free(t.open);
	free(t.phrases.v);
	query_release(&t.query);
	added_release(&t.added);
}

static void search_version(struct version_search *k, const struct version *v)
{
	struct lineage l = { .store = k->store };

	if (v->added && v->written >= k->earliest &&
	    v->skill != k->source_spec->skill) {
		const struct version_view *page =
			lineage_view(&l, v->skill, v->number);

		for (size_t i = 0; i < page->state.tree.n; i++)
			search_file(k, page, i, &(size_t){ ADDED_TEXT_MAX });
	}
	lineage_release(&l);
}

static bool search_entry(void *context, const struct entry *e)
{
	struct version v;

	if (version_from_entry(&v, e))
		search_version(context, &v);
	version_release(&v);
	return true;
}

static struct rarity rarity_of(const struct version_search *k,
			       const struct text_match *g)
{
	size_t most = g->sentence ? SKILLS_WITH_SENTENCE_MAX : SKILLS_MAX;
	struct rarity r = { 0 };

	for (size_t i = g->shared.first; i < g->shared.end; i++)
		if (map_get(&k->skills, k->shared.v[i].value) <= most) {
			r.phrases++;
			r.anchor |= k->shared.v[i].of_anchor;
		}
	return r;
}

/* A copied sentence vouches for the short or reworded lines of its file. */
static void conclude(struct version_search *k)
{
	size_t texts = MAX(k->files, k->wanted.n);
	struct map copied = { 0 };

	EACH (g, k->text_matches)
		if (g->sentence &&
		    rarity_suffices(rarity_of(k, g), true, texts))
			*map_at(&copied, g->file) = 1;
	EACH (g, k->text_matches) {
		struct rarity r = rarity_of(k, g);

		if (rarity_suffices(r, g->sentence, texts) ||
		    (map_get(&copied, g->file) &&
		     (r.phrases || (g->line.link == LINK_STRONG &&
				    g->shared.first == g->shared.end))))
			PUSH(k->source_spec->sighted, g->line);
	}
	map_release(&copied);
}

static void search(struct version_search *k)
{
	k->earliest = INT64_MAX;
	EACH (w, k->wanted)
		k->earliest = MIN(k->earliest, w->time);
	if (k->wanted.n && k->only)
		search_version(k, k->only);
	else if (k->wanted.n)
		chain_each(k->store, 0, search_entry, k);
	conclude(k);
	EACH (w, k->wanted)
		buf_release(&w->fingerprint);
	free(k->wanted.v);
	free(k->text_matches.v);
	free(k->shared.v);
	map_release(&k->skills);
	map_release(&k->counted);
}

void sight_text(struct source_spec *s, struct store *store,
		const struct text_context *text_context, struct span text)
{
	struct version_search k = { .source_spec = s,
				    .store = store,
				    .text_context = text_context };
	struct wanted_text w = { 0 };

	fingerprint_make(&w.fingerprint, &text_context->hasher, text,
			 span_of(""));
	PUSH(k.wanted, w);
	search(&k);
}

int sight_file(struct source_spec *s, struct store *store,
	       const struct text_context *text_context, const char *path)
{
	struct buf bytes = { 0 }, scratch = { 0 };
	struct span text;
	int rc = str_eq(path, "-") ? file_read_fd(0, &bytes, SESSION_LINE_MAX)
				   : file_read(path, &bytes, SESSION_LINE_MAX);

	text = utf8_from_saved(buf_span(&bytes), &scratch);
	if (rc < 0)
		error_errno("cannot read '%s'", path);
	else if (!span_trim(text).n)
		rc = error_invalid("'%s' has no text to search for", path);
	else
		sight_text(s, store, text_context, text);
	if (rc == 0 && !s->label) {
		struct digest d = digest_of(buf_span(&bytes));

		s->kind = SOURCE_SPEC_TEXT;
		s->label = xformat("sha256:%.16s", digest_hex(&d).s);
	}
	buf_release(&bytes);
	buf_release(&scratch);
	return rc;
}

static bool is_of_source_spec(const struct version_search *k,
			      const struct stored_text_row *row)
{
	const struct source_spec *s = k->source_spec;
	struct lineage l = { .store = k->store };
	const struct stored_text *t = &row->text;
	bool found;

	if (t->source) {
		char *address = address_of(row->kind, row->locator);

		found = source_spec_has(s, address);
		free(address);
		return found;
	}
	found = t->skill == s->skill &&
		(!s->version || t->version == s->version) &&
		(!s->file ||
		 path_below(view_file(lineage_view(&l, t->skill, t->version),
				      t->file),
			    s->file));
	lineage_release(&l);
	return found;
}

static void want(void *context, const struct stored_text_row *row)
{
	struct version_search *k = context;
	struct wanted_text w = { .time = row->text.recorded };

	if (!is_of_source_spec(k, row))
		return;
	stored_text_fingerprint(k->store, &row->text, &w.fingerprint);
	/* The readings of one text come together, the first one first. */
	if (k->wanted.n &&
	    span_eq(buf_span(&k->wanted.v[k->wanted.n - 1].fingerprint),
		    buf_span(&w.fingerprint)))
		buf_release(&w.fingerprint);
	else
		PUSH(k->wanted, w);
}

static void each_stored_text(struct version_search *k, stored_text_fn *fn)
{
	if (k->text_context->keyed)
		stored_text_sources(k->store, INT64_MAX, fn, k);
	if (k->text_context->keyed && k->source_spec->skill)
		stored_text_files(k->store, INT64_MAX, fn, k);
}

size_t sight_stored_text(struct source_spec *s, struct store *store,
			 const struct text_context *text_context)
{
	struct version_search k = { s, store, text_context,
				    .unexplained_only = true };
	size_t count;

	each_stored_text(&k, want);
	count = k.wanted.n;
	search(&k);
	return count;
}

void sight_version(struct source_spec *s, struct store *store,
		   const struct text_context *text_context,
		   const struct version *v)
{
	struct version_search k = { s, store, text_context,
				    .unexplained_only = true, .only = v };

	each_stored_text(&k, want);
	search(&k);
}

static void note_earliest(void *context, const struct stored_text_row *row)
{
	struct version_search *k = context;

	if (is_of_source_spec(k, row))
		k->earliest = MIN(k->earliest, row->text.recorded);
}

int64_t sight_since(const struct source_spec *s, struct store *store,
		    const struct text_context *text_context)
{
	struct source_spec copy = *s;
	struct version_search k = { &copy, store, text_context,
				    .earliest = NEVER };

	each_stored_text(&k, note_earliest);
	return k.earliest;
}
