#include "agent/lineage/version_search.h"

#include "agent/lineage/added.h"
#include "agent/lineage/lineage.h"
#include "agent/search/search.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/harness/reader.h"
#include "scanner/match/prefilter.h"
#include "scanner/source/address.h"
#include "scanner/text/fingerprint.h"
#include "scanner/text/plain.h"

/* A match, which counts if its phrases turn out to be rare. */
struct text_match {
	struct sighted line;
	bool sentence;
	size_t file;	     /* a number for each file that is searched */
	struct range shared; /* of the search's `shared` */
};

struct version_search {
	const struct source_spec *source_spec;
	struct store *store;
	const struct text_context *text_context;
	bool unexplained_only;
	VEC(struct wanted_text {
		struct buf fingerprint;
		int64_t time; /* no earlier line can be from it */
	}) wanted;
	int64_t earliest;

	size_t files; /* that had any phrase */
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

static void count_phrases(struct version_search *vs,
			  const struct searched_file *sf, const uint8_t *hits)
{
	EACH (p, sf->phrases) {
		uint64_t value = sf->query.grams[p->gram], *counted;

		if (!phrase_is_hit(*p, hits))
			continue;
		counted = map_at(
			&vs->counted,
			(value + 2 * (uint64_t)sf->view->version.skill) | 1);
		*map_at(&vs->skills, value) += !*counted;
		*counted = 1;
	}
}

static void compare(struct version_search *vs, struct searched_file *sf,
		    struct span fingerprint)
{
	struct match_source source = match_source_of(&sf->query, fingerprint);
	const struct version *v = &sf->view->version;
	struct matches matches = { 0 };
	size_t at = 0;

	count_phrases(vs, sf, source.hits);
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
	const struct text_context *context = vs->text_context;
	struct searched_file sf = { .view = view, .file = file };
	size_t budget = ADDED_TEXT_MAX;

	query_init(&sf.query, &context->hasher, &context->anchors);
	added_read(&sf.added, vs->store, &view->state, file, &budget);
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
		if (sf.phrases.n && w->time <= view->state.map.v[file].written)
			compare(vs, &sf, buf_span(&w->fingerprint));
	free(sf.open);
	free(sf.phrases.v);
	query_release(&sf.query);
	added_release(&sf.added);
}

static void search_version(struct version_search *vs, const struct version *v)
{
	struct lineage l = { .store = vs->store };

	if (v->added && v->written >= vs->earliest &&
	    v->skill != vs->source_spec->skill) {
		const struct version_view *view =
			lineage_view(&l, v->skill, v->number);

		for (size_t i = 0; i < view->state.tree.n; i++)
			search_file(vs, view, i);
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

/* A copied sentence vouches for the short or reworded lines of its file. */
static void conclude(struct version_search *vs, struct source_spec *out)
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
			PUSH(out->sighted, tm->line);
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
	conclude(vs, out);
	EACH (w, vs->wanted)
		buf_release(&w->fingerprint);
	free(vs->wanted.v);
	free(vs->text_matches.v);
	free(vs->shared.v);
	map_release(&vs->skills);
	map_release(&vs->counted);
}

int version_search_file(struct source_spec *s, struct store *store,
			const struct text_context *text_context,
			const char *path)
{
	struct version_search vs = { s, store, .text_context = text_context };
	struct buf bytes = { 0 }, scratch = { 0 };
	struct span text;
	int rc = str_eq(path, "-") ? file_read_fd(0, &bytes, SESSION_LINE_MAX)
				   : file_read(path, &bytes, SESSION_LINE_MAX);

	text = plain_decode(buf_span(&bytes), &scratch);
	if (rc < 0)
		error_errno("cannot read '%s'", path);
	else if (!span_trim(text).n)
		rc = error_invalid("'%s' has no text to search for", path);
	if (rc == 0) {
		PUSH(vs.wanted, (struct wanted_text){ 0 });
		fingerprint_make(&vs.wanted.v->fingerprint,
				 &text_context->hasher, text, span_of(""));
		search(&vs, NULL, s);
	}
	if (rc == 0 && !s->label) {
		struct digest d = digest_of(buf_span(&bytes));

		s->kind = SOURCE_SPEC_TEXT;
		s->label = xformat("sha256:%.16s", digest_hex(&d).s);
	}
	buf_release(&bytes);
	buf_release(&scratch);
	return rc;
}

static bool is_of_source_spec(void *context, const struct stored_text_row *row)
{
	const struct version_search *vs = context;
	const struct source_spec *s = vs->source_spec;
	struct lineage l = { .store = vs->store };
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

static struct search_scope scope_of(struct version_search *vs)
{
	int64_t until = vs->text_context->keyed ? NEVER : 0;

	return (struct search_scope){ vs->store, until,
				      vs->source_spec->skill ? until : 0,
				      is_of_source_spec, vs };
}

static void want(void *context, const struct stored_text *text,
		 struct span fingerprint)
{
	struct version_search *vs = context;
	struct wanted_text w = { .time = text->recorded };

	/* The readings of one text come together, the first one first. */
	if (vs->wanted.n &&
	    span_eq(buf_span(&vs->wanted.v[vs->wanted.n - 1].fingerprint),
		    fingerprint))
		return;
	buf_add(&w.fingerprint, fingerprint);
	PUSH(vs->wanted, w);
}

size_t version_search_stored(struct source_spec *s, struct store *store,
			     const struct text_context *text_context,
			     const struct version *only)
{
	struct version_search vs = { s, store, text_context,
				     .unexplained_only = true };
	struct search_scope scope = scope_of(&vs);

	search_texts(NULL, &scope, want);
	search(&vs, only, s);
	return vs.wanted.n;
}

/* Wants no text, since the row has the time. */
static bool note_time(void *context, const struct stored_text_row *row)
{
	struct version_search *vs = context;

	if (is_of_source_spec(vs, row))
		vs->earliest = MIN(vs->earliest, row->text.recorded);
	return false;
}

int64_t version_search_since(const struct source_spec *s, struct store *store,
			     const struct text_context *text_context)
{
	struct version_search vs = { s, store, text_context,
				     .earliest = NEVER };
	struct search_scope scope = scope_of(&vs);

	scope.wants = note_time;
	search_texts(NULL, &scope, want);
	return vs.earliest;
}
