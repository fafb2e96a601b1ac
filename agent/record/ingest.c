#include "agent/record/ingest.h"

#include <sys/stat.h>
#include <unistd.h>

#include "agent/record/answer.h"
#include "agent/record/forks.h"
#include "agent/record/hunks.h"
#include "agent/record/locator.h"
#include "agent/record/relays.h"
#include "agent/record/scratch.h"
#include "agent/store/call_hunks.h"
#include "agent/store/ledger_row.h"
#include "agent/store/transcript.h"
#include "scanner/base/path.h"
#include "scanner/text/fingerprint.h"

/* An argument this long is prose, not a path, a URL or a pattern. */
#define PROSE_WORDS 5

void ingest_init(struct ingest *in, struct recorder *r, const char *harness,
		 int64_t arrived)
{
	*in = (struct ingest){ .recorder = r,
			       .harness = harness,
			       .arrived = arrived,
			       .loads = { .recorder = r, .harness = harness } };
	in->real_paths = in->loads.real_paths = real_paths_new();
}

/* `seen` changes with every record, so it is stored only on leaving. */
static void leave_session(struct ingest *in)
{
	if (in->session && in->seen_dirty)
		session_put(in->recorder->store, in->harness, in->session_name,
			    in->seen);
	in->session = 0;
	in->seen_dirty = false;
}

void ingest_release(struct ingest *in)
{
	leave_session(in);
	loads_finish(&in->loads);
	real_paths_free(in->real_paths);
	free(in->session_name);
}

/*
 * When the record arrived, by our clock. Of many records that are read in one
 * go, only the last arrived at `in->arrived`.
 */
static int64_t arrival(const struct ingest *in)
{
	return in->same_clock && in->at.time ? in->at.time : in->arrived;
}

/*
 * The time from which the event's evidence ages. A transcript from before
 * recording began may have been copied, so there the record's own time counts.
 */
static int64_t event_time(const struct ingest *in)
{
	return in->at.time && in->arrived < in->recorder->born
		       ? MIN(in->at.time, in->arrived)
		       : arrival(in);
}

/* Makes the event's session the current one, without storing it. */
static void note_event(struct ingest *in, const struct event *e)
{
	if (!str_eq(in->session_name, e->session)) {
		leave_session(in);
		str_set(&in->session_name, e->session);
		in->unread = false;
		in->wanted = in->backfilling &&
			     reread_includes(in->recorder->store, in->harness,
					     e->session, in->at.transcript);
	}
	in->event = e;
	in->at.time = e->time;
	learn_dir(&in->recorder->learner, e->cwd);
}

/* Stores the current session if it is new, and notes that it is active. */
static void enter_session(struct ingest *in, const struct event *e)
{
	if (in->session && event_time(in) <= in->seen)
		return;
	in->seen = event_time(in);
	in->seen_dirty = in->session;
	if (!in->session)
		in->session = session_put(in->recorder->store, in->harness,
					  in->session_name, in->seen);
	if (e->parent)
		session_set_parent(in->recorder->store, in->session, e->parent,
				   e->forked);
}

int64_t ingest_fingerprint(const struct ingest *in, struct span text,
			   int64_t minus)
{
	struct recorder *r = in->recorder;
	struct buf fingerprint = { 0 }, echo = { 0 };
	int64_t id;

	if (minus)
		fingerprint_get(r->store, minus, &echo);
	fingerprint_make(&fingerprint, &r->hasher, text, buf_span(&echo));
	id = fingerprint_put(r->store, buf_span(&fingerprint), event_time(in));
	buf_release(&fingerprint);
	buf_release(&echo);
	return id;
}

static bool is_credential(const struct ingest *in, const char *path,
			  struct span text)
{
	const struct recorder *r = in->recorder;

	return path && path[0] == '/' &&
	       ignore_credential(&r->ignore, path_base(path), text) &&
	       may_be_item(r, path);
}

