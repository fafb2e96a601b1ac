#include "agent/attribute/own_text.h"

#include "agent/store/call_hunks.h"
#include "agent/store/copy.h"
#include "agent/store/select.h"
#include "scanner/text/fingerprint.h"

/* So many of the texts that the item's versions added are looked at. */
#define PAST_TEXTS 256

/* A source with this percentage of a line's new phrases has the new line. */
#define NEW_SHARE 75

/* The state of own_text_find(). */
struct own_finder {
	struct own_text *own;
	struct store *store;
	const struct delta *d;
	const struct authorship *authors;
	int64_t (*spelled)[GRAMS]; /* when the session first wrote each gram */
};

static void *times_new(size_t words)
{
	int64_t *times = xcalloc(words, GRAMS * sizeof(*times));

	for (size_t i = 0; i < words * GRAMS; i++)
		times[i] = NEVER;
	return times;
}

static void note_range(int64_t (*times)[GRAMS], struct range r,
		       const uint8_t *hits, int64_t time)
{
	for (size_t i = r.first; i < r.end; i++)
		for (enum gram k = 0; hits[i] && k < GRAMS; k++)
			if (hits[i] & 1U << k)
				times[i][k] = MIN(times[i][k], time);
}

/* An anchor counts only if the text has all of it. */
static void note_line(int64_t (*times)[GRAMS], const struct query *q,
		      size_t line, const uint8_t *hits, int64_t time)
{
	struct range anchors = q->line_anchors.v[line];

	note_range(times, q->lines.v[line], hits, time);
	for (size_t a = anchors.first; a < anchors.end; a++)
		if (query_has_all(q, q->anchors.v[a], hits))
			note_range(times, q->anchors.v[a], hits, time);
}

/*
 * Notes a text that the skill had at `time`, for the lines that were written
 * after `before`. Frees `hits`.
 */
static void note_own(struct own_finder *g, uint8_t *hits, int64_t time,
		     int64_t before)
{
	for (size_t line = 0; line < g->d->lines.n; line++) {
		const struct call_write *c = authorship_call(g->authors, line);

		if (c && c->started > before)
			note_line(g->own->since, &g->d->query, line, hits,
				  time);
	}
	free(hits);
}

static uint8_t *probe(const struct own_finder *g, int64_t fingerprint)
{
	struct buf bytes = { 0 };
	uint8_t *hits;

	fingerprint_get(g->store, fingerprint, &bytes);
	hits = query_probe(&g->d->query, buf_span(&bytes));
	buf_release(&bytes);
	return hits;
}

static void note_version(void *context, int64_t written,
			 struct span fingerprint)
{
	struct own_finder *g = context;

	note_own(g, query_probe(&g->d->query, fingerprint),
		 written + CLOCK_TICK, 0);
}

/* A first version may hold lines from before any of its calls. */
static void note_old_lines(struct own_finder *g, const struct hasher *hasher)
{
	struct buf text = { 0 }, fingerprint = { 0 };

	for (size_t i = 0; i < g->d->lines.n; i++) {
		if (!authorship_call(g->authors, i) &&
		    (g->authors->had[i] != NEVER ||
		     g->d->version.change == CHANGE_FOUND))
			buf_adds(&text, g->d->lines.v[i].text);
		else
			buf_addc(&text, '\0');
		buf_addc(&text, '\n');
	}
	fingerprint_make(&fingerprint, hasher, buf_span(&text), span_of(""));
	note_own(g, query_probe(&g->d->query, buf_span(&fingerprint)), 0, 0);
	buf_release(&text);
	buf_release(&fingerprint);
}

static bool has_lines(const struct own_finder *g, const struct call_write *c)
{
	for (size_t i = 0; i < g->d->lines.n; i++)
		if (g->authors->lines[i].call_write == c)
			return true;
	return false;
}

/* What a call found in its file is old, unless another had put it there. */
static void note_found(struct own_finder *g, int64_t earlier,
		       const uint8_t *put)
{
	uint8_t *hits = probe(g, earlier);

	for (size_t i = 0; i < g->d->query.words.n; i++)
		hits[i] &= (uint8_t)~put[i];
	note_own(g, hits, 0, 0);
}

/* The call writes are by path, and on each path the newest is first. */
static void note_calls(struct own_finder *g)
{
	const struct call_writes *calls = &g->authors->call_writes;
	size_t words = g->d->query.words.n;
	uint8_t *put = xcalloc(words, 1); /* by the calls so far on this path */

	for (size_t n = calls->n; n--;) {
		const struct call_write *c = &calls->v[n];
		int64_t earlier = call_hunks_earlier(g->store, c);
		uint8_t *hits = probe(g, c->fingerprint);

		if (n + 1 < calls->n && c->target != c[1].target)
			memset(put, 0, words);
		if (earlier)
			note_own(g, probe(g, earlier), c->started - 1,
				 c->started - 1);
		if (earlier && !g->d->previous.skill)
			note_found(g, earlier, put);
		for (size_t i = 0; i < words; i++)
			put[i] |= hits[i];
		if ((c->flags & CALL_WRITE_LITERAL) && has_lines(g, c))
			note_own(g, hits, c->started, c->started);
		else
			free(hits);
	}
	free(put);
}

