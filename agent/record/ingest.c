#include "agent/record/ingest.h"

#include <sys/stat.h>
#include <unistd.h>

#include "agent/record/locator.h"
#include "agent/record/scratch_files.h"
#include "agent/store/call_write.h"
#include "agent/store/ledger_row.h"
#include "agent/store/unread.h"
#include "scanner/base/path.h"
#include "scanner/text/fingerprint.h"

/* An argument this long is prose, not a path, a URL or a pattern. */
#define SENTENCE_WORDS 5

/* Its age moves with every record, and is stored just once. */
static void leave_session(struct ingest *in)
{
	if (in->session && in->aged)
		session_put(in->recorder->store, in->harness, in->session_name,
			    in->seen);
	in->session = 0;
	in->aged = false;
}

void ingest_release(struct ingest *in)
{
	leave_session(in);
	free(in->session_name);
}

/* Of many records read in one go, only the last arrived just now. */
static int64_t arrival(const struct ingest *in)
{
	return in->same_clock && in->at.time ? in->at.time : in->arrived;
}

/* The files of history may have been copied, so their stamps say more. */
static int64_t age(const struct ingest *in)
{
	return in->at.time && in->arrived < in->recorder->born
		       ? MIN(in->at.time, in->arrived)
		       : arrival(in);
}

static void note_event(struct ingest *in, const struct event *e)
{
	if (!str_eq(in->session_name, e->session)) {
		leave_session(in);
		str_set(&in->session_name, e->session);
		in->lapsed = false;
		in->wanted = in->recalling &&
			     backfill_takes(in->recorder->store, in->harness,
					    e->session, in->at.transcript);
	}
	in->at.time = e->time;
	roots_learn_dir(&in->recorder->roots, e->cwd);
}

static void enter_session(struct ingest *in, const struct event *e)
{
	if (in->session && age(in) <= in->seen)
		return;
	in->seen = age(in);
	in->aged = in->session;
	if (!in->session)
		in->session = session_put(in->recorder->store, in->harness,
					  in->session_name, in->seen);
	if (e->parent)
		session_set_parent(in->recorder->store, in->session, e->parent);
}

static void backfill_session(struct ingest *in, const struct event *e)
{
	if (in->recalling)
		return;
	backfill_add(in->recorder->store, in->harness, e->session);
	if (e->parent)
		backfill_add(in->recorder->store, in->harness, e->parent);
}

/* Whatever the call's age, its project counts and its session's past too. */
static void note_targets(struct ingest *in, const struct event *e)
{
	bool near = false;

	EACH (t, e->action->targets) {
		/* An installer need not say where it puts skills. */
		near |= t->from.n && !t->guess && str_eq(t->path, "/");
		if (!may_be_skill(in->recorder, t->path))
			continue;
		if (t->scope != SCOPE_NAMED)
			roots_learn_file(&in->recorder->roots, t->path);
		near = true;
	}
	if (near)
		backfill_session(in, e);
}

static bool is_taken(struct ingest *in)
{
	if (in->recalling)
		return in->wanted;
	if (age(in) >= in->horizon)
		return true;
	if (!in->lapsed)
		unread_put(in->recorder->store, in->harness, in->session_name,
			   in->at.transcript);
	in->lapsed = true;
	return false;
}

static int64_t path_key(const struct ingest *in, const char *path)
{
	return recorder_hash(in->recorder, "path", span_of(path));
}

/* Returns its number. Phrases in the stored print `minus` are left out. */
static int64_t store_fingerprint(const struct ingest *in, struct span text,
				 int64_t minus)
{
	struct recorder *r = in->recorder;
	struct buf fingerprint = { 0 }, echo = { 0 };
	int64_t id;

	if (minus)
		fingerprint_get(r->store, minus, &echo);
	fingerprint_make(&fingerprint, &r->hasher, text, buf_span(&echo));
	id = fingerprint_put(r->store, buf_span(&fingerprint), age(in));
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
	       may_be_skill(r, path);
}

/* Is the text nothing but what credential files in skills hold? */
static bool shows_credentials(const struct ingest *in,
			      const struct places *places, struct span text)
{
	EACH (place, *places)
		if (!is_credential(in, place->skill_file, text))
			return false;
	return true;
}

