#include "agent/daemon/engine.h"

#include <poll.h>
#include <signal.h>

#include "agent/record/crash.h"
#include "agent/record/retention.h"
#include "agent/record/worktrees.h"
#include "agent/revoke/recheck.h"
#include "agent/store/file_filter.h"
#include "agent/store/operation.h"
#include "agent/store/review_queue.h"
#include "agent/store/set_aside.h"
#include "agent/store/upgrade.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/log.h"

/* Milliseconds. */
#define LOG_PAUSE 20	   /* the pause after events that make no version */
#define RETRY (5 * SECOND) /* the pause after a failed commit */
#define HISTORY_WAIT (2 * SECOND) /* a query's wait for past sessions */
#define HOOK_WAIT 50		  /* the hook's wait for a review */
#define SCAN_FOR 20		  /* a turn scans skills for this long */
#define UNREAD_MAX (2 * SECOND)	  /* events unread for longer are a gap */

int engine_open(struct engine *e, const struct settings *settings,
		bool watching)
{
	*e = (struct engine){ .watching = watching,
			      .started = clock_now(),
			      .review_by = NEVER };
	recorder_keep_memory();
	watches_open(&e->watches, watching ? settings->backend : BACKEND_POLL,
		     settings->max_watches);
	if (recorder_open(&e->recorder, settings) < 0 ||
	    pack_upkeep_init(&e->packs, settings->rules_dir) < 0)
		return -1;
	if (reviewer_open(&e->reviewer, &e->recorder, watching) < 0 ||
	    judger_open(&e->judger, settings, watching) < 0)
		return -1;
	return watching ? enforcer_open(&e->enforcer, settings) : 0;
}

void engine_close(struct engine *e)
{
	judger_close(&e->judger);
	enforcer_close(&e->enforcer);
	reviewer_close(&e->reviewer);
	indexer_release(&e->indexer);
	pack_upkeep_release(&e->packs);
	bursts_release(&e->bursts);
	tracker_release(&e->tracker);
	transcript_watch_release(&e->transcripts);
	watches_close(&e->watches);
	recorder_close(&e->recorder);
	free(e->barriers.v);
	error_release(&e->failure);
}

static void add_gap(struct engine *e, const char *cause, const char *detail,
		    int64_t from)
{
	gap_append(e->recorder.store,
		   &(struct gap){ cause, "", detail, from, clock_now() });
}

/* Chains the time without a watcher as a gap, if one has ever been run. */
static void note_stop(struct engine *e)
{
	if (store_get(e->recorder.store, META_WATCHED))
		add_gap(e, "stopped",
			"the watcher was not recording; rescanned",
			e->last_scan);
	e->stop_noted = true;
}

void engine_begin(struct engine *e)
{
	const struct mirror_owner *owner =
		e->watching ? &e->watches.owner : NULL;
	struct store *s = e->recorder.store;
	uint64_t tick = e->tracker.mirror.tick;

	e->now = (struct turn_clock){ e->now.turn + 1, clock_steady(),
				      clock_now(), e->barriers.n > 0, NEVER };
	store_begin(s);
	if (e->loaded)
		return;

	/* At first, and after a failed commit, start again from the store. */
	tracker_release(&e->tracker);
	transcript_watch_release(&e->transcripts);
	bursts_release(&e->bursts);
	indexer_release(&e->indexer);
	crash_recover(s);
	recorder_load(&e->recorder);
	reviewer_cancel(&e->reviewer);
	enforcer_reset(&e->enforcer);
	bursts_init(&e->bursts, s);
	pack_upkeep_load(&e->packs, s);
	tracker_init(&e->tracker, &e->recorder, owner);
	e->tracker.mirror.tick += tick;
	transcript_watch_init(&e->transcripts, &e->recorder, owner);
	e->last_scan = store_get(s, META_LAST_SCAN);
	e->recorded = e->surveyed = 0;
	e->stop_noted = false;
	if (e->watching) {
		note_stop(e);
		store_set(s, META_WATCHED, e->now.wall);
	}
	e->loaded = true;
}

