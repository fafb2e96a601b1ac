#include "agent/search/search.h"

#include "agent/store/erase.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/segment.h"
#include "scanner/text/fingerprint.h"

void search_release(struct phrase_search *s)
{
	free(s->phrases.v);
	free(s->matched.v);
	free(s->numbers.v);
	free(s->packed.v);
	free(s->hits);
}

void search_add(struct phrase_search *s, uint64_t phrase)
{
	PUSH(s->numbers, s->phrases.n);
	PUSH(s->phrases, phrase);
	s->stale = true;
}

void search_drop(struct phrase_search *s, size_t number)
{
	s->stale |= s->phrases.v[number] != 0;
	s->phrases.v[number] = 0;
}

/* Lays the phrases out as if they were the grams of a few words. */
static void pack(struct phrase_search *s)
{
	s->packed.n = 0;
	EACH (number, s->numbers)
		if (s->phrases.v[*number]) {
			s->numbers.v[s->packed.n] = *number;
			PUSH(s->packed, s->phrases.v[*number]);
		}
	s->numbers.n = s->packed.n;
	while (s->packed.n % GRAMS)
		PUSH(s->packed, 0);
	free(s->hits);
	s->hits = xmalloc(s->packed.n / GRAMS + 1);
	s->stale = false;
}

bool search_fingerprint(struct phrase_search *s, struct span fingerprint)
{
	size_t words;

	if (s->stale)
		pack(s);
	s->matched.n = 0;
	words = s->packed.n / GRAMS;
	if (words)
		fingerprint_probe(fingerprint, s->packed.v, words, s->hits);
	for (size_t i = 0; i < words; i++)
		for (unsigned bits = s->hits[i]; bits; bits &= bits - 1)
			PUSH(s->matched,
			     s->numbers.v[i * GRAMS + __builtin_ctz(bits)]);
	return s->matched.n;
}

/* What a segment says of one fingerprint: the numbers of its phrases. */
struct posted_hits {
	size_t *v;
	size_t n, cap;
};

struct store_scan {
	struct phrase_search *search;
	const struct search_scope *scope;
	search_fn *fn;
	struct stored_text last; /* the text that `fingerprint` is of */
	struct buf fingerprint;
	struct map places;
	const struct posted_hits
		*posted; /* if they stand for the fingerprint */
};

/*
 * Places are numbered as they are met. A hash would order them, and so break
 * ties between them, differently in each process and under each key.
 */
static uint64_t place_of(struct store_scan *scan,
			 const struct stored_text_row *row)
{
	uint64_t key = row->text.skill
			       ? (uint64_t)row->text.skill
			       : hash_bytes(span_of(row->locator)) ^ row->kind;
	uint64_t *place = map_at(&scan->places, key);

	if (!*place)
		*place = scan->places.n;
	return *place;
}

/* Leaves out the phrases that have been dropped since they were looked up. */
static bool match_posted(struct phrase_search *s,
			 const struct posted_hits *hits)
{
	s->matched.n = 0;
	EACH (number, *hits)
		if (s->phrases.v[*number])
			PUSH(s->matched, *number);
	return s->matched.n;
}

static void read_text(struct store_scan *scan, const struct stored_text *text)
{
	scan->last = *text;
	if (scan->posted) {
		buf_resize(&scan->fingerprint, 0);
		match_posted(scan->search, scan->posted);
		return;
	}
	stored_text_fingerprint(scan->scope->store, text, &scan->fingerprint);
	if (scan->search)
		search_fingerprint(scan->search, buf_span(&scan->fingerprint));
}

static void scan_row(void *context, const struct stored_text_row *row)
{
	struct store_scan *scan = context;
	const struct search_scope *scope = scan->scope;
	struct stored_text copy = row->text, *text = &copy;

	if (!scope->wants(scope->context, row))
		return;
	/* The readings of one text come together. */
	if (text->fingerprint != scan->last.fingerprint ||
	    text->skill != scan->last.skill)
		read_text(scan, text);
	if (scan->search && !scan->search->matched.n)
		return;
	text->place = place_of(scan, row);
	scan->fn(scope->context, text, buf_span(&scan->fingerprint));
}

/* Visits the sources whose fingerprints' ids are from `first` to `last`. */
static void scan_sources(struct store_scan *scan, int64_t first, int64_t last)
{
	stored_text_sources_of(scan->scope->store, first, last,
			       scan->scope->sources_until, scan_row, scan);
}

struct segment_lookup {
	struct posted_hits *hits; /* for each of the segment's texts */
	size_t phrase;
};

static void add_hit(void *context, size_t text)
{
	struct segment_lookup *l = context;

	PUSH(l->hits[text], l->phrase);
}

/* Returns false, having visited nothing, if the segment cannot be read. */
static bool search_segment(struct store_scan *scan, int64_t segment)
{
	struct phrase_search *s = scan->search;
	struct segment_reader r;
	bool ok = segment_open(&r, scan->scope->store, segment);
	size_t texts = r.directory.texts.n;
	struct segment_lookup l = { xcalloc(texts, sizeof(*l.hits)), 0 };

	for (; ok && l.phrase < s->phrases.n; l.phrase++)
		ok = !s->phrases.v[l.phrase] ||
		     segment_find(&r, s->phrases.v[l.phrase], add_hit, &l);
	while (texts--) {
		const struct posted_text *t = &r.directory.texts.v[texts];

		scan->posted = t->absent ? NULL : &l.hits[texts];
		if (ok && (t->absent || match_posted(s, scan->posted)))
			scan_sources(scan, t->id, t->id);
		free(l.hits[texts].v);
	}
	scan->posted = NULL;
	free(l.hits);
	segment_close(&r);
	return ok;
}

static void search_sources(struct store_scan *scan)
{
	struct segments all = { 0 };
	int64_t upto = INT64_MAX; /* the later fingerprints are done */

	if (scan->search)
		segments_get(scan->scope->store, &all);
	while (all.n--) {
		const struct segment *seg = &all.v[all.n];

		if (!seg->live)
			continue;
		scan_sources(scan, seg->last + 1, upto);
		upto = search_segment(scan, seg->id) ? seg->first - 1
						     : seg->last;
	}
	scan_sources(scan, 0, upto);
	free(all.v);
}

void search_texts(struct phrase_search *s, const struct search_scope *scope,
		  search_fn *fn)
{
	struct store_scan scan = { s, scope, fn, .last.fingerprint = -1 };

	if (scope->sources_until)
		search_sources(&scan);
	if (scope->files_until)
		stored_text_files(scope->store, scope->files_until, scan_row,
				  &scan);
	buf_release(&scan.fingerprint);
	map_release(&scan.places);
}

static void scan_session_text(void *context, int64_t id, struct span stored)
{
	struct store_scan *scan = context;
	struct span fingerprint;

	fingerprint_unlock(scan->scope->store, stored, &scan->fingerprint);
	fingerprint = buf_span(&scan->fingerprint);
	if (search_fingerprint(scan->search, fingerprint))
		scan->fn(scan->scope->context,
			 &(struct stored_text){ .fingerprint = id },
			 fingerprint);
}

void search_sessions(struct phrase_search *s, struct store *store,
		     search_fn *fn, void *context)
{
	struct search_scope scope = { .store = store, .context = context };
	struct store_scan scan = { .search = s, .scope = &scope, .fn = fn };

	fingerprints_each(store, scan_session_text, &scan);
	buf_release(&scan.fingerprint);
}
