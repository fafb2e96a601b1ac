#include "agent/lineage/sight.h"

#include "agent/lineage/added.h"
#include "agent/lineage/lineage.h"
#include "agent/store/retained.h"
#include "scanner/attribute/address.h"
#include "scanner/attribute/sieve.h"
#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/session/reader.h"
#include "scanner/text/print.h"

/*
 * A phrase that more skills have is in common use. The limits are high, since
 * what is searched for may well have spread.
 */
#define SKILLS_MAX 8
#define SKILLS_WITH_SENTENCE_MAX 32

struct wanted {
	struct buf print;
	int64_t time;
};

/* A match, which counts if its phrases turn out to be rare. */
struct glimpse {
	struct sighted line;
	bool sentence;
	size_t file;	       /* a number for each file that is searched */
	struct stretch shared; /* of the search's `shared` */
};

struct search {
	struct suspect *suspect;
	struct store *store;
	const struct lens *lens;
	bool unexplained_only;
	const struct version *only; /* or NULL, to search them all */
	VEC(struct wanted) wanted;
	int64_t earliest;

	size_t files;
	VEC(struct glimpse) glimpses;
	VEC(struct shared {
		uint64_t value;
		bool of_anchor;
	}) shared;
	struct map skills;  /* from a phrase to how many skills have it */
	struct map counted; /* a phrase and a skill */
};

/* One file of one version. */
struct sheet {
	const struct page *page;
	size_t file;
	struct added added;
	struct draft draft;
	struct phrases phrases;
	bool *open;
};

static bool is_explained(const struct page *p, size_t file, size_t line)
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
	return ((const struct sheet *)context)->open[line];
}

static void count_phrases(struct search *k, const struct sheet *t,
			  const uint8_t *hits)
{
	EACH (p, t->phrases) {
		uint64_t value = t->draft.grams[p->gram], *counted;

		if (!phrase_is_hit(*p, hits))
			continue;
		counted = map_at(
			&k->counted,
			(value + 2 * (uint64_t)t->page->version.skill) | 1);
		*map_at(&k->skills, value) += !*counted;
		*counted = 1;
	}
}

static void compare(struct search *k, struct sheet *t, struct span print)
{
	struct match_source source = { .hits = draft_probe(&t->draft, print),
				       .size = print_count(print) };
	const struct version *v = &t->page->version;
	struct matches matches = { 0 };
	size_t at = 0;

	count_phrases(k, t, source.hits);
	match_lines(&matches, &t->draft, &source, 1, is_open, t);
	EACH (m, matches) {
		struct line_id id = { v->number, t->file,
				      t->added.v[m->line].line };
		struct glimpse g = { { v->skill, id, m->link, m->score },
				     is_sentence(&t->draft, m),
				     k->files,
				     { k->shared.n, 0 } };

		for (; at < t->phrases.n && t->phrases.v[at].line <= m->line;
		     at++) {
			struct phrase p = t->phrases.v[at];

			if (p.line == m->line && phrase_is_hit(p, source.hits))
				PUSH(k->shared,
				     (struct shared){ t->draft.grams[p.gram],
						      p.of_anchor });
		}
		g.shared.end = k->shared.n;
		PUSH(k->glimpses, g);
	}
	free(matches.v);
	free(source.hits);
}

static void search_file(struct search *k, const struct page *page, size_t file,
			size_t *budget)
{
	struct sheet t = { page, file,
			   .draft = { .scheme = &k->lens->scheme,
				      .rules = &k->lens->anchors } };

	added_read(&t.added, k->store, &page->state, file, budget);
	t.open = xcalloc(t.added.n, sizeof(*t.open));
	EACH (a, t.added) {
		t.open[a - t.added.v] = !k->unexplained_only ||
					!is_explained(page, file, a->line);
		draft_add(&t.draft, a->text, a->follows);
	}
	draft_finish(&t.draft);
	phrases_of(&t.draft, false, &t.phrases);
	k->files += t.phrases.n > 0;
	EACH (w, k->wanted)
		if (t.phrases.n && w->time <= page->state.map.v[file].written)
			compare(k, &t, buf_span(&w->print));
	free(t.open);
	free(t.phrases.v);
	draft_release(&t.draft);
	added_release(&t.added);
}