static void rescan(struct engine *e, enum cause cause)
{
	const struct settings *settings = e->recorder.settings;

	recorder_check_key(&e->recorder);
	worktrees_learn(&e->recorder);
	if (e->tracker.walks)
		learn_again(&e->recorder.learner);
	if (watches_reset(&e->watches))
		cause = CAUSE_GAP;
	mirror_forget(&e->tracker.mirror, e->tracker.mirror.root);
	mirror_forget(&e->transcripts.mirror, e->transcripts.mirror.root);
	coverage_release(&e->transcripts.obstacles);
	tracker_walk(&e->tracker, &e->now, cause);
	e->catching_up = true;
	e->next_rescan = e->now.steady + settings->rescan;
	e->next_poll = e->now.steady + settings->poll;
}

static bool needs_polling(const struct engine *e)
{
	return e->watching && (e->watches.polled || e->tracker.polled);
}

/*
 * Returns false if events were lost. A state that came and went while its
 * events lay unread has no version, and so that time is a gap.
 */
static bool read_events(struct engine *e)
{
	int64_t now = clock_steady(), unread_for;
	bool complete = watches_drain(&e->watches, &e->tracker);
	sigset_t cont;

	/* Take any SIGCONT that came in mid-turn. The watcher blocks it. */
	sigemptyset(&cont);
	sigaddset(&cont, SIGCONT);
	while (sigtimedwait(&cont, NULL, &(struct timespec){ 0 }) == SIGCONT) {
		e->paused = true;
		now = clock_steady();
		complete &= watches_drain(&e->watches, &e->tracker);
	}
	unread_for = now - (e->paused ? e->drained : MAX(e->drained, e->woken));
	if (complete && e->tracker.had_event &&
	    (e->paused ||
	     unread_for > MAX(UNREAD_MAX, e->recorder.settings->max_delay)))
		add_gap(e, "lapse",
			e->paused
				? "the watcher was paused while skills changed"
				: "the watcher was busy while skills changed",
			clock_now() - unread_for);
	e->drained = now;
	e->paused = e->tracker.had_event = false;
	return complete;
}

void engine_check_disk(struct engine *e)
{
	if (!read_events(e)) {
		add_gap(e, "overflow", "events lost; rescanned",
			store_get(e->recorder.store, META_LAST_SCAN));
		tracker_events_lost(&e->tracker);
		rescan(e, CAUSE_GAP);
	} else if (!e->tracker.walks) {
		rescan(e, CAUSE_GAP);
	} else if (e->tracker.mirror.changed || e->recorder.roots.changed) {
		tracker_walk(&e->tracker, &e->now,
			     e->watching ? CAUSE_EVENTS : CAUSE_GAP);
	}
	if (e->now.steady >= e->next_rescan) {
		rescan(e, e->watches.fd >= 0 ? CAUSE_CHECK : CAUSE_GAP);
	} else if (needs_polling(e) && e->now.steady >= e->next_poll) {
		mirror_forget_polled(&e->tracker.mirror);
		mirror_forget_polled(&e->transcripts.mirror);
		if (e->tracker.mirror.changed)
			tracker_walk(&e->tracker, &e->now, CAUSE_GAP);
		tracker_poll(&e->tracker, &e->now);
		e->next_poll = e->now.steady + e->recorder.settings->poll;
	}
}

/* Keeps a copy of the pending error, for those who wait at a barrier. */
static void note_failure(struct engine *e)
{
	error_release(&e->failure);
	e->failure = error_take();
	error_raise(&e->failure);
}

