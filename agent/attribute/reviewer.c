#include "agent/attribute/reviewer.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "agent/revoke/recheck.h"
#include "agent/store/file_filter.h"
#include "agent/store/review_queue.h"
#include "agent/store/set_aside.h"
#include "agent/store/stored_text.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"

/* Versions share a task, up to so many of them or of their lines. */
#define BATCH_VERSIONS 256
#define BATCH_LINES 20000
#define RECHECK_VERSIONS 16
#define FILTER_VERSIONS 64

/* A change of up to so many lines is small, and more in all are a backlog. */
#define SMALL_LINES 1000

/* Milliseconds. */
#define ADMIT_FOR 10	      /* a turn takes from the queue for this long */
#define BEHIND_AFTER 100      /* a worker that is busy this long is behind */
#define QUERY_PATIENCE SECOND /* a query waits this long for a review */
#define LINGER 500	      /* an idle worker stays this long for more */
#define RETRY (5 * SECOND)    /* the pause after a worker cannot start */

#define BACKLOG_NICENESS 10

int reviewer_open(struct reviewer *rv, struct recorder *r, bool may_overtake)
{
	*rv = (struct reviewer){ .recorder = r,
				 .poller = epoll_create1(EPOLL_CLOEXEC),
				 .may_overtake = may_overtake,
				 .busy_since = NEVER,
				 .due = NEVER };
	return rv->poller < 0 ? error_errno("cannot wait for events") : 0;
}

static void lane_stop(struct lane *lane)
{
	worker_stop(&lane->worker, lane->sent);
	task_release(&lane->task);
	lane->sent = false;
}

void reviewer_close(struct reviewer *rv)
{
	if (!rv->recorder)
		return;
	lane_stop(&rv->main);
	lane_stop(&rv->express);
	map_release(&rv->deaths);
	free(rv->fault);
	file_close(rv->poller);
}

void reviewer_halt(struct reviewer *rv)
{
	if (rv->main.task.kind)
		lane_stop(&rv->main);
	if (rv->express.task.kind)
		lane_stop(&rv->express);
}

void reviewer_cancel(struct reviewer *rv)
{
	reviewer_halt(rv);
	reviewing_requeue(rv->recorder->store);
	rv->due = 0;
}

/* Stops all work for a while, when the cause is not one version's. */
static void stall(struct reviewer *rv, const char *cause)
{
	free(rv->fault);
	rv->fault = xformat("cannot work out origins: %s", cause);
	rv->retry_at = clock_steady() + RETRY;
}

/* Gives up on a task's only version, which has killed two workers. */
static void set_aside(struct reviewer *rv, const struct review_task *t,
		      int status)
{
	const struct review_item *item = &t->versions.v[0];
	struct store *s = rv->recorder->store;
	const char *work, *doing;
	struct version v;
	char *cause;

	version_at_seq(s, item->seq, &v);
	if (t->kind == TASK_RECHECK) {
		work = WORK_RECHECK;
		doing = "looking for revoked text in";
		recheck_finish(s, &v, false);
	} else if (t->kind == TASK_FINGERPRINT) {
		work = WORK_FINGERPRINT;
		doing = "fingerprinting";
		stored_text_set_last_seq(s, item->seq);
	} else if (item->search) {
		work = WORK_SEARCH;
		doing = "searching the store for the origins of";
	} else {
		work = WORK_REVIEW;
		doing = "finding the writer of";
		reviewing_end(s, item->seq, STAGE_IN_REVIEW);
	}
	cause = xformat("%s version %lld ended its process (%s)", doing,
			(long long)v.number,
			WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
					    : "out of memory, or a fault");
	set_aside_put(s, work, v.path, item->seq, cause);
	*map_at(&rv->deaths, (uint64_t)item->seq) = 0;
	version_release(&v);
	free(cause);
}

