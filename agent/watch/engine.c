#include "agent/watch/engine.h"

#include <malloc.h>
#include <poll.h>

#include "agent/record/crash.h"
#include "agent/record/retention.h"
#include "agent/store/aside.h"
#include "agent/store/claim.h"
#include "agent/store/reviewing.h"
#include "agent/taint/screen.h"
#include "scanner/base/clock.h"
#include "scanner/base/log.h"
#include "scanner/base/progress.h"

#define LOG_PAUSE 20 /* milliseconds */
#define RETRY (5 * SECOND)
#define BACKLOG_PATIENCE (2 * SECOND)
#define HOOK_PATIENCE 50
#define LOOK_FOR 20 /* at skills, in one turn */
#define LAPSE (2 * SECOND)

void engine_rest(void)
{
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}

int engine_open(struct engine *e, const struct settings *settings,
		bool watching)
{
	*e = (struct engine){ .watching = watching,
			      .started = clock_now(),
			      .review_by = NEVER };
	recorder_keep_memory();
	watches_open(&e->watches, watching ? settings->backend : BACKEND_POLL,
		     settings->max_watches);
	if (recorder_open(&e->recorder, settings) < 0)
		return -1;
	return reviewer_open(&e->reviewer, &e->recorder, watching);
}

void engine_close(struct engine *e)
{
	reviewer_close(&e->reviewer);
	bursts_release(&e->bursts);
	survey_release(&e->survey);
	tails_release(&e->tails);
	watches_close(&e->watches);
	recorder_close(&e->recorder);
	free(e->barriers.v);
}

static void add_gap(struct engine *e, const char *cause, const char *detail,
		    int64_t from)
{
	gap_append(e->recorder.store,
		   &(struct gap){ cause, "", detail, from, clock_now() });
}

/* Whoever has never run a watcher does not expect one. */
static void tell_stop(struct engine *e)
{
	if (store_get(e->recorder.store, META_WATCHED))
		add_gap(e, "stopped",
			"the watcher was not recording; rescanned", e->looked);
	e->told_stop = true;
}

static void load(struct engine *e)
{
	const struct mirror_owner *owner =
		e->watching ? &e->watches.owner : NULL;
	struct store *s = e->recorder.store;
	uint64_t tick = e->survey.mirror.tick;

	survey_release(&e->survey);
	tails_release(&e->tails);
	bursts_release(&e->bursts);
	crash_recover(s);
	recorder_load(&e->recorder);
	reviewer_cancel(&e->reviewer);
	bursts_init(&e->bursts, s);
	survey_init(&e->survey, &e->recorder, owner);
	e->survey.mirror.tick += tick;
	tails_init(&e->tails, &e->recorder, owner);
	e->looked = store_get(s, META_LOOKED);
	e->recorded = 0;
	e->told_stop = false;
	if (e->watching) {
		tell_stop(e);
		store_set(s, META_WATCHED, e->now.wall);
	}
	e->loaded = true;
}

void engine_begin(struct engine *e)
{
	e->now = (struct moment){ e->now.turn + 1, clock_steady(), clock_now(),
				  e->barriers.n > 0, NEVER };
	store_begin(e->recorder.store);
	if (!e->loaded)
		load(e);
}

static void rescan(struct engine *e, enum cause cause)
{
	const struct settings *settings = e->recorder.settings;

	recorder_check_key(&e->recorder);
	if (watches_shed(&e->watches))
		cause = CAUSE_GAP;
	mirror_forget(&e->survey.mirror, e->survey.mirror.root);
	mirror_forget(&e->tails.mirror, e->tails.mirror.root);
	notices_release(&e->tails.obstacles);
	survey_walk(&e->survey, &e->now, cause);
	e->catching_up = true;
	e->next_rescan = e->now.steady + settings->rescan;
	e->next_poll = e->now.steady + settings->poll;
}

