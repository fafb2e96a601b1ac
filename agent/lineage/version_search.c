#include "agent/lineage/version_search.h"

#include "agent/lineage/added.h"
#include "agent/search/search.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/match/prefilter.h"
#include "scanner/source/address.h"
#include "scanner/text/fingerprint.h"
#include "scanner/text/plain.h"

/* A match, which counts if its phrases turn out to be rare. */
struct text_match {
	struct matched_line line;
	bool sentence;
	size_t file;	     /* numbers the searched files */
	struct range shared; /* its phrases, in version_search.shared */
};

struct version_search {
	const struct source_spec *spec;
	struct store *store;
	const struct text_context *text;
	bool unexplained_only;
	VEC(struct wanted_text {
		struct buf fingerprint;
		int64_t time; /* no line written before this can come from it */
	}) wanted;
	int64_t earliest;

	size_t files; /* searched files that had any phrase */
	VEC(struct text_match) text_matches;
	VEC(struct shared {
		uint64_t value;
		bool of_anchor;
	}) shared;
	struct map skills;  /* from a phrase to how many skills have it */
	struct map counted; /* the pairs of phrase and skill in `skills` */
};

/* One file of one version. */
struct searched_file {
	const struct version_view *view;
	size_t file;
	struct added_lines added;
	struct query query;
	struct phrases phrases;
	bool *open; /* for each added line: may it be matched? */
};

static bool is_explained(const struct version_view *view, size_t file,
			 size_t line)
{
	EACH (c, view->attribution.citations)
		if (!c->hidden &&
		    !view->attribution.sources.v[c->source].same &&
		    c->file == file && line >= c->line &&
		    line - c->line < c->count)
			return true;
	return false;
}

static bool is_open(void *context, size_t line, size_t source)
{
	(void)source;
	return ((const struct searched_file *)context)->open[line];
}

static void compare(struct version_search *vs, struct searched_file *sf,
		    struct span fingerprint)
{
	struct match_source source = match_source_of(&sf->query, fingerprint);
	const struct version *v = &sf->view->version;
	struct matches matches = { 0 };
	size_t at = 0;

	EACH (p, sf->phrases) {
		uint64_t value = sf->query.grams[p->gram], *counted;

		if (!phrase_is_hit(*p, source.hits))
			continue;
		counted = map_at(&vs->counted,
				 (value + 2 * (uint64_t)v->skill) | 1);
		*map_at(&vs->skills, value) += !*counted;
		*counted = 1;
	}
	match_lines(&matches, MATCH_SEARCH, &sf->query, &source, 1, is_open,
		    sf);
	EACH (m, matches) {
		struct line_id id = { v->number, sf->file,
				      sf->added.v[m->line].line };
		struct text_match tm = { { v->skill, id, m->link, m->score },
					 m->sentence,
					 vs->files,
					 { vs->shared.n, 0 } };

		for (; at < sf->phrases.n && sf->phrases.v[at].line <= m->line;
		     at++) {
			struct phrase p = sf->phrases.v[at];

			if (p.line == m->line && phrase_is_hit(p, source.hits))
				PUSH(vs->shared,
				     (struct shared){ sf->query.grams[p.gram],
						      p.of_anchor });
		}
		tm.shared.end = vs->shared.n;
		PUSH(vs->text_matches, tm);
	}
	free(matches.v);
	free(source.hits);
}

static void search_file(struct version_search *vs,
			const struct version_view *view, size_t file)
{
	const struct text_context *context = vs->text;
	struct searched_file sf = { .view = view, .file = file };
	size_t budget = ADDED_TEXT_MAX;

	query_init(&sf.query, &context->hasher, &context->anchors);
	added_read(&sf.added, vs->store, &view->files, file, &budget);
	sf.open = xcalloc(sf.added.n, sizeof(*sf.open));
	EACH (a, sf.added) {
		sf.open[a - sf.added.v] = !vs->unexplained_only ||
					  !is_explained(view, file, a->line);
		query_add(&sf.query, a->text, a->follows);
	}
	query_finish(&sf.query);
	phrases_of(&sf.query, false, &sf.phrases);
	vs->files += sf.phrases.n > 0;
	EACH (w, vs->wanted)
		if (sf.phrases.n && w->time <= view->files.map.v[file].written)
			compare(vs, &sf, buf_span(&w->fingerprint));
	free(sf.open);
	free(sf.phrases.v);
	query_release(&sf.query);
	added_release(&sf.added);
}