/* Acts on the worker's reply or its death, if either has come. */
static void collect(struct reviewer *rv, struct lane *lane)
{
	struct store *s = rv->recorder->store;
	struct review_task *t = &lane->task;
	struct message reply = { 0 };
	int rc = lane->worker.pid ? worker_receive(&lane->worker, &reply) : 0;

	if (!rc)
		return;
	if (rc < 0) {
		int status = worker_stop(&lane->worker, false);

		/*
		 * Each version is tried again alone, and is set aside if that
		 * kills a worker too. What the express worker dies on is left
		 * to the main one, and files can do without filters.
		 */
		EACH (item, t->versions)
			if (t->kind == TASK_EXPRESS)
				reviewing_move(s, item->seq, STAGE_IN_EXPRESS,
					       STAGE_WRITER_FOUND);
			else if (t->kind == TASK_FILTER)
				task_filtered(s, item->seq);
			else if ((*map_at(&rv->deaths, (uint64_t)item->seq))++)
				set_aside(rv, t, status);
	} else if (json_get(reply.head, "error")) {
		stall(rv, json_text(reply.head, "error").p);
	} else {
		task_store(t, rv->recorder, &reply);
		str_set(&rv->fault, NULL);
		/* These two leave out the work that may have killed one. */
		if (t->versions.n == 1 && t->kind != TASK_EXPRESS &&
		    t->kind != TASK_FILTER)
			*map_at(&rv->deaths, (uint64_t)t->versions.v[0].seq) =
				0;
	}
	/* The versions that are not done wait again. */
	if (t->kind >= TASK_EXPRESS)
		EACH (item, t->versions)
			reviewing_move(s, item->seq,
				       t->kind == TASK_EXPRESS
					       ? STAGE_IN_EXPRESS
					       : STAGE_IN_REVIEW,
				       STAGE_WAITING);
	message_release(&reply);
	task_release(t);
	lane->sent = false;
}

/* May this version join the task? One that has killed a worker goes alone. */
static bool has_room(const struct reviewer *rv, const struct review_task *t,
		     int64_t seq)
{
	return !t->versions.n ||
	       (t->versions.n < BATCH_VERSIONS &&
		!map_get(&rv->deaths, (uint64_t)seq) &&
		!map_get(&rv->deaths, (uint64_t)t->versions.v[0].seq));
}

static void choose_rechecks(const struct reviewer *rv, struct review_task *t)
{
	struct store *s = rv->recorder->store;
	struct versions pending = { 0 };

	recheck_pending_latest(s, RECHECK_VERSIONS, &pending);
	EACH (v, pending) {
		if (set_aside_has_version(s, WORK_RECHECK, v->seq)) {
			recheck_finish(s, v, false);
		} else if (has_room(rv, t, v->seq)) {
			t->kind = TASK_RECHECK;
			PUSH(t->versions,
			     (struct review_item){ .seq = v->seq });
		}
	}
	versions_release(&pending);
}

/*
 * Chooses the work that goes before reviews: rechecks, or else fingerprints,
 * since a search needs those of all earlier versions.
 */
static void choose_preliminaries(const struct reviewer *rv,
				 struct review_task *t)
{
	struct store *s = rv->recorder->store;
	int64_t seq;

	if (rv->express.task.kind != TASK_RECHECK)
		choose_rechecks(rv, t);
	if (t->kind)
		return;
	seq = stored_text_last_seq(s);
	while ((seq = stored_text_next_version(s, seq)) &&
	       has_room(rv, t, seq)) {
		t->kind = TASK_FINGERPRINT;
		PUSH(t->versions, (struct review_item){ .seq = seq });
	}
}

/* A file without a filter is only slower to search, so this work comes last. */
static void choose_filters(const struct reviewer *rv, struct review_task *t)
{
	struct store *s = rv->recorder->store;
	int64_t due = file_filters_due(s);

	for (int64_t skill = due; skill > 0 && t->versions.n < FILTER_VERSIONS;
	     skill--) {
		struct version v;

		if (version_latest(s, skill, &v)) {
			t->kind = TASK_FILTER;
			PUSH(t->versions, (struct review_item){ .seq = v.seq });
		}
		version_release(&v);
	}
	if (due && !t->kind)
		file_filters_set_due(s, 0);
}

/* While the main worker is `behind`, small new changes go express. */
static void choose_reviews(const struct reviewer *rv, struct review_task *t,
			   enum task_kind kind, bool behind)
{
	struct store *s = rv->recorder->store;
	struct reviewing row = { .seq = NEVER };
	bool express = kind == TASK_EXPRESS;
	int64_t lines = 0;

	while (lines < (express ? SMALL_LINES : BATCH_LINES) &&
	       reviewing_next(s, &row)) {
		if (express != (behind && row.stage == STAGE_WAITING &&
				row.lines <= SMALL_LINES))
			continue;
		if (!has_room(rv, t, row.seq))
			break;
		reviewing_move(s, row.seq, row.stage,
			       express ? STAGE_IN_EXPRESS : STAGE_IN_REVIEW);
		t->kind = kind;
		PUSH(t->versions,
		     (struct review_item){
			     row.seq,
			     !express && !set_aside_has_version(s, WORK_SEARCH,
								row.seq) });
		lines += row.lines;
	}
}