static void poll_now(struct engine *e)
{
	mirror_forget_polled(&e->survey.mirror);
	mirror_forget_polled(&e->tails.mirror);
	if (e->survey.mirror.changed)
		survey_walk(&e->survey, &e->now, CAUSE_GAP);
	survey_poll(&e->survey, &e->now);
	e->next_poll = e->now.steady + e->recorder.settings->poll;
}

static bool needs_polling(const struct engine *e)
{
	return e->watching && (e->watches.polled || e->survey.polled);
}

static bool drain(struct engine *e)
{
	return watches_drain(&e->watches, &e->survey.mirror,
			     &e->survey.witness);
}

/* A state that came and went while its events lay unread has no version. */
static void tell_lapse(struct engine *e, int64_t unread_for, bool paused)
{
	if (e->watches.fd < 0 || !e->survey.unsettled ||
	    (!paused &&
	     unread_for <= MAX(LAPSE, e->recorder.settings->max_delay)))
		return;
	add_gap(e, "lapse",
		paused ? "the watcher was paused while skills changed"
		       : "the watcher was busy while skills changed",
		clock_now() - unread_for);
}

void engine_look_around(struct engine *e)
{
	bool paused = e->paused;
	int64_t unread_for = clock_steady() -
			     (paused ? e->drained : MAX(e->drained, e->woken));

	e->drained = clock_steady();
	e->paused = false;
	if (!drain(e)) {
		add_gap(e, "overflow", "events lost; rescanned",
			store_get(e->recorder.store, META_LOOKED));
		survey_distrust(&e->survey);
		rescan(e, CAUSE_GAP);
	} else if (!e->survey.walks) {
		rescan(e, CAUSE_GAP);
	} else if (e->survey.mirror.changed || e->recorder.roots.changed) {
		survey_walk(&e->survey, &e->now,
			    e->watching ? CAUSE_EVENTS : CAUSE_GAP);
		tell_lapse(e, unread_for, paused);
	}
	if (e->now.steady >= e->next_rescan)
		rescan(e, e->watches.fd >= 0 ? CAUSE_CHECK : CAUSE_GAP);
	else if (needs_polling(e) && e->now.steady >= e->next_poll)
		poll_now(e);
}

static void put_notices(struct engine *e)
{
	const struct mirror *mirrors[] = { &e->survey.mirror,
					   &e->tails.mirror };
	struct notices all = { 0 };

	watches_notices(&e->watches, mirrors, LEN(mirrors), &all);
	survey_notices(&e->survey, &all);
	EACH (n, e->tails.obstacles)
		notices_add(&all, n->cause, n->path, n->detail);
	reviewer_notices(&e->reviewer, &all);
	aside_notices(e->recorder.store, &all);
	notices_put(e->recorder.store, &all);
	notices_release(&all);
}

static void end_barriers(struct engine *e, bool failed)
{
	size_t n = 0;

	EACH (b, e->barriers) {
		if (failed)
			(*b)->state = BARRIER_FAILED;
		if ((*b)->state == BARRIER_WAITING)
			e->barriers.v[n++] = *b;
	}
	e->barriers.n = n;
}

/* Evidence stays until all that it bears on has been worked out. */
static void expire(struct engine *e)
{
	if (review_backlog(e->recorder.store).versions)
		return;
	if (e->tails.walked && !backlog_left(&e->tails.backlog) &&
	    !e->survey.unsettled && retention_is_due(&e->recorder))
		retention_apply(&e->recorder);
	else if (!e->tails.backlog.recall.id)
		retention_trim(&e->recorder);
}

int engine_commit(struct engine *e)
{
	struct store *s = e->recorder.store;
	bool recorded = e->survey.recorded != e->recorded;

	if (recorded && !e->told_stop)
		tell_stop(e);
	if ((recorded || e->catching_up) && !e->survey.unsettled) {
		store_set(s, META_LOOKED, e->now.wall);
		e->catching_up = false;
	}
	e->recorded = e->survey.recorded;
	bursts_update(&e->bursts, s, e->now.steady);
	if (e->declared && !e->survey.unsettled)
		bursts_end(&e->bursts);
	/* A feed or a job may have left work, and has had no turn. */
	if (e->declared)
		e->reviewer.due = 0;
	e->declared = false;
	expire(e);
	screen_news(s);
	e->loaded = store_commit(s) == 0;
	e->next_try = e->now.steady + RETRY;
	end_barriers(e, !e->loaded);
	if (e->loaded)
		reviewer_send(&e->reviewer);
	else
		reviewer_halt(&e->reviewer);
	return e->loaded ? 0 : -1;
}