static bool writes_credential(const struct ingest *in, const struct action *a)
{
	EACH (t, a->targets)
		if (t->scope == SCOPE_PATH &&
		    is_credential(in, t->path, buf_span(&a->text)))
			return true;
	return false;
}

static void add_sources(struct ingest *in, const struct places *places,
			struct span text, int64_t minus)
{
	struct source source = { .mixed = places->n > 1, .at = in->at };
	struct buf with_url = { 0 };

	if (!places->n || !span_trim(text).n ||
	    shows_credentials(in, places, text))
		return;
	/* A line that cites a page by its URL has that from the page. */
	if (places->n == 1 && places->v[0].kind == SOURCE_WEB) {
		buf_add(&with_url, text);
		buf_addf(&with_url, "\n%c%s", '\0', places->v[0].locator);
		text = buf_span(&with_url);
	}
	source.fingerprint = store_fingerprint(in, text, minus);
	EACH (place, *places) {
		source.place = *place;
		if (source.fingerprint)
			source_put(in->recorder->store, in->session, &source);
	}
	/* A subagent's write may have been read before its parent's source. */
	if (in->at.transcript) {
		review_session(in->recorder->store, in->session, in->at.time);
		review_ledger_rows(in->recorder->store, in->session,
				   in->at.time);
	}
	/* So may a write that only a process's environment ties to it. */
	review_changed_paths(in->recorder->store,
			     recorder_session_key(in->recorder, in->session),
			     in->at.time - CLOCK_TICK, NEVER);
	buf_release(&with_url);
}

static void take_source(struct ingest *in, const struct event *e)
{
	struct places places = { 0 };

	PUSH(places, place_of(in->recorder, &e->source));
	add_sources(in, &places, e->text, 0);
	places_release(&places);
}

static void queue_reviews(struct store *s, const struct call_write *c)
{
	review_changed_paths(s, c->target, c->started - LATE_RECORD,
			     c->ended == NEVER ? c->started + CALL_MAX
					       : c->ended);
	if (call_write_is_off_clock(c))
		review_changed_paths(s, c->target, c->arrived - ARRIVAL,
				     c->arrived + ARRIVAL);
}

/* A link can be written through, or replaced: both paths are claimed. */
static void put_call_write(struct ingest *in, struct call_write *c,
			   const char *path, bool approved)
{
	char *paths[] = { path_real_dir(path), path_real(path) };

	for (size_t i = 0; i < LEN(paths); i++) {
		if (i && str_eq(paths[i], paths[0]))
			continue;
		c->target = path_key(in, paths[i]);
		call_write_put(in->recorder->store, c, approved);
		queue_reviews(in->recorder->store, c);
	}
	free(paths[0]);
	free(paths[1]);
}

/* What any target of a path gives its claim, and what all of them must. */
static unsigned merge_flags(unsigned flags, const struct target *t)
{
	flags |= (t->whole ? CALL_WRITE_WHOLE : 0) |
		 (t->folder ? CALL_WRITE_FOLDER : 0);
	return flags & ~(unsigned)((t->literal ? 0 : CALL_WRITE_LITERAL) |
				   (t->textless ? 0 : CALL_WRITE_TEXTLESS) |
				   (t->guess ? 0 : CALL_WRITE_GUESS));
}

/* One claim for all that a call does to the path of `first`. */
static void merge_targets(struct ingest *in, const struct action *a,
			  const struct target *first, struct call_write *c)
{
	c->flags = CALL_WRITE_LITERAL | CALL_WRITE_TEXTLESS | CALL_WRITE_GUESS |
		   (a->cut ? CALL_WRITE_CUT : 0);
	EACH (t, a->targets) {
		if (!str_eq(t->path, first->path) ||
		    (t->scope == SCOPE_NAMED && t != first))
			continue;
		c->scope = MAX(c->scope, t->scope);
		c->flags = merge_flags(c->flags, t);
		EACH (input, t->from)
			scratch_files_trace(in, input, false, &c->from,
					    &c->fingerprint);
	}
}

/* Does some target say what goes there, as after "rm -r" a copy does? */
static bool is_filled(const struct action *a, const char *path)
{
	EACH (t, a->targets)
		if (t->from.n && str_eq(t->path, path))
			return true;
	return false;
}