int engine_commit(struct engine *e)
{
	struct store *s = e->recorder.store;
	bool recorded = e->tracker.recorded != e->recorded;
	size_t waiting = 0;

	if (recorded && !e->stop_noted)
		note_stop(e);
	if ((recorded || e->catching_up) && !e->tracker.unsettled) {
		store_set(s, META_LAST_SCAN, e->now.wall);
		e->catching_up = false;
	}
	e->recorded = e->tracker.recorded;
	bursts_update(&e->bursts, s, e->now.steady);
	if (e->change_ended && !e->tracker.unsettled)
		bursts_end(&e->bursts);
	/* A feed or a job may have left work, and has had no turn. */
	if (e->change_ended)
		e->reviewer.due = 0;
	e->change_ended = false;
	/* Evidence stays until every version that it bears on is attributed. */
	if (!review_backlog(s).versions) {
		if (e->transcripts.walked &&
		    !transcript_watch_unread(&e->transcripts) &&
		    !e->tracker.unsettled && retention_is_due(&e->recorder))
			retention_apply(&e->recorder);
		else if (!e->transcripts.backfill.id)
			retention_trim(&e->recorder);
	}
	recheck_new_entries(s);
	e->loaded = store_commit(s) == 0;
	e->next_try = e->now.steady + RETRY;
	if (!e->loaded) {
		note_failure(e);
		EACH (b, e->barriers)
			(*b)->state = BARRIER_FAILED;
		e->barriers.n = 0;
		reviewer_halt(&e->reviewer);
		return -1;
	}
	EACH (b, e->barriers)
		if ((*b)->state == BARRIER_WAITING)
			e->barriers.v[waiting++] = *b;
	e->barriers.n = waiting;
	reviewer_send(&e->reviewer);
	enforcer_send(&e->enforcer, s);
	judger_send(&e->judger, e->barriers.n > 0);
	return 0;
}

static void add_latest(void *list, void *skill)
{
	PUSH(*(struct versions *)list, ((struct skill *)skill)->latest);
}

static void survey_packs(struct engine *e)
{
	const struct recorder *r = &e->recorder;
	struct versions skills = { 0 }; /* borrowed */

	if (!pack_upkeep_needed(&e->packs, e->now.steady))
		return;
	table_each(&r->skills, add_latest, &skills);
	pack_upkeep_survey(&e->packs, &skills,
			   r->settings->strict ? &r->key : NULL);
	upgrade_note_survey(r->store);
	free(skills.v);
}

static void update_packs(struct engine *e)
{
	if (e->surveyed != e->tracker.recorded)
		pack_upkeep_changed(&e->packs, e->now.steady);
	e->surveyed = e->tracker.recorded;
	if (e->now.steady >= e->packs.due && !e->tracker.unsettled)
		survey_packs(e);
}

/* A hook has no time for packs, unless skills have just changed. */
static void bring_packs_to(struct engine *e, const struct barrier *b)
{
	if (b->upto >= UPTO_SESSIONS ||
	    (b->upto != UPTO_FED && e->packs.due != NEVER))
		survey_packs(e);
	if (b->upto == UPTO_ALL)
		pack_upkeep_end_revisions(&e->packs);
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
		    transcript_watch_passed(&e->transcripts, b->turn) &&
		    (!transcript_watch_unread(&e->transcripts) ||
		     e->now.steady >= b->history_until)) {
			b->sessions_read = true;
			b->turn = e->now.turn;
		}
		if (!b->recorded && b->sessions_read &&
		    (b->upto == UPTO_FED ||
		     tracker_passed(&e->tracker, b->turn))) {
			bring_packs_to(e, b);
			b->recorded = true;
			b->head = chain_head(e->recorder.store).seq;
			e->change_ended |= b->upto == UPTO_ALL;
		}
		awaited |= b->recorded && b->upto != UPTO_SKILLS;
	}
	return awaited;
}

/* What the enforcer does makes versions, whose reviews are waited for too. */
static bool is_enforced(struct engine *e, struct barrier *b)
{
	struct store *s = e->recorder.store;

	if (!b->enforcing)
		return true;
	if (!b->reviewed)
		b->reviewed = clock_steady();
	if (!enforcer_catch_up(&e->enforcer, b->reviewed))
		return false;
	b->enforcing = false;
	if (chain_last(s, ENTRY_OUTCOME) > b->head)
		b->head = chain_head(s).seq;
	return reviewer_passed(&e->reviewer, b->head);
}