/*
 * Notes the barriers whose changes are all recorded, and returns whether one of
 * them waits for reviews. Sessions come first, since they can lead to new roots
 * and new skills.
 */
static bool advance_barriers(struct engine *e)
{
	bool awaited = false;

	EACH (it, e->barriers) {
		struct barrier *b = *it;

		if (!b->sessions_read && !e->watches.backlog &&
		    tails_passed(&e->tails, b->turn) &&
		    (!backlog_left(&e->tails.backlog) ||
		     e->now.steady >= b->patience)) {
			b->sessions_read = true;
			b->turn = e->now.turn;
		}
		if (!b->recorded && b->sessions_read &&
		    (b->upto == UPTO_FED ||
		     survey_passed(&e->survey, b->turn))) {
			b->recorded = true;
			b->head = chain_head(e->recorder.store).seq;
			e->declared |= b->upto == UPTO_ALL;
		}
		awaited |= b->recorded && b->upto != UPTO_SKILLS;
	}
	return awaited;
}

static void pass_barriers(struct engine *e)
{
	const struct reviewer *rv = &e->reviewer;

	EACH (it, e->barriers) {
		struct barrier *b = *it;

		if (!b->recorded)
			continue;
		if (b->upto < UPTO_REVIEWS)
			b->review_patience =
				MIN(b->review_patience,
				    reviewer_worth_waiting(rv, b->head));
		if (clock_steady() >= b->review_patience ||
		    reviewer_passed(rv, b->head)) {
			b->state = BARRIER_PASSED;
		} else if (rv->fault && clock_steady() < rv->retry_at) {
			log_fault("%s", rv->fault);
			b->state = BARRIER_FAILED;
		}
		if (b->state == BARRIER_PASSED && !e->survey.unsettled)
			bursts_pause(&e->bursts);
	}
}

/*
 * A review waits for a quiet moment, unless it is `awaited`: a skill that is
 * still settling may be the source, or the write that a call was really about.
 */
static void review(struct engine *e, bool awaited)
{
	struct store *s = e->recorder.store;
	bool admit = awaited || !e->survey.unsettled ||
		     e->now.steady >= e->review_by;

	bursts_update(&e->bursts, s, e->now.steady);
	reviewer_step(&e->reviewer, admit);
	if (!review_waiting(s))
		e->review_by = NEVER;
	else if (admit)
		e->review_by = e->now.steady;
	else if (e->review_by == NEVER)
		e->review_by = e->now.steady + e->recorder.settings->max_delay;
}

static void read_sessions(struct engine *e)
{
	struct store *s = e->recorder.store;
	int left;

	if (e->tails.mirror.changed)
		tails_walk(&e->tails, e->now.turn);
	if (e->barriers.n)
		revisits_hurry(&e->tails.revisits);
	tails_revisit(&e->tails, e->now.turn);
	tails_read(&e->tails);
	left = backlog_left(&e->tails.backlog);
	if (left != store_get(s, META_UNREAD))
		store_set(s, META_UNREAD, left);
	progress_show(READING_HISTORY, 100 - left);
}

int engine_turn(struct engine *e)
{
	/* The rescan of the next try makes up for these events. */
	if (!e->loaded && e->now.turn && !e->barriers.n &&
	    clock_steady() < e->next_try) {
		drain(e);
		return 0;
	}
	engine_begin(e);
	engine_look_around(e);
	read_sessions(e);
	if (e->recorder.roots.changed)
		survey_walk(&e->survey, &e->now, CAUSE_GAP);
	/* A result just read may be of a write since the last drain. */
	engine_look_around(e);
	watches_sweep(&e->watches);
	if (e->watching)
		e->now.until = clock_steady() + LOOK_FOR;
	survey_settle(&e->survey, &e->now);
	review(e, advance_barriers(e));
	pass_barriers(e);
	/* Until every skill has been looked at, its troubles are not known. */
	if (!e->catching_up || !e->survey.unsettled)
		put_notices(e);
	return engine_commit(e);
}