static void take_targets(struct ingest *in, const struct event *e, int64_t call,
			 int64_t *fingerprint)
{
	struct table done = { 0 };
	bool anywhere = is_filled(e->action, "/");
	struct call_write blank = { .session = in->session,
				    .call = call,
				    .at = in->at,
				    .started =
					    e->started ? e->started : e->time,
				    .ended = NEVER,
				    .arrived = arrival(in) };

	EACH (t, e->action->targets) {
		struct call_write c = blank;
		bool near = may_be_skill(in->recorder, t->path);

		/* A claim must wait for those on the files that fill it. */
		if (t->scope == SCOPE_TREE && !t->from.n &&
		    is_filled(e->action, t->path))
			continue;
		if ((!near && t->scope == SCOPE_NAMED) ||
		    !table_add(&done, span_of(t->path)))
			continue;
		if (!*fingerprint && (near || t->whole || t->literal) &&
		    !is_credential(in, t->path, buf_span(&e->action->text)))
			*fingerprint = store_fingerprint(
				in, buf_span(&e->action->text), 0);
		c.fingerprint = *fingerprint;
		merge_targets(in, e->action, t, &c);
		put_call_write(in, &c, t->path, e->approved);
		/* A script may build its path from parts, and this be one. */
		if (c.scope == SCOPE_NAMED && !anywhere &&
		    access(t->path, F_OK) < 0)
			put_call_write(in, &c, "/", e->approved);
		places_release(&c.from);
	}
	/* The part that was not read may name any path. */
	if (e->action->cut) {
		blank.flags = CALL_WRITE_CUT;
		put_call_write(in, &blank, "/", e->approved);
	}
	table_release(&done, NULL);
}

/* The fingerprint of the arguments that are prose, as those of echo may be. */
static int64_t sentences(const struct ingest *in, struct span text)
{
	struct buf prose = { 0 };
	struct span line;
	int64_t fingerprint;

	while (span_line(&text, &line)) {
		size_t words = 1;

		for (size_t i = 1; i < line.n; i++)
			words += line.p[i] == ' ' && line.p[i - 1] != ' ';
		if (words >= SENTENCE_WORDS)
			buf_add(&prose, line);
	}
	fingerprint = prose.n ? store_fingerprint(in, buf_span(&prose), 0) : 0;
	buf_release(&prose);
	return fingerprint;
}

static void take_call(struct ingest *in, const struct event *e, int64_t call)
{
	const struct action *a = e->action;
	struct places shown = { 0 };
	int64_t fingerprint = 0, own = 0;
	bool tool = false;

	take_targets(in, e, call, &fingerprint);
	EACH (input, a->shown) {
		scratch_files_trace(in, input, true, &shown, &own);
		tool |= input->kind != SOURCE_WEB && input->kind != SOURCE_FILE;
	}
	if (a->cut)
		scratch_files_trace(in, &input_unlisted, true, &shown, &own);
	/* A page or a file that has the words searched for is no echo. */
	if (writes_credential(in, a))
		own = own ? own : fingerprint;
	else if (!own && tool)
		own = fingerprint
			      ? fingerprint
			      : store_fingerprint(in, buf_span(&a->text), 0);
	else if (!own && shown.n)
		own = sentences(in, buf_span(&a->text));
	if (shown.n || a->targets.n)
		call_put(in->recorder->store, in->session, call, &shown, own);
	places_release(&shown);
}

static void end_call_writes(struct ingest *in, const struct event *e,
			    int64_t call)
{
	struct store *s = in->recorder->store;
	struct call_writes call_writes = { 0 };

	call_writes_of_call(s, in->session, call, &call_writes);
	EACH (c, call_writes) {
		if (c->ended != NEVER)
			continue;
		if (c->used)
			review_add(s, c->used);
		c->ended = MAX(c->started, e->time);
		c->arrived = arrival(in);
		queue_reviews(s, c);
	}
	if (call_writes.n && e->outcome == OUTCOME_DONE)
		call_writes_end(s, in->session, call, e->time, arrival(in));
	else if (call_writes.n)
		call_writes_remove(s, in->session, call);
	call_writes_release(&call_writes);
}

