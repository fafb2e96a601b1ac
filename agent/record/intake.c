#include "agent/record/intake.h"

#include <sys/stat.h>
#include <unistd.h>

#include "agent/record/ledger.h"
#include "agent/record/place.h"
#include "agent/record/relay.h"
#include "agent/record/tie.h"
#include "agent/record/timing.h"
#include "agent/store/claim.h"
#include "agent/store/lapse.h"
#include "scanner/base/path.h"
#include "scanner/text/print.h"

/* An argument this long is prose, not a path, a URL or a pattern. */
#define SENTENCE_WORDS 5

/* Its age moves with every record, and is stored just once. */
static void leave_session(struct intake *in)
{
	if (in->session && in->aged)
		session_put(in->recorder->store, in->harness, in->session_name,
			    in->seen);
	in->session = 0;
	in->aged = false;
}

void intake_release(struct intake *in)
{
	leave_session(in);
	free(in->session_name);
}

/* Of many records read in one go, only the last arrived just now. */
static int64_t arrival(const struct intake *in)
{
	return in->same_clock && in->at.time ? in->at.time : in->arrived;
}

/* The files of history may have been copied, so their stamps say more. */
static int64_t age(const struct intake *in)
{
	return in->at.time && in->arrived < in->recorder->born
		       ? MIN(in->at.time, in->arrived)
		       : arrival(in);
}

static void note_event(struct intake *in, const struct event *e)
{
	if (!str_eq(in->session_name, e->session)) {
		leave_session(in);
		str_set(&in->session_name, e->session);
		in->lapsed = false;
		in->wanted = in->recalling &&
			     recall_takes(in->recorder->store, in->harness,
					  e->session, in->at.transcript);
	}
	in->at.time = e->time;
	roots_learn_dir(&in->recorder->roots, e->cwd);
}

static void enter_session(struct intake *in, const struct event *e)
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

static void recall_session(struct intake *in, const struct event *e)
{
	if (in->recalling)
		return;
	recall_add(in->recorder->store, in->harness, e->session);
	if (e->parent)
		recall_add(in->recorder->store, in->harness, e->parent);
}

/* Whatever the call's age, its project counts and its session's past too. */
static void note_targets(struct intake *in, const struct event *e)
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
		recall_session(in, e);
}

static bool is_taken(struct intake *in)
{
	if (in->recalling)
		return in->wanted;
	if (age(in) >= in->horizon)
		return true;
	if (!in->lapsed)
		lapse_put(in->recorder->store, in->harness, in->session_name,
			  in->at.transcript);
	in->lapsed = true;
	return false;
}

static int64_t path_key(const struct intake *in, const char *path)
{
	return recorder_hash(in->recorder, "path", span_of(path));
}

/* Returns its number. Phrases in the stored print `minus` are left out. */
static int64_t fingerprint(const struct intake *in, struct span text,
			   int64_t minus)
{
	struct recorder *r = in->recorder;
	struct buf print = { 0 }, echo = { 0 };
	int64_t id;

	if (minus)
		print_get(r->store, minus, &echo);
	print_make(&print, &r->scheme, text, buf_span(&echo));
	id = print_put(r->store, buf_span(&print), age(in));
	buf_release(&print);
	buf_release(&echo);
	return id;
}

static bool is_credential(const struct intake *in, const char *path,
			  struct span text)
{
	const struct recorder *r = in->recorder;

	return path && path[0] == '/' &&
	       ignore_credential(&r->ignore, path_base(path), text) &&
	       may_be_skill(r, path);
}

/* Is the text nothing but what credential files in skills hold? */
static bool shows_credentials(const struct intake *in,
			      const struct places *places, struct span text)
{
	EACH (place, *places)
		if (!is_credential(in, place->skill_file, text))
			return false;
	return true;
}

static bool writes_credential(const struct intake *in, const struct action *a)
{
	EACH (t, a->targets)
		if (t->scope == SCOPE_PATH &&
		    is_credential(in, t->path, buf_span(&a->text)))
			return true;
	return false;
}

static void add_sources(struct intake *in, const struct places *places,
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
	source.print = fingerprint(in, text, minus);
	EACH (place, *places) {
		source.place = *place;
		if (source.print)
			source_put(in->recorder->store, in->session, &source);
	}
	/* A subagent's write may have been read before its parent's source. */
	if (in->at.transcript) {
		review_session(in->recorder->store, in->session, in->at.time);
		review_vouchers(in->recorder->store, in->session, in->at.time);
	}
	tie_source_read(in->recorder, in->session, in->at.time);
	buf_release(&with_url);
}