static void note_spelled(struct own_finder *g, int64_t session)
{
	struct call_writes calls = { 0 };

	call_writes_literal(g->store, session, &calls);
	EACH (c, calls) {
		uint8_t *hits;

		if (c > calls.v && c->fingerprint == c[-1].fingerprint)
			continue;
		hits = probe(g, c->fingerprint);
		for (size_t line = 0; line < g->d->lines.n; line++)
			note_line(g->spelled, &g->d->query, line, hits,
				  c->started);
		free(hits);
	}
	call_writes_release(&calls);
}

void own_text_find(struct own_text *own, struct citer *citer,
		   const struct authorship *authors, int64_t session,
		   const struct sources *sources)
{
	const struct delta *d = citer->delta;
	size_t words = d->query.words.n;
	struct own_finder g = { own, citer->recorder->store, d, authors,
				times_new(words) };

	*own = (struct own_text){ g.store, &d->query, times_new(words) };
	note_own(&g, delta_probe_previous(d, citer->recorder),
		 d->previous.written + CLOCK_TICK, 0);
	item_added_texts(g.store, &d->version, PAST_TEXTS, note_version, &g);
	note_old_lines(&g, &citer->recorder->hasher);
	note_calls(&g);
	EACH (s, *sources)
		if (s->place.skill_file && !s->mixed &&
		    cite_is_self(citer, &s->place))
			note_own(&g, probe(&g, s->fingerprint), s->at.time,
				 s->at.time);
	/* What the session itself brought in may be from what it had read. */
	note_spelled(&g, session);
	for (size_t i = 0; i < words; i++)
		for (enum gram k = 0; k < GRAMS; k++)
			if (own->since[i][k] != NEVER)
				own->since[i][k] =
					g.spelled[i][k] <= own->since[i][k]
						? g.spelled[i][k]
						: -1;
	free(g.spelled);
}

void own_text_release(struct own_text *own)
{
	free(own->since);
}

/* The grams of a word that the skill had when a source was read. */
static uint8_t own_grams(const struct own_text *own, size_t word, int64_t time)
{
	uint8_t bits = 0;

	for (enum gram k = 0; k < GRAMS; k++)
		if (own->since[word][k] < time)
			bits |= (uint8_t)(1U << k);
	return bits;
}

static void mask_range(const struct own_text *own, struct range r, int64_t time,
		       uint8_t *hits)
{
	for (size_t i = r.first; i < r.end; i++)
		if (hits[i])
			hits[i] &= (uint8_t)~own_grams(own, i, time);
}

/*
 * Does the source have the line as the skill had it, rather than what is new in
 * it? A tool that is given a folder is likely to print the skill.
 */
static bool repeats_line(const struct own_text *own, struct range line,
			 const struct source *source, bool from_item,
			 const uint8_t *hits)
{
	size_t fresh = 0, fresh_hits = 0, own_hits = 0;

	for (size_t i = line.first; i < line.end; i++)
		for (enum gram k = GRAM_PAIR; k < GRAMS; k++) {
			bool hit = hits[i] & 1U << k;

			if (!query_has_gram(own->query, line, i, k))
				continue;
			if (own->since[i][k] < source->at.time) {
				own_hits += hit;
			} else {
				fresh++;
				fresh_hits += hit;
			}
		}
	if (fresh && fresh_hits * 100 >= fresh * NEW_SHARE)
		return false;
	/* A line that is taken whole from an item has its origins there. */
	if (!fresh)
		return !from_item;
	return own_hits > fresh_hits || source->mixed ||
	       source->place.kind == SOURCE_TOOL;
}

void own_text_mask(const struct own_text *own, const struct source *source,
		   uint8_t *hits)
{
	const struct query *q = own->query;
	struct version item = { 0 };
	bool from_item =
		source->place.skill_file && !source->mixed &&
		select_enclosing(own->store, source->place.skill_file, &item);

	version_release(&item);
	for (size_t i = query_next_hit(q, hits, 0); i < q->words.n;) {
		struct range line = q->lines.v[q->words.v[i].line];

		/* The anchors' words come last, and lie in no line. */
		if (i >= line.end)
			break;
		if (repeats_line(own, line, source, from_item, hits))
			mask_range(own, line, source->at.time, hits);
		i = query_next_hit(q, hits, line.end);
	}
	EACH (anchor, q->anchors)
		mask_range(own, *anchor, source->at.time, hits);
}