const struct mirror *engine_mirror(const struct engine *e)
{
	return e->loaded && !e->watches.backlog && !e->survey.polled
		       ? &e->survey.mirror
		       : NULL;
}

int engine_timeout(const struct engine *e)
{
	int64_t due = MIN(e->review_by, e->watching ? e->next_rescan : NEVER);

	due = MIN(due, survey_due(&e->survey, e->barriers.n));
	due = MIN(due, revisits_due(&e->tails.revisits));
	due = MIN(due, e->reviewer.due);
	EACH (b, e->barriers)
		if ((*b)->recorded)
			due = MIN(due, (*b)->review_patience);
	if (needs_polling(e))
		due = MIN(due, e->next_poll);
	if (e->tails.waiting.n || e->tails.mirror.changed ||
	    backlog_left(&e->tails.backlog) || e->watches.backlog)
		due = 0;
	if (!e->loaded)
		due = e->next_try;
	return (int)MAX(0, MIN(due - clock_steady(), HOUR));
}

void engine_set_barrier(struct engine *e, struct barrier *b, enum extent upto)
{
	int64_t now = clock_steady();

	*b = (struct barrier){
		.upto = upto,
		.turn = e->now.turn + 1,
		.patience = upto == UPTO_ALL ? NEVER : now + BACKLOG_PATIENCE,
		.review_patience = upto == UPTO_SKILLS ? 0
				   : upto == UPTO_NEWS ? now + HOOK_PATIENCE
						       : NEVER,
		.sessions_read = upto != UPTO_SESSIONS && upto != UPTO_ALL,
	};
	PUSH(e->barriers, b);
	if (upto != UPTO_FED)
		e->next_poll = 0;
	if (upto == UPTO_ALL)
		e->next_rescan = e->reviewer.retry_at = 0;
}

void engine_clear_barrier(struct engine *e, const struct barrier *b)
{
	for (size_t i = 0; i < e->barriers.n; i++)
		if (e->barriers.v[i] == b)
			e->barriers.v[i] = e->barriers.v[--e->barriers.n];
}

void engine_wait(struct engine *e, int fd, int timeout)
{
	struct pollfd fds[] = { { .fd = e->watches.fd, .events = POLLIN },
				{ .fd = e->reviewer.poller, .events = POLLIN },
				{ .fd = fd, .events = POLLIN } };

	/* Events gather for a moment, or each line of a log gets a turn.
	 */
	if (e->survey.mirror.stirred && !e->survey.unsettled &&
	    !e->barriers.n && timeout >= LOG_PAUSE) {
		poll(fds + 1, LEN(fds) - 1, LOG_PAUSE);
		timeout -= LOG_PAUSE;
	}
	e->survey.mirror.stirred = false;
	if (!poll(fds, LEN(fds), 0) && poll(fds, LEN(fds), timeout) >= 0)
		e->woken = clock_steady();
}

static int wait_for(struct engine *e, struct barrier *b)
{
	while (engine_turn(e) == 0 && b->state == BARRIER_WAITING)
		engine_wait(e, -1, engine_timeout(e));
	engine_clear_barrier(e, b);
	return b->state == BARRIER_PASSED ? 0 : -1;
}

int engine_catch_up(struct engine *e)
{
	struct barrier b;

	engine_set_barrier(e, &b, UPTO_ALL);
	return wait_for(e, &b);
}

int engine_finish(struct engine *e)
{
	struct barrier b;

	engine_set_barrier(e, &b, e->watching ? UPTO_SESSIONS : UPTO_REVIEWS);
	b.sessions_read = true;
	e->catching_up = true;
	return wait_for(e, &b);
}