/* Returns whether the barrier's wait for reviews and enforcement is over. */
static bool is_reviewed(struct engine *e, struct barrier *b)
{
	const struct reviewer *rv = &e->reviewer;

	/* A review may have asked for the old text of another session. */
	if (b->upto == UPTO_ALL && transcript_watch_unread(&e->transcripts))
		return false;
	if (b->upto < UPTO_REVIEWS)
		b->review_until = MIN(b->review_until,
				      reviewer_worth_waiting(rv, b->head));
	if (clock_steady() >= b->review_until ||
	    (reviewer_passed(rv, b->head) && is_enforced(e, b) &&
	     (!b->wants_upkeep || !file_filters_due(e->recorder.store))))
		return true;
	if (rv->fault && clock_steady() < rv->retry_at) {
		error_fault("%s", rv->fault);
		note_failure(e);
		b->state = BARRIER_FAILED;
	} else if (b->wants_upkeep || b->upto == UPTO_NOTICE) {
		judger_warm(&e->judger);
	}
	return false;
}

/* The index waits for all other work, and only `sync` waits for the index. */
static void update_index(struct engine *e)
{
	const struct recorder *r = &e->recorder;
	enum indexer_pace pace = e->watching ? INDEXER_IDLE : INDEXER_WAIT;
	bool writing = e->indexer.writer.segment.id;

	if (e->tracker.unsettled || e->barriers.n ||
	    e->reviewer.busy_since != NEVER)
		pace = INDEXER_WAIT;
	EACH (b, e->barriers)
		if ((*b)->wants_upkeep && (*b)->recorded)
			pace = INDEXER_HURRY;
	e->indexed = indexer_step(&e->indexer, r->store,
				  r->settings->index_above, pace);
	if (writing && !e->indexer.writer.segment.id)
		recorder_trim_memory();
}

static void pass_barriers(struct engine *e)
{
	EACH (it, e->barriers) {
		struct barrier *b = *it;

		if (!b->recorded)
			continue;
		if (!b->judging && is_reviewed(e, b)) {
			b->judging = true;
			b->head = chain_head(e->recorder.store).seq;
		}
		if (b->judging &&
		    (!b->wants_upkeep ||
		     (e->indexed &&
		      judger_catch_up(&e->judger, e->recorder.store, b->head))))
			b->state = BARRIER_PASSED;
		if (b->state == BARRIER_PASSED && !e->tracker.unsettled)
			bursts_pause(&e->bursts);
	}
}

int engine_turn(struct engine *e)
{
	struct store *s = e->recorder.store;
	bool admit;
	int unread;

	/* Until the retry, drop events: its rescan makes up for them. */
	if (!e->loaded && e->now.turn && !e->barriers.n &&
	    clock_steady() < e->next_try) {
		watches_drain(&e->watches, &e->tracker);
		enforcer_collect(&e->enforcer);
		judger_collect(&e->judger);
		return 0;
	}
	engine_begin(e);
	engine_check_disk(e);

	transcript_watch_read(&e->transcripts, e->now.turn, e->barriers.n);
	unread = transcript_watch_unread(&e->transcripts);
	if (unread != store_get(s, META_UNREAD))
		store_set(s, META_UNREAD, unread);
	progress_show(READING_HISTORY, 100 - unread);

	if (e->recorder.roots.changed)
		tracker_walk(&e->tracker, &e->now, CAUSE_GAP);
	/* A result just read may be of a write since the last drain. */
	engine_check_disk(e);
	watches_sweep(&e->watches);
	if (e->watching)
		e->now.until = clock_steady() + SCAN_FOR;
	tracker_settle(&e->tracker, &e->now);
	update_packs(e);

	/*
	 * Unless a barrier waits for it, a review waits for a quiet moment: a
	 * skill that is still settling may be the source, or the write that a
	 * call was really about.
	 */
	admit = advance_barriers(e) || !e->tracker.unsettled ||
		e->now.steady >= e->review_by;
	bursts_update(&e->bursts, s, e->now.steady);
	reviewer_step(&e->reviewer, admit);
	if (!review_waiting(s))
		e->review_by = NEVER;
	else if (admit)
		e->review_by = e->now.steady;
	else if (e->review_by == NEVER)
		e->review_by = e->now.steady + e->recorder.settings->max_delay;
	enforcer_step(&e->enforcer, s);
	judger_step(&e->judger, s);
	update_index(e);
	pass_barriers(e);

	/*
	 * The coverage notes are not complete until every skill has been
	 * scanned.
	 */
	if (!e->catching_up || !e->tracker.unsettled) {
		const struct mirror *mirrors[] = { &e->tracker.mirror,
						   &e->transcripts.mirror };
		struct coverage_notes all = { 0 };

		watches_coverage(&e->watches, mirrors, LEN(mirrors), &all);
		tracker_coverage(&e->tracker, &all);
		EACH (n, e->transcripts.obstacles)
			coverage_add(&all, n->cause, n->path, n->detail);
		EACH (n, e->packs.faults)
			coverage_add(&all, n->cause, n->path, n->detail);
		if (e->reviewer.fault)
			coverage_add(&all, "stalled", "", e->reviewer.fault);
		set_aside_coverage(s, &all);
		coverage_put(s, &all);
		coverage_release(&all);
	}
	return engine_commit(e);
}