static void search_version(struct search *k, const struct version *v)
{
	struct lineage l = { .store = k->store };

	if (v->added && v->written >= k->earliest &&
	    v->skill != k->suspect->skill) {
		const struct page *page = lineage_page(&l, v->skill, v->number);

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

static struct rarity rarity_of(const struct search *k, const struct glimpse *g)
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
static void conclude(struct search *k)
{
	size_t texts = MAX(k->files, k->wanted.n);
	struct map copied = { 0 };

	EACH (g, k->glimpses)
		if (g->sentence &&
		    rarity_suffices(rarity_of(k, g), true, texts))
			*map_at(&copied, g->file) = 1;
	EACH (g, k->glimpses) {
		struct rarity r = rarity_of(k, g);

		if (rarity_suffices(r, g->sentence, texts) ||
		    (map_get(&copied, g->file) &&
		     (r.phrases || (g->line.link == LINK_STRONG &&
				    g->shared.first == g->shared.end))))
			PUSH(k->suspect->sighted, g->line);
	}
	map_release(&copied);
}

static void search(struct search *k)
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
		buf_release(&w->print);
	free(k->wanted.v);
	free(k->glimpses.v);
	free(k->shared.v);
	map_release(&k->skills);
	map_release(&k->counted);
}

void sight_text(struct suspect *s, struct store *store, const struct lens *lens,
		struct span text)
{
	struct search k = { .suspect = s, .store = store, .lens = lens };
	struct wanted w = { 0 };

	print_make(&w.print, &lens->scheme, text, span_of(""));
	PUSH(k.wanted, w);
	search(&k);
}

int sight_file(struct suspect *s, struct store *store, const struct lens *lens,
	       const char *path)
{
	struct buf bytes = { 0 }, scratch = { 0 };
	struct span text;
	int rc = str_eq(path, "-") ? file_read_fd(0, &bytes, SESSION_LINE_MAX)
				   : file_read(path, &bytes, SESSION_LINE_MAX);

	text = utf8_from_saved(buf_span(&bytes), &scratch);
	if (rc < 0)
		log_errno("cannot read '%s'", path);
	else if (!span_trim(text).n)
		rc = log_error("'%s' has no text to search for", path);
	else
		sight_text(s, store, lens, text);
	if (rc == 0 && !s->label) {
		struct digest d = digest_of(buf_span(&bytes));

		s->kind = SUSPECT_TEXT;
		s->label = xformat("sha256:%.16s", digest_hex(&d).s);
	}
	buf_release(&bytes);
	buf_release(&scratch);
	return rc;
}

static bool is_of_suspect(const struct search *k,
			  const struct retained_row *row)
{
	const struct suspect *s = k->suspect;
	struct lineage l = { .store = k->store };
	const struct retained *t = &row->text;
	bool found;

	if (t->source) {
		char *address = address_of(row->kind, row->locator);

		found = suspect_has(s, address);
		free(address);
		return found;
	}
	found = t->skill == s->skill &&
		(!s->version || t->version == s->version) &&
		(!s->file ||
		 path_below(page_file(lineage_page(&l, t->skill, t->version),
				      t->file),
			    s->file));
	lineage_release(&l);
	return found;
}

static void want(void *context, const struct retained_row *row)
{
	struct search *k = context;
	struct wanted w = { .time = row->text.recorded };

	if (!is_of_suspect(k, row))
		return;
	retained_print(k->store, &row->text, &w.print);
	/* The readings of one text come together, the first one first. */
	if (k->wanted.n &&
	    span_eq(buf_span(&k->wanted.v[k->wanted.n - 1].print),
		    buf_span(&w.print)))
		buf_release(&w.print);
	else
		PUSH(k->wanted, w);
}

static void each_retained(struct search *k, retained_fn *fn)
{
	if (k->lens->keyed)
		retained_sources(k->store, INT64_MAX, fn, k);
	if (k->lens->keyed && k->suspect->skill)
		retained_files(k->store, INT64_MAX, fn, k);
}

size_t sight_retained(struct suspect *s, struct store *store,
		      const struct lens *lens)
{
	struct search k = { s, store, lens, .unexplained_only = true };
	size_t count;

	each_retained(&k, want);
	count = k.wanted.n;
	search(&k);
	return count;
}

void sight_version(struct suspect *s, struct store *store,
		   const struct lens *lens, const struct version *v)
{
	struct search k = { s, store, lens, .unexplained_only = true,
			    .only = v };

	each_retained(&k, want);
	search(&k);
}

static void note_earliest(void *context, const struct retained_row *row)
{
	struct search *k = context;

	if (is_of_suspect(k, row))
		k->earliest = MIN(k->earliest, row->text.recorded);
}

int64_t sight_since(const struct suspect *s, struct store *store,
		    const struct lens *lens)
{
	struct suspect copy = *s;
	struct search k = { &copy, store, lens, .earliest = NEVER };

	each_retained(&k, note_earliest);
	return k.earliest;
}