/* The content of a skill's credential files is not stored. */
static void store_sources(struct ingest *in, const struct text_read *read)
{
	const struct places *places = read->places;
	struct source source = { .mixed = read->mixed, .at = in->at };
	struct span text = read->text;
	struct buf with_url = { 0 };
	bool only_credentials = true;

	if (!span_trim(text).n)
		return;
	EACH (place, *places)
		only_credentials = only_credentials &&
				   is_credential(in, place->skill_file, text);
	if (only_credentials)
		return;
	/* Add the URL, so that a line which cites the page matches it. */
	if (places->n == 1 && places->v[0].kind == SOURCE_WEB) {
		buf_add(&with_url, text);
		buf_addf(&with_url, "\n%c%s", '\0', places->v[0].locator);
		text = buf_span(&with_url);
	}
	source.fingerprint = ingest_fingerprint(in, text, read->minus);
	EACH (place, *places) {
		source.place = *place;
		source.id = source.fingerprint
				    ? source_put(in->recorder->store,
						 in->session, &source)
				    : 0;
		relays_note_source(in, &source, text, read->minus);
	}
	buf_release(&with_url);
}

/* Queues the versions that the session may have written since it read this. */
static void queue_readers_reviews(const struct ingest *in, struct span text)
{
	struct store *s = in->recorder->store;

	if (!span_trim(text).n)
		return;
	/* A subagent's write may be ingested before its parent's source. */
	if (in->at.transcript) {
		review_session(s, in->session, in->at.time);
		review_ledger_rows(s, in->session, in->at.time);
	}
	/* A write that only a process ties to the session may be too. */
	review_changed_paths(s, recorder_session_key(in->recorder, in->session),
			     in->at.time - CLOCK_TICK, NEVER);
	relays_review_readers(in);
}

/* Queues the versions that the call write may explain. */
static void queue_reviews(struct store *s, const struct call_write *c)
{
	review_changed_paths(s, c->target, c->started - LATE_RECORD,
			     c->ended == NEVER ? c->started + CALL_MAX
					       : c->ended);
	if (call_write_is_off_clock(c))
		review_changed_paths(s, c->target, c->arrived - ARRIVAL_SLACK,
				     c->arrived + ARRIVAL_SLACK);
}

/* A link can be replaced or written through, so both paths are stored. */
static void put_call_write(struct ingest *in, struct call_write *c,
			   const char *path, bool approved, struct span hunks)
{
	char *paths[] = { path_real_dir(path), path_real(path) };

	for (size_t i = 0; i < LEN(paths); i++) {
		if (i && str_eq(paths[i], paths[0]))
			continue;
		c->target = recorder_path_key(in->recorder, paths[i]);
		call_write_put(in->recorder->store, c, approved);
		hunks_store(in->recorder, c, hunks, event_time(in));
		queue_reviews(in->recorder->store, c);
	}
	free(paths[0]);
	free(paths[1]);
}

/*
 * Merges all the action's targets with the path of `first` into one call write.
 * REPLACES and FOLDER hold if any target has them; LITERAL, TEXTLESS and GUESS
 * only if all do.
 */
static void merge_targets(struct ingest *in, const struct action *a,
			  const struct target *first, struct call_write *c)
{
	c->flags |= CALL_WRITE_LITERAL | CALL_WRITE_TEXTLESS |
		    CALL_WRITE_GUESS | (a->truncated ? CALL_WRITE_CUT : 0);
	EACH (t, a->targets) {
		if (!str_eq(t->path, first->path) ||
		    (t->scope == SCOPE_NAMED && t != first))
			continue;
		c->scope = MAX(c->scope, t->scope);
		c->flags |= (t->replaces ? CALL_WRITE_REPLACES : 0) |
			    (t->folder ? CALL_WRITE_FOLDER : 0) |
			    (t->moves ? CALL_WRITE_MOVES : 0) |
			    (t->checkout ? CALL_WRITE_CHECKOUT : 0);
		c->flags &=
			~(unsigned)((t->literal ? 0 : CALL_WRITE_LITERAL) |
				    (t->textless ? 0 : CALL_WRITE_TEXTLESS) |
				    (t->guess ? 0 : CALL_WRITE_GUESS));
		EACH (input, t->from)
			scratch_trace_input(in, input, false, &c->from,
					    &c->fingerprint);
	}
}