static void search_version(struct version_search *vs, const struct version *v)
{
	const struct version_view *view;
	struct lineage l;

	if (!v->added || v->written < vs->earliest ||
	    v->skill == vs->spec->skill || v->skill == vs->spec->item)
		return;
	lineage_init(&l, vs->store);
	view = lineage_view(&l, v->skill, v->number);
	for (size_t i = 0; i < view->files.tree.n; i++)
		search_file(vs, view, i);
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

static struct rarity rarity_of(const struct version_search *vs,
			       const struct text_match *tm)
{
	const struct match_rule *rule = &match_rules[MATCH_SEARCH];
	size_t most = tm->sentence ? rule->rare_copy : rule->rare;
	struct rarity r = { 0 };

	for (size_t i = tm->shared.first; i < tm->shared.end; i++)
		if (map_get(&vs->skills, vs->shared.v[i].value) <= most) {
			r.phrases++;
			r.anchor |= vs->shared.v[i].of_anchor;
		}
	return r;
}

/*
 * Adds the matches whose phrases are rare enough. A copied sentence also lets
 * the short or reworded lines of its file count.
 */
static void add_rare_matches(struct version_search *vs, struct source_spec *out)
{
	size_t texts = MAX(vs->files, vs->wanted.n);
	struct map copied = { 0 };

	EACH (tm, vs->text_matches)
		if (tm->sentence &&
		    rarity_suffices(rarity_of(vs, tm), true, texts))
			*map_at(&copied, tm->file) = 1;
	EACH (tm, vs->text_matches) {
		struct rarity r = rarity_of(vs, tm);

		if (rarity_suffices(r, tm->sentence, texts) ||
		    (map_get(&copied, tm->file) &&
		     (r.phrases || (tm->line.link == LINK_STRONG &&
				    tm->shared.first == tm->shared.end))))
			PUSH(out->matches, tm->line);
	}
	map_release(&copied);
}

/* Searches `only`, or every version if that is NULL, and releases `vs`. */
static void search(struct version_search *vs, const struct version *only,
		   struct source_spec *out)
{
	vs->earliest = NEVER;
	EACH (w, vs->wanted)
		vs->earliest = MIN(vs->earliest, w->time);
	if (vs->wanted.n && only)
		search_version(vs, only);
	else if (vs->wanted.n)
		chain_each(vs->store, 0, search_entry, vs);
	add_rare_matches(vs, out);
	EACH (w, vs->wanted)
		buf_release(&w->fingerprint);
	free(vs->wanted.v);
	free(vs->text_matches.v);
	free(vs->shared.v);
	map_release(&vs->skills);
	map_release(&vs->counted);
}

void version_search_text(struct source_spec *s, struct store *store,
			 const struct text_context *context, struct span bytes)
{
	struct version_search vs = { s, store, .text = context };
	struct buf scratch = { 0 };

	PUSH(vs.wanted, (struct wanted_text){ 0 });
	fingerprint_make(&vs.wanted.v->fingerprint, &context->hasher,
			 plain_decode(bytes, &scratch), span_of(""));
	search(&vs, NULL, s);
	if (!s->label) {
		struct digest d = digest_of(bytes);

		s->kind = SOURCE_SPEC_TEXT;
		s->label = xformat("sha256:%.16s", digest_hex(&d).s);
	}
	buf_release(&scratch);
}

static bool is_from_source(void *context, const struct stored_text_row *row)
{
	const struct version_search *vs = context;
	const struct source_spec *s = vs->spec;
	const struct stored_text *t = &row->text;
	struct lineage l;
	bool covered;

	if (t->source)
		return source_spec_has_row(s, row);
	lineage_init(&l, vs->store);
	covered = (t->skill == s->skill || t->skill == s->item) &&
		  (!s->version || t->version == s->version) &&
		  (!s->file ||
		   path_below(view_file(lineage_view(&l, t->skill, t->version),
					t->file),
			      s->file));
	lineage_release(&l);
	return covered;
}

static struct search_scope scope_of(struct version_search *vs)
{
	int64_t until = vs->text->keyed ? NEVER : 0;

	return (struct search_scope){ vs->store, until,
				      vs->spec->skill || vs->spec->item ? until
									: 0,
				      is_from_source, vs };
}

static void add_wanted(void *context, const struct stored_text *text,
		       struct span fingerprint)
{
	struct version_search *vs = context;
	struct wanted_text w = { .time = text->recorded };

	/* Readings of the same text are adjacent, and the earliest is first. */
	if (vs->wanted.n &&
	    span_eq(buf_span(&vs->wanted.v[vs->wanted.n - 1].fingerprint),
		    fingerprint))
		return;
	buf_add(&w.fingerprint, fingerprint);
	PUSH(vs->wanted, w);
}

size_t version_search_stored(struct source_spec *s, struct store *store,
			     const struct text_context *context,
			     const struct version *only)
{
	struct version_search vs = { s, store, context,
				     .unexplained_only = true };
	struct search_scope scope = scope_of(&vs);

	search_texts(NULL, &scope, add_wanted);
	search(&vs, only, s);
	return vs.wanted.n;
}

/* Notes the time from the row, and so never asks for the fingerprint. */
static bool note_time(void *context, const struct stored_text_row *row)
{
	struct version_search *vs = context;

	if (is_from_source(vs, row))
		vs->earliest = MIN(vs->earliest, row->text.recorded);
	return false;
}

int64_t version_search_since(const struct source_spec *s, struct store *store,
			     const struct text_context *context)
{
	struct version_search vs = { s, store, context, .earliest = NEVER };
	struct search_scope scope = scope_of(&vs);

	scope.wants = note_time;
	search_texts(NULL, &scope, add_wanted);
	return vs.earliest;
}
