#include "agent/search/search.h"

#include "agent/store/erase.h"
#include "agent/store/fingerprint_key.h"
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

struct store_scan {
	struct phrase_search *search;
	const struct search_scope *scope;
	search_fn *fn;
	struct stored_text last; /* the text that `fingerprint` is of */
	struct buf fingerprint;
	struct map places;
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

static void scan_row(void *context, const struct stored_text_row *row)
{
	struct store_scan *scan = context;
	const struct search_scope *scope = scan->scope;
	struct stored_text copy = row->text, *text = &copy;

	if (!scope->wants(scope->context, row))
		return;
	/* The readings of one text come together. */
	if (text->fingerprint != scan->last.fingerprint ||
	    text->skill != scan->last.skill) {
		stored_text_fingerprint(scope->store, text, &scan->fingerprint);
		if (scan->search)
			search_fingerprint(scan->search,
					   buf_span(&scan->fingerprint));
		scan->last = *text;
	}
	if (scan->search && !scan->search->matched.n)
		return;
	text->place = place_of(scan, row);
	scan->fn(scope->context, text, buf_span(&scan->fingerprint));
}

void search_texts(struct phrase_search *s, const struct search_scope *scope,
		  search_fn *fn)
{
	struct store_scan scan = { s, scope, fn, .last.fingerprint = -1 };

	if (scope->sources_until)
		stored_text_sources(scope->store, scope->sources_until,
				    scan_row, &scan);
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