/* Does the action copy or pipe into the path, as "cp" after "rm -r" does? */
static bool is_filled(const struct action *a, const char *path)
{
	EACH (t, a->targets)
		if (t->from.n && str_eq(t->path, path))
			return true;
	return false;
}

/* Returns the fingerprint of the call's text, or 0 if no target needed it. */
static int64_t store_targets(struct ingest *in, const struct event *e,
			     int64_t call)
{
	int64_t fingerprint = 0;
	struct table done = { 0 };
	bool anywhere = is_filled(e->action, "/");
	struct call_write blank = { .session = in->session,
				    .call = call,
				    .flags = e->copied ? CALL_WRITE_COPIED : 0,
				    .at = in->at,
				    .started =
					    e->started ? e->started : e->time,
				    .ended = NEVER,
				    .arrived = arrival(in) };

	if (e->background)
		blank.flags |= CALL_WRITE_BACKGROUND;
	EACH (t, e->action->targets) {
		struct call_write c = blank;
		struct buf hunks = { 0 };
		bool in_item = may_be_item(in->recorder, t->path);

		/*
		 * Wait for the target that fills the path: its inputs may be
		 * files that the targets in between write.
		 */
		if (t->scope == SCOPE_TREE && !t->from.n &&
		    is_filled(e->action, t->path))
			continue;
		if ((!in_item && t->scope == SCOPE_NAMED) ||
		    !table_add(&done, span_of(t->path)))
			continue;
		if (!fingerprint && (in_item || t->replaces || t->literal) &&
		    !is_credential(in, t->path, buf_span(&e->action->text)))
			fingerprint = ingest_fingerprint(
				in, buf_span(&e->action->text), 0);
		c.fingerprint = fingerprint;
		merge_targets(in, e->action, t, &c);
		if (in_item &&
		    !is_credential(in, t->path, buf_span(&e->action->text)))
			hunks_of_path(e->action, t->path, &hunks);
		put_call_write(in, &c, t->path, e->approved, buf_span(&hunks));
		buf_release(&hunks);
		/* A script may build its path from parts, such as this. */
		if (c.scope == SCOPE_NAMED && !anywhere &&
		    access(t->path, F_OK) < 0)
			put_call_write(in, &c, "/", e->approved, span_of(""));
		places_release(&c.from);
	}
	/* The part of the command that was not parsed may name any path. */
	if (e->action->truncated) {
		blank.flags |= CALL_WRITE_CUT;
		put_call_write(in, &blank, "/", e->approved, span_of(""));
	}
	table_release(&done, NULL);
	return fingerprint;
}

/* Fingerprints the arguments that are prose, as those of echo may be. */
static int64_t store_prose(const struct ingest *in, struct span text)
{
	struct buf prose = { 0 };
	struct span line;
	int64_t fingerprint;

	while (span_line(&text, &line)) {
		size_t words = 1;

		for (size_t i = 1; i < line.n; i++)
			words += line.p[i] == ' ' && line.p[i - 1] != ' ';
		if (words >= PROSE_WORDS)
			buf_add(&prose, line);
	}
	fingerprint = prose.n ? ingest_fingerprint(in, buf_span(&prose), 0) : 0;
	buf_release(&prose);
	return fingerprint;
}

/*
 * Stores the call's writes, and where its result will come from. `own` is the
 * model's own text, which is left out of the result in case the tool echoes it.
 */