static void take_source(struct intake *in, const struct event *e)
{
	struct places places = { 0 };

	PUSH(places, place_of(in->recorder, &e->source));
	add_sources(in, &places, e->text, 0);
	places_release(&places);
}

static void queue_reviews(struct store *s, const struct claim *c)
{
	review_touches(s, c->target, c->started - LATE_RECORD,
		       c->ended == NEVER ? c->started + CALL_MAX : c->ended);
	if (is_off_clock(c))
		review_touches(s, c->target, c->arrived - ARRIVAL,
			       c->arrived + ARRIVAL);
}

/* A link can be written through, or replaced: both paths are claimed. */
static void put_claim(struct intake *in, struct claim *c, const char *path,
		      bool approved)
{
	char *paths[] = { path_real_dir(path), path_real(path) };

	for (size_t i = 0; i < LEN(paths); i++) {
		if (i && str_eq(paths[i], paths[0]))
			continue;
		c->target = path_key(in, paths[i]);
		claim_put(in->recorder->store, c, approved);
		queue_reviews(in->recorder->store, c);
	}
	free(paths[0]);
	free(paths[1]);
}

/* What any target of a path gives its claim, and what all of them must. */
static unsigned merge_flags(unsigned flags, const struct target *t)
{
	flags |= (t->whole ? CLAIM_WHOLE : 0) | (t->folder ? CLAIM_FOLDER : 0);
	return flags & ~(unsigned)((t->literal ? 0 : CLAIM_LITERAL) |
				   (t->textless ? 0 : CLAIM_TEXTLESS) |
				   (t->guess ? 0 : CLAIM_GUESS));
}