static bool is_behind(const struct reviewer *rv, int64_t now)
{
	return rv->may_overtake && rv->busy_since != NEVER &&
	       (now - rv->busy_since >= BEHIND_AFTER ||
		review_backlog(rv->recorder->store).lines > SMALL_LINES);
}

void reviewer_step(struct reviewer *rv, bool admit)
{
	struct store *s = rv->recorder->store;
	int64_t now = clock_steady(), until, seq;
	bool behind;

	collect(rv, &rv->main);
	collect(rv, &rv->express);
	/* What has just been chained may call for a search. */
	recheck_new_entries(s);
	until = clock_steady() + ADMIT_FOR;
	while (admit && clock_steady() < until && (seq = review_take(s))) {
		if (!set_aside_has_version(s, WORK_REVIEW, seq))
			review_begin(rv->recorder, seq);
		rv->last_admitted = clock_steady();
	}
	if (rv->fault && now < rv->retry_at) {
		rv->due = rv->retry_at;
		return;
	}

	if (!rv->main.task.kind)
		choose_preliminaries(rv, &rv->main.task);
	behind = is_behind(rv, now);
	if (!rv->main.task.kind)
		choose_reviews(rv, &rv->main.task, TASK_REVIEW, behind);
	if (!rv->main.task.kind)
		choose_filters(rv, &rv->main.task);
	/* Enforcement waits for a recheck, and so that must wait for nothing.
	 */
	if (behind && !rv->express.task.kind &&
	    rv->main.task.kind != TASK_RECHECK)
		choose_rechecks(rv, &rv->express.task);
	if (behind && !rv->express.task.kind)
		choose_reviews(rv, &rv->express.task, TASK_EXPRESS, behind);

	if (rv->main.task.kind || rv->express.task.kind) {
		rv->busy_since = MIN(rv->busy_since, now);
		rv->due = rv->may_overtake && !behind
				  ? rv->busy_since + BEHIND_AFTER
				  : NEVER;
	} else if (rv->busy_since != NEVER) {
		rv->busy_since = NEVER;
		rv->due = now + LINGER;
	} else if (now >= rv->due) {
		lane_stop(&rv->main);
		lane_stop(&rv->express);
		str_set(&rv->fault, NULL);
		rv->due = NEVER;
	}
}

static void send_task(struct reviewer *rv, struct lane *lane)
{
	struct message request;

	if (!lane->task.kind || lane->sent ||
	    (rv->fault && clock_steady() < rv->retry_at))
		return;
	task_encode(&lane->task, rv->recorder, &request);
	lane->sent = worker_send(&lane->worker, WORKER_NAME, rv->poller,
				 &request) == 0;
	if (!lane->sent) {
		char *cause =
			xformat("cannot start a process: %s", strerror(errno));

		stall(rv, cause);
		rv->due = 0;
		free(cause);
	}
	/* Hooks and the express worker go before a backlog. */
	if (lane->sent && lane == &rv->main && is_behind(rv, clock_steady()))
		setpriority(PRIO_PROCESS, (id_t)lane->worker.pid,
			    BACKLOG_NICENESS);
	message_release(&request);
}

void reviewer_send(struct reviewer *rv)
{
	send_task(rv, &rv->main);
	send_task(rv, &rv->express);
}

bool reviewer_passed(const struct reviewer *rv, int64_t seq)
{
	struct store *s = rv->recorder->store;
	int64_t unfingerprinted =
		stored_text_next_version(s, stored_text_last_seq(s));
	int64_t oldest = review_backlog(s).oldest;
	bool passed = (!unfingerprinted || unfingerprinted > seq) &&
		      (!oldest || oldest > seq);
	struct versions pending = { 0 };

	if (passed)
		recheck_pending_latest(s, INT64_MAX, &pending);
	EACH (v, pending)
		passed &= v->seq > seq;
	versions_release(&pending);
	return passed;
}

int64_t reviewer_worth_waiting(const struct reviewer *rv, int64_t seq)
{
	struct store *s = rv->recorder->store;

	if (rv->fault || reviewer_passed(rv, seq) ||
	    (review_backlog(s).lines > SMALL_LINES &&
	     !reviewing_lacks_writer(s, seq, SMALL_LINES)))
		return 0;
	return rv->last_admitted + QUERY_PATIENCE;
}