static void store_call(struct ingest *in, const struct event *e, int64_t call)
{
	const struct action *a = e->action;
	struct span text = buf_span(&a->text);
	struct places shown = { 0 };
	struct outline outline = { 0 };
	int64_t fingerprint = store_targets(in, e, call), own = 0;
	bool tool = false, credential = false;

	EACH (input, a->sources) {
		scratch_trace_input(in, input, true, &shown, &own);
		tool |= input->kind != SOURCE_WEB && input->kind != SOURCE_FILE;
	}
	EACH (place, shown)
		if (a->through && !place->through.locator)
			place->through = through_of(
				in->recorder,
				&(struct input){ SOURCE_TOOL, a->through });
	outline_of_call(in, e, &outline);
	if (a->truncated)
		scratch_trace_input(in, &input_unlisted, true, &shown, &own);
	EACH (t, a->targets)
		credential = credential || (t->scope == SCOPE_PATH &&
					    is_credential(in, t->path, text));
	/* A page or a file that has the words searched for is no echo. */
	if (!own && (credential || (tool && fingerprint)))
		own = fingerprint;
	else if (!own && tool)
		own = ingest_fingerprint(in, text, 0);
	else if (!own && shown.n)
		own = store_prose(in, text);
	if (shown.n || a->targets.n)
		call_put(in->recorder->store, in->session, call, &shown,
			 &outline, own);
	outline_release(&outline);
	places_release(&shown);
}

static void store_result(struct ingest *in, const struct event *e, int64_t call)
{
	struct store *s = in->recorder->store;
	struct call_writes writes = { 0 };
	struct buf hunks = { 0 };
	struct places shown = { 0 };
	struct outline outline = { 0 };
	int64_t own;

	if (!call_get(s, in->session, call, &shown, &outline, &own))
		return;
	if (e->outcome != OUTCOME_REFUSED && shown.n) {
		outline_cut(in, e, &outline,
			    &(struct text_read){ &shown, e->text, own,
						 shown.n > 1 },
			    store_sources);
		queue_readers_reviews(in, e->text);
	}
	outline_release(&outline);
	/* The output file of a background command is a scratch file too. */
	if (e->output && e->output[0] == '/') {
		struct call_write c = { .session = in->session,
					.call = call,
					.scope = SCOPE_PATH,
					.flags = CALL_WRITE_REPLACES,
					.from = shown,
					.fingerprint = own,
					.at = in->at,
					.started = e->time,
					.ended = e->time,
					.arrived = arrival(in) };

		put_call_write(in, &c, e->output, false, span_of(""));
	}
	places_release(&shown);
	if (e->outcome == OUTCOME_RUNNING)
		return;

	call_writes_of_call(s, in->session, call, &writes);
	EACH (c, writes) {
		if (c->ended != NEVER)
			continue;
		if (e->hunks.n && call_hunks_get(s, c, &hunks))
			hunks_store(in->recorder, c, e->hunks, event_time(in));
		if (c->used)
			review_add(s, c->used);
		c->ended = MAX(c->started, e->time);
		c->arrived = arrival(in);
		if (e->time && e->outcome == OUTCOME_DONE)
			forks_mark_copy(s, c);
		queue_reviews(s, c);
	}
	if (writes.n && e->outcome == OUTCOME_DONE)
		call_writes_end(s, in->session, call, e->time, arrival(in));
	else if (writes.n)
		call_writes_remove(s, in->session, call);
	call_writes_release(&writes);
	buf_release(&hunks);
	call_remove(s, in->session, call);
}

static void queue_ledger_reviews(const struct recorder *r,
				 const struct ledger_row *row, const char *path)
{
	int64_t key = recorder_path_key(r, path);

	review_changed_paths(r->store, key, row->at.time - LEDGER_LAG,
			     row->at.time);
	review_changed_paths(r->store, key, row->arrived - LEDGER_LAG,
			     row->arrived);
}