/* One claim for all that a call does to the path of `first`. */
static void merge_targets(struct intake *in, const struct action *a,
			  const struct target *first, struct claim *c)
{
	c->flags = CLAIM_LITERAL | CLAIM_TEXTLESS | CLAIM_GUESS |
		   (a->cut ? CLAIM_CUT : 0);
	EACH (t, a->targets) {
		if (!str_eq(t->path, first->path) ||
		    (t->scope == SCOPE_NAMED && t != first))
			continue;
		c->scope = MAX(c->scope, t->scope);
		c->flags = merge_flags(c->flags, t);
		EACH (input, t->from)
			relay_trace(in, input, false, &c->from, &c->print);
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

static void take_targets(struct intake *in, const struct event *e, int64_t call,
			 int64_t *print)
{
	struct table done = { 0 };
	bool anywhere = is_filled(e->action, "/");
	struct claim blank = { .session = in->session,
			       .call = call,
			       .at = in->at,
			       .started = e->started ? e->started : e->time,
			       .ended = NEVER,
			       .arrived = arrival(in) };

	EACH (t, e->action->targets) {
		struct claim c = blank;
		bool near = may_be_skill(in->recorder, t->path);

		/* A claim must wait for those on the files that fill it. */
		if (t->scope == SCOPE_TREE && !t->from.n &&
		    is_filled(e->action, t->path))
			continue;
		if ((!near && t->scope == SCOPE_NAMED) ||
		    !table_add(&done, span_of(t->path)))
			continue;
		if (!*print && (near || t->whole || t->literal) &&
		    !is_credential(in, t->path, buf_span(&e->action->text)))
			*print = fingerprint(in, buf_span(&e->action->text), 0);
		c.print = *print;
		merge_targets(in, e->action, t, &c);
		put_claim(in, &c, t->path, e->approved);
		/* A script may build its path from parts, and this be one. */
		if (c.scope == SCOPE_NAMED && !anywhere &&
		    access(t->path, F_OK) < 0)
			put_claim(in, &c, "/", e->approved);
		places_release(&c.from);
	}
	/* The part that was not read may name any path. */
	if (e->action->cut) {
		blank.flags = CLAIM_CUT;
		put_claim(in, &blank, "/", e->approved);
	}
	table_release(&done, NULL);
}

/* The fingerprint of the arguments that are prose, as those of echo may be. */
static int64_t sentences(const struct intake *in, struct span text)
{
	struct buf prose = { 0 };
	struct span line;
	int64_t print;

	while (span_line(&text, &line)) {
		size_t words = 1;

		for (size_t i = 1; i < line.n; i++)
			words += line.p[i] == ' ' && line.p[i - 1] != ' ';
		if (words >= SENTENCE_WORDS)
			buf_add(&prose, line);
	}
	print = prose.n ? fingerprint(in, buf_span(&prose), 0) : 0;
	buf_release(&prose);
	return print;
}

static void take_call(struct intake *in, const struct event *e, int64_t call)
{
	const struct action *a = e->action;
	struct places shown = { 0 };
	int64_t print = 0, own = 0;
	bool tool = false;

	take_targets(in, e, call, &print);
	EACH (input, a->shown) {
		relay_trace(in, input, true, &shown, &own);
		tool |= input->kind != SOURCE_WEB && input->kind != SOURCE_FILE;
	}
	if (a->cut)
		relay_trace(in, &input_unlisted, true, &shown, &own);
	/* A page or a file that has the words searched for is no echo. */
	if (writes_credential(in, a))
		own = own ? own : print;
	else if (!own && tool)
		own = print ? print : fingerprint(in, buf_span(&a->text), 0);
	else if (!own && shown.n)
		own = sentences(in, buf_span(&a->text));
	if (shown.n || a->targets.n)
		call_put(in->recorder->store, in->session, call, &shown, own);
	places_release(&shown);
}

static void end_claims(struct intake *in, const struct event *e, int64_t call)
{
	struct store *s = in->recorder->store;
	struct claims claims = { 0 };

	claims_of_call(s, in->session, call, &claims);
	EACH (c, claims) {
		if (c->ended != NEVER)
			continue;
		if (c->used)
			review_add(s, c->used);
		c->ended = MAX(c->started, e->time);
		c->arrived = arrival(in);
		queue_reviews(s, c);
	}
	if (claims.n && e->outcome == OUTCOME_DONE)
		claims_end(s, in->session, call, e->time, arrival(in));
	else if (claims.n)
		claims_remove(s, in->session, call);
	claims_release(&claims);
}

/* The file that a command in the background fills is a relay as well. */
static void claim_output(struct intake *in, const struct event *e, int64_t call,
			 const struct places *shown, int64_t own)
{
	struct claim c = { .session = in->session,
			   .call = call,
			   .scope = SCOPE_PATH,
			   .flags = CLAIM_WHOLE,
			   .from = *shown,
			   .print = own,
			   .at = in->at,
			   .started = e->time,
			   .ended = e->time,
			   .arrived = arrival(in) };

	put_claim(in, &c, e->output, false);
}

static void take_result(struct intake *in, const struct event *e, int64_t call)
{
	struct store *s = in->recorder->store;
	struct places shown = { 0 };
	int64_t own;

	if (!call_get(s, in->session, call, &shown, &own))
		return;
	if (e->outcome != OUTCOME_REFUSED)
		add_sources(in, &shown, e->text, own);
	if (e->output && e->output[0] == '/')
		claim_output(in, e, call, &shown, own);
	if (e->outcome != OUTCOME_RUNNING) {
		end_claims(in, e, call);
		call_remove(s, in->session, call);
	}
	places_release(&shown);
}

static int64_t call_key(const struct intake *in, const struct event *e)
{
	return recorder_hash(in->recorder, "call", span_of(e->call));
}

void intake_event(void *context, const struct event *e)
{
	struct intake *in = context;

	note_event(in, e);
	if (e->type == EVENT_CALL)
		note_targets(in, e);
	else if (e->type == EVENT_MUTATION)
		recall_session(in, e);
	if (!is_taken(in))
		return;
	enter_session(in, e);
	if (e->type == EVENT_SOURCE)
		take_source(in, e);
	else if (e->type == EVENT_CALL)
		take_call(in, e, call_key(in, e));
	else if (e->type == EVENT_MUTATION)
		ledger_take(in, e->mutation, call_key(in, e), arrival(in));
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

void intake_write(struct intake *in, const struct event *e, const char *path,
		  int64_t removed)
{
	struct timespec written =
		removed ? (struct timespec){ removed / SECOND,
					     removed % SECOND * 1000000 }
			: last_change(path);
	struct claim c = { .scope = SCOPE_PATH,
			   .flags = CLAIM_DECLARED,
			   .started = clock_ms(written),
			   .arrived = in->arrived };

	note_event(in, e);
	enter_session(in, e);
	c.session = in->session;
	c.call = recorder_hash(in->recorder, "write", KEY(written));
	c.at = in->at;
	c.ended = MAX(c.started, in->arrived);
	put_claim(in, &c, path, false);
}