const struct mirror *engine_mirror(const struct engine *e)
{
	return e->loaded && !e->watches.backlog && !e->tracker.polled
		       ? &e->tracker.mirror
		       : NULL;
}

int engine_timeout(const struct engine *e)
{
	int64_t due = MIN(e->review_by, e->watching ? e->next_rescan : NEVER);

	due = MIN(due, tracker_due(&e->tracker, e->barriers.n));
	due = MIN(due, transcript_watch_due(&e->transcripts));
	due = MIN(due, e->reviewer.due);
	due = MIN(due, indexer_due(&e->indexer));
	due = MIN(due, enforcer_due(&e->enforcer));
	due = MIN(due, judger_due(&e->judger));
	if (!e->tracker.unsettled)
		due = MIN(due, e->packs.due);
	EACH (b, e->barriers)
		if ((*b)->recorded && !(*b)->judging)
			due = MIN(due, (*b)->review_until);
	if (needs_polling(e))
		due = MIN(due, e->next_poll);
	if (e->watches.backlog)
		due = 0;
	if (!e->loaded)
		due = e->next_try;
	return (int)MAX(0, MIN(due - clock_steady(), HOUR));
}

void engine_set_barrier(struct engine *e, struct barrier *b,
			enum barrier_extent upto)
{
	int64_t now = clock_steady();

	*b = (struct barrier){
		.upto = upto,
		.turn = e->now.turn + 1,
		.history_until = upto == UPTO_ALL ? NEVER : now + HISTORY_WAIT,
		.review_until = upto == UPTO_SKILLS   ? 0
				: upto == UPTO_NOTICE ? now + HOOK_WAIT
						      : NEVER,
		.sessions_read = upto != UPTO_SESSIONS && upto != UPTO_ALL,
	};
	PUSH(e->barriers, b);
	if (upto != UPTO_FED)
		e->next_poll = 0;
	if (upto == UPTO_ALL) {
		e->next_rescan = e->reviewer.retry_at = e->judger.retry_at = 0;
		e->packs.stale = true;
	}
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
				{ .fd = e->watching ? e->enforcer.poller : -1,
				  .events = POLLIN },
				{ .fd = e->judger.poller, .events = POLLIN },
				{ .fd = fd, .events = POLLIN } };

	/* Let events gather for a moment, or each line of a log gets a turn. */
	if (e->tracker.mirror.skipped_changed && !e->tracker.unsettled &&
	    !e->barriers.n && timeout >= LOG_PAUSE) {
		poll(fds + 1, LEN(fds) - 1, LOG_PAUSE);
		timeout -= LOG_PAUSE;
	}
	e->tracker.mirror.skipped_changed = false;
	if (!poll(fds, LEN(fds), 0) && poll(fds, LEN(fds), timeout) >= 0)
		e->woken = clock_steady();
}

int engine_pass(struct engine *e, struct barrier *b)
{
	while (b->state == BARRIER_WAITING && engine_turn(e) == 0 &&
	       b->state == BARRIER_WAITING)
		engine_wait(e, -1, engine_timeout(e));
	engine_clear_barrier(e, b);
	return b->state == BARRIER_PASSED ? 0 : -1;
}

int engine_finish(struct engine *e)
{
	struct barrier b;

	engine_set_barrier(e, &b, e->watching ? UPTO_SESSIONS : UPTO_REVIEWS);
	b.sessions_read = true;
	e->catching_up = true;
	return engine_pass(e, &b);
}