static void store_mutation(const struct ingest *in,
			   const struct mutation *mutation,
			   int64_t ledger_entry)
{
	struct ledger_row row = { .session = in->session,
				  .entry = ledger_entry,
				  .actor = (char *)mutation->actor,
				  .action = (char *)mutation->action,
				  .skill = (char *)mutation->skill,
				  .merged_into = (char *)mutation->into,
				  .at = in->at,
				  .arrived = arrival(in) };

	EACH (f, mutation->files) {
		row.path = path_real_dir(f->path);
		row.before = f->before;
		row.after = f->after;
		if (ledger_row_put(in->recorder->store, &row)) {
			queue_ledger_reviews(in->recorder, &row, row.path);
			/* A move changes the folder, and no file in it. */
			if (str_eq(path_base(row.path), SKILL_FILE) &&
			    path_up(row.path))
				queue_ledger_reviews(in->recorder, &row,
						     row.path);
		}
		free(row.path);
	}
	if (*mutation->into)
		review_merge(in->recorder->store, &row);
}

/*
 * Learns roots from the paths that a call writes. Returns true if the call may
 * write to an item.
 */
static bool learn_targets(const struct ingest *in, const struct action *a)
{
	struct recorder *r = in->recorder;
	bool in_item = false;

	EACH (t, a->targets) {
		/* An installer need not say where it puts skills. */
		in_item |= t->from.n && !t->guess && str_eq(t->path, "/");
		if (t->scope != SCOPE_NAMED)
			learn_file(&r->learner, t->path);
		in_item = in_item ||
			  may_be_item_cached(r, in->real_paths, t->path);
	}
	return in_item;
}

void ingest_event(struct ingest *in, const struct event *e)
{
	struct store *s = in->recorder->store;
	bool writes_item = e->type == EVENT_MUTATION;
	int64_t call;

	note_event(in, e);
	if (e->type == EVENT_CALL)
		writes_item = learn_targets(in, e->action);
	loads_record(&in->loads, e, in->arrived, in->at.transcript);
	/* All that an item's writer has read is wanted, however old. */
	if (writes_item && !in->backfilling)
		reread_request(s, in->harness, e->session);
	if (in->backfilling && !in->wanted)
		return;
	if (!in->backfilling && event_time(in) < in->horizon) {
		relays_note_author(in, e, writes_item, true);
		if (!in->unread)
			unread_put(s, in->harness, in->session_name,
				   in->at.transcript);
		in->unread = true;
		return;
	}

	enter_session(in, e);
	relays_note_author(in, e, writes_item, false);
	if (e->type == EVENT_RELAY)
		return;
	if (e->type == EVENT_SOURCE) {
		struct places places = { 0 };

		PUSH(places, place_of(in->recorder, &e->source));
		places.v->through = through_of(in->recorder, &e->through);
		places.v->claimed = e->claimed;
		store_sources(in,
			      &(struct text_read){ &places, .text = e->text });
		queue_readers_reviews(in, e->text);
		places_release(&places);
		return;
	}
	call = recorder_hash(in->recorder, "call", span_of(e->call));
	if (e->type == EVENT_CALL)
		store_call(in, e, call);
	else if (e->type == EVENT_MUTATION)
		store_mutation(in, e->mutation, call);
	else
		store_result(in, e, call);
}

void ingest_write(struct ingest *in, const struct event *e, const char *path,
		  int64_t time)
{
	struct timespec written = { time / SECOND, time % SECOND * 1000000 };
	struct call_write c = { .scope = SCOPE_PATH,
				.flags = CALL_WRITE_DECLARED,
				.arrived = in->arrived };

	if (!time)
		written = stat_nearest(path, stat).st_ctim;
	note_event(in, e);
	loads_record_activity(&in->loads, e, in->arrived, 0);
	enter_session(in, e);
	c.session = in->session;
	c.call = recorder_hash(in->recorder, "write", KEY(written));
	c.at = in->at;
	c.started = clock_ms(written);
	c.ended = MAX(c.started, in->arrived);
	put_call_write(in, &c, path, false, span_of(""));
}