/* The file that a command in the background fills is a relay as well. */
static void call_write_output(struct ingest *in, const struct event *e,
			      int64_t call, const struct places *shown,
			      int64_t own)
{
	struct call_write c = { .session = in->session,
				.call = call,
				.scope = SCOPE_PATH,
				.flags = CALL_WRITE_WHOLE,
				.from = *shown,
				.fingerprint = own,
				.at = in->at,
				.started = e->time,
				.ended = e->time,
				.arrived = arrival(in) };

	put_call_write(in, &c, e->output, false);
}

static void take_result(struct ingest *in, const struct event *e, int64_t call)
{
	struct store *s = in->recorder->store;
	struct places shown = { 0 };
	int64_t own;

	if (!call_get(s, in->session, call, &shown, &own))
		return;
	if (e->outcome != OUTCOME_REFUSED)
		add_sources(in, &shown, e->text, own);
	if (e->output && e->output[0] == '/')
		call_write_output(in, e, call, &shown, own);
	if (e->outcome != OUTCOME_RUNNING) {
		end_call_writes(in, e, call);
		call_remove(s, in->session, call);
	}
	places_release(&shown);
}

static int64_t call_key(const struct ingest *in, const struct event *e)
{
	return recorder_hash(in->recorder, "call", span_of(e->call));
}

static void queue_ledger_reviews(const struct recorder *r,
				 const struct ledger_row *t, const char *path)
{
	int64_t key = recorder_hash(r, "path", span_of(path));

	review_changed_paths(r->store, key, t->at.time - LEDGER_LAG,
			     t->at.time);
	review_changed_paths(r->store, key, t->arrived - LEDGER_LAG,
			     t->arrived);
}

static void take_mutation(const struct ingest *in,
			  const struct mutation *mutation, int64_t entry,
			  int64_t arrived)
{
	struct ledger_row t = { .session = in->session,
				.entry = entry,
				.actor = (char *)mutation->actor,
				.action = (char *)mutation->action,
				.skill = (char *)mutation->skill,
				.into = (char *)mutation->into,
				.at = in->at,
				.arrived = arrived };

	EACH (f, mutation->files) {
		t.path = path_real_dir(f->path);
		t.before = f->before;
		t.after = f->after;
		if (ledger_row_put(in->recorder->store, &t)) {
			queue_ledger_reviews(in->recorder, &t, t.path);
			/* A move touches the folder, and no file in it. */
			if (str_eq(path_base(t.path), SKILL_FILE) &&
			    path_up(t.path))
				queue_ledger_reviews(in->recorder, &t, t.path);
		}
		free(t.path);
	}
	if (*mutation->into)
		review_merge(in->recorder->store, &t);
}

void ingest_event(void *context, const struct event *e)
{
	struct ingest *in = context;

	note_event(in, e);
	if (e->type == EVENT_CALL)
		note_targets(in, e);
	else if (e->type == EVENT_MUTATION)
		backfill_session(in, e);
	if (!is_taken(in))
		return;
	enter_session(in, e);
	if (e->type == EVENT_SOURCE)
		take_source(in, e);
	else if (e->type == EVENT_CALL)
		take_call(in, e, call_key(in, e));
	else if (e->type == EVENT_MUTATION)
		take_mutation(in, e->mutation, call_key(in, e), arrival(in));
	else
		take_result(in, e, call_key(in, e));
}

/* When it was written, or else when it left the nearest folder that exists. */
static struct timespec last_change(const char *path)
{
	char *at = xstrdup(path);
	struct stat st = { 0 };

	while (stat(at, &st) < 0 && path_up(at))
		continue;
	free(at);
	return st.st_ctim;
}

void ingest_write(struct ingest *in, const struct event *e, const char *path,
		  int64_t removed)
{
	struct timespec written =
		removed ? (struct timespec){ removed / SECOND,
					     removed % SECOND * 1000000 }
			: last_change(path);
	struct call_write c = { .scope = SCOPE_PATH,
				.flags = CALL_WRITE_DECLARED,
				.started = clock_ms(written),
				.arrived = in->arrived };

	note_event(in, e);
	enter_session(in, e);
	c.session = in->session;
	c.call = recorder_hash(in->recorder, "write", KEY(written));
	c.at = in->at;
	c.ended = MAX(c.started, in->arrived);
	put_call_write(in, &c, path, false);
}
