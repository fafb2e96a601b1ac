#include "agent/attribute/edits.h"

#include "agent/store/blob.h"
#include "agent/store/call_hunks.h"
#include "scanner/match/placement.h"
#include "scanner/text/fingerprint.h"

/* So many lines after the last added one may be a hunk's context. */
#define LOOKAHEAD 1000

/* The state of edits_assign(). */
struct playback {
	struct authorship *a;
	struct recorder *r;
	const struct delta *d;
	const struct delta_file *file;
	bool found; /* any line may be older than every call */
	struct hashed_file hashed;
	/* For each line of the file: the delta's, counted from 1; or 0. */
	size_t *added;
	/* For each of the file's lines in the delta: */
	struct line_state {
		struct call_edit *by;
		bool by_part;
		bool removed; /* by a call, so the file had it somewhere */
		int64_t words_read; /* when a reading first had all its words */
	} * states;
};

void readings_release(struct readings *readings)
{
	table_release(&readings->sessions, NULL);
	EACH (reading, readings->list)
		free(reading->path);
	free(readings->list.v);
	free(readings->previous);
}

/* An answer with other text in it does not show what the file had. */
static void add_readings(struct readings *readings, const struct playback *p,
			 int64_t session)
{
	struct sources sources = { 0 };

	if (!table_add(&readings->sessions, KEY(session)))
		return;
	sources_get(p->r->store, session, &sources);
	EACH (s, sources) {
		if (!p->found && s->at.time < p->d->previous.written)
			continue;
		p->a->began = MIN(p->a->began, s->at.time);
		if (s->place.skill_file && !s->mixed &&
		    !s->place.through.locator)
			PUSH(readings->list,
			     (struct reading_of_file){
				     xstrdup(s->place.skill_file), s->at.time,
				     s->fingerprint });
	}
	sources_release(&sources);
}

/*
 * A fingerprint cannot tell a line from one that has been cut short. So a
 * reading shows nothing about a line whose phrases were on record before.
 */
static void apply_reading(struct playback *p, struct readings *readings,
			  const struct reading_of_file *reading)
{
	const struct query *q = &p->d->query;
	struct buf fingerprint = { 0 };
	uint8_t *hits;

	fingerprint_get(p->r->store, reading->fingerprint, &fingerprint);
	hits = query_probe(q, buf_span(&fingerprint));
	for (size_t i = p->file->first; i < p->file->end; i++) {
		struct line_state *state = &p->states[i - p->file->first];
		struct share share = query_share(q, q->lines.v[i], hits);

		if (share.hits < share.grams)
			continue;
		if (!share.phrases) {
			state->words_read =
				MIN(state->words_read, reading->time);
			continue;
		}
		if (!readings->previous)
			readings->previous = delta_probe_previous(p->d, p->r);
		if (!query_has_all(q, q->lines.v[i], readings->previous))
			p->a->had[i] = MIN(p->a->had[i], reading->time);
	}
	free(hits);
	buf_release(&fingerprint);
}

static void apply_readings(struct playback *p, struct readings *readings,
			   struct call_edit **edits, size_t n)
{
	const struct version *v = &p->d->version;
	char *path = version_file_path(v, p->file->file->path);
	bool is_main = str_eq(p->file->file->path, version_main(v));

	for (size_t i = 0; i < n; i++)
		add_readings(readings, p, edits[i]->write->session);
	EACH (reading, readings->list) {
		if (reading->time >= edits[n - 1]->write->started ||
		    !(str_eq(reading->path, path) ||
		      (is_main && str_eq(reading->path, v->path))))
			continue;
		apply_reading(p, readings, reading);
		for (size_t i = 0; i < n; i++)
			edits[i]->informed |=
				reading->time < edits[i]->write->started;
	}
	free(path);
}

/* Could the call be the first to have written the line there? */
static bool may_take(const struct playback *p, const struct call_edit *e,
		     const struct placed_line *at)
{
	size_t line = p->added[at->line];
	const struct line_state *state;
	int64_t started = e->write->started;

	if (!line--)
		return false;
	state = &p->states[line - p->file->first];
	/* A later change to a part of a line makes another line of it. */
	if (state->by && (!state->by_part || at->tag == HUNK_SPELLED))
		return false;
	if (at->tag == HUNK_ADDED && at->sure)
		return !p->found || !state->removed;
	return p->a->had[line] >= started &&
	       (state->words_read >= started ||
		!(e->write->flags & CALL_WRITE_REPLACES));
}

/* Takes the places, from `first` to `end`, of one line of a call's hunks. */
static void take(struct playback *p, struct call_edit *e,
		 const struct placed_line *first, const struct placed_line *end)
{
	size_t open = 0;

	for (const struct placed_line *at = first; at < end; at++)
		open += may_take(p, e, at);
	for (const struct placed_line *at = first; at < end; at++) {
		size_t line = p->added[at->line] - 1;

		if (!may_take(p, e, at) ||
		    (p->found && !at->sure && open > 1 && !e->informed))
			continue;
		p->states[line - p->file->first].by = e;
		p->states[line - p->file->first].by_part = at->tag == HUNK_PART;
	}
	/* The line that it changed may have been changed again. */
	e->missing += !open && first->tag == HUNK_PART;
}

static bool is_old(const struct placed_line *at)
{
	return at->tag == HUNK_KEPT || at->tag == HUNK_REMOVED;
}

static void apply_hunks(struct playback *p, struct call_edit *e,
			struct span hunks)
{
	struct placement placement = { 0 };
	int64_t started = e->write->started;

	placement_find(&placement, &p->hashed, hunks);
	e->missing = placement.missing;
	e->part_missing = placement.part_missing;
	e->spelled = placement.spelled;
	EACH (at, placement) {
		size_t line = p->added[at->line];

		if (!line-- || !is_old(at) || !at->sure ||
		    started < p->d->previous.written)
			continue;
		p->a->had[line] = MIN(p->a->had[line], started - 1);
		p->states[line - p->file->first].removed |=
			at->tag == HUNK_REMOVED;
	}
	for (size_t i = 0, end = 0; i < placement.n; i = end) {
		while (end < placement.n &&
		       placement.v[end].from == placement.v[i].from)
			end++;
		if (!is_old(&placement.v[i]))
			take(p, e, placement.v + i, placement.v + end);
	}
	free(placement.v);
}

/* Hashes the lines as far as the last that the delta has. */
static void hash_file(struct playback *p)
{
	struct buf bytes = { 0 };
	struct lines lines;

	blob_read(p->r->store, &p->file->file->hash, &bytes);
	lines_init(&lines, buf_span(&bytes));
	lines.n =
		MIN(lines.n, p->d->lines.v[p->file->end - 1].line + LOOKAHEAD);
	hashed_file_init(&p->hashed, &p->r->hasher, &lines);
	p->added = xcalloc(lines.n + 1, sizeof(*p->added));
	for (size_t i = p->file->first; i < p->file->end; i++)
		if (p->d->lines.v[i].line < lines.n)
			p->added[p->d->lines.v[i].line] = i + 1;
	lines_release(&lines);
	buf_release(&bytes);
}

static int oldest_first(const void *pa, const void *pb)
{
	const struct call_write *a = (*(struct call_edit *const *)pa)->write;
	const struct call_write *b = (*(struct call_edit *const *)pb)->write;

	return a->started != b->started ? COMPARE(a->started, b->started)
					: COMPARE(a->id, b->id);
}

void edits_assign(struct authorship *a, struct recorder *r,
		  const struct delta *d, const struct delta_file *file,
		  struct call_edit **edits, size_t n, struct readings *readings)
{
	struct playback p = { a, r, d, file,
			      .found = d->version.change == CHANGE_FOUND };
	size_t count = file->end - file->first;
	struct buf hunks = { 0 };

	if (!n || !count)
		return;
	p.states = xcalloc(count, sizeof(*p.states));
	for (size_t i = 0; i < count; i++)
		p.states[i].words_read = NEVER;
	qsort(edits, n, sizeof(struct call_edit *), oldest_first);
	apply_readings(&p, readings, edits, n);
	for (size_t i = 0; i < n; i++) {
		edits[i]->has_hunks =
			call_hunks_get(r->store, edits[i]->write, &hunks);
		if (hunks.n && !p.added)
			hash_file(&p);
		if (hunks.n)
			apply_hunks(&p, edits[i], buf_span(&hunks));
	}
	for (size_t i = 0; i < count; i++) {
		struct call_edit *e = p.states[i].by;

		a->lines[file->first + i] = (struct line_author){
			.call_write = e ? e->write : NULL,
			.exact = e && !(e->spelled &&
					(e->write->flags & CALL_WRITE_REPLACES))
		};
		if (e)
			e->wrote = true;
	}
	hashed_file_release(&p.hashed);
	buf_release(&hunks);
	free(p.added);
	free(p.states);
}
