#include "agent/enforce/enforcer.h"

#include <sys/epoll.h>

#include "agent/change/run.h"
#include "agent/enforce/budget.h"
#include "agent/revoke/resolve.h"
#include "agent/revoke/wait_reason.h"
#include "agent/store/enforcement.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"

/* Milliseconds. */
#define LINGER SECOND /* the child stays for a round that is this near */
#define HANG_MARGIN (2 * SECOND) /* a round may outlast `patience` by this */
#define SETTLE_FOR (2 * SECOND)	 /* `sync` waits this long for writes to end */

/* The times in a row that an item may be out of date before that is a fault. */
#define QUICK_TRIES 3

/* The entries since the last step. */
struct entry_scan {
	struct enforcer *enforcer;
	bool all_stale;
};

int enforcer_open(struct enforcer *en, const struct settings *settings)
{
	*en = (struct enforcer){ .settings = settings,
				 .poller = epoll_create1(EPOLL_CLOEXEC),
				 .wait_reasons_lock = wait_reasons_publish(
					 settings->state_dir, NULL) };
	return en->poller < 0 ? error_errno("cannot wait for events") : 0;
}

void enforcer_close(struct enforcer *en)
{
	if (!en->settings)
		return;
	worker_stop(&en->worker, en->running);
	wait_reasons_publish(en->settings->state_dir, NULL);
	file_close(en->wait_reasons_lock);
	file_close(en->poller);
	json_object_put(en->published);
	EACH (it, en->items)
		free(it->item.reason);
	free(en->items.v);
}

void enforcer_reset(struct enforcer *en)
{
	en->seen = 0;
}

static void take_answer(struct enforcer *en, struct tainted_item *it,
			json_object *reply)
{
	struct round_item got = { .skill = it->item.skill };
	int64_t now = clock_steady();

	round_answer(reply, &got);
	it->asked = false;
	it->looked = en->began;
	it->stale |= got.result == ROUND_OUTDATED || got.result == ROUND_ACTED;
	it->item.result = got.result;
	if (got.result != ROUND_FAILED && got.result != ROUND_OUTDATED)
		it->failures = 0;
	else if (++it->failures <= QUICK_TRIES && got.result == ROUND_OUTDATED)
		got.retry_in = ROUND_LOCK_PAUSE;
	else
		got.retry_in = budget_backoff(it->failures -
					      (got.reason ? 0 : QUICK_TRIES));
	if (it->failures > QUICK_TRIES && !got.reason)
		got.reason = xstrdup("the watcher cannot take it out: the "
				     "record does not match the disk");
	it->due = now + got.retry_in;
	/* Only an unbroken wait for programs uses up the watcher's patience. */
	if (got.result != ROUND_BUSY && got.result != ROUND_SETTLING &&
	    got.result != ROUND_OUTDATED)
		it->waits_from = it->due;
	if (got.result != ROUND_LOCKED)
		str_set(&it->item.reason, got.reason);
	free(got.reason);
}

/* `reply` is NULL if the child has died. */
static void end_round(struct enforcer *en, json_object *reply)
{
	EACH (it, en->items)
		if (it->asked) {
			take_answer(en, it, reply);
			en->recover |= !reply && en->worker.pid;
		}
	if (!reply)
		worker_stop(&en->worker, true);
	en->running = false;
	en->behind = true;
}

void enforcer_collect(struct enforcer *en)
{
	struct message reply = { 0 };

	if (en->worker.pid && worker_receive(&en->worker, &reply))
		end_round(en, reply.head);
	message_release(&reply);
}

/*
 * The child looks at paths that other processes name, and may hang on a dead
 * mount. One that has the lock is left to finish its change.
 */
static void end_round_if_hung(struct enforcer *en)
{
	int64_t now = clock_steady();

	if (!en->running || now < en->deadline)
		return;
	if (change_busy(en->settings))
		en->deadline = now + HANG_MARGIN;
	else
		end_round(en, NULL);
}

static void make_stale(struct enforcer *en, int64_t skill, bool add)
{
	EACH (it, en->items)
		if (it->item.skill == skill) {
			it->stale = true;
			return;
		}
	if (add)
		PUSH(en->items, (struct tainted_item){ .item.skill = skill,
						       .stale = true });
}

static bool read_entry(void *context, const struct entry *e)
{
	struct entry_scan *n = context;

	n->all_stale |= span_is(e->type, ENTRY_REVOCATION);
	if (e->skill &&
	    span_in(e->type, ENTRY_VERSION " " ENTRY_TAINT " " ENTRY_WAIVER))
		make_stale(n->enforcer, e->skill,
			   !span_is(e->type, ENTRY_VERSION));
	return true;
}

static void read_entries(struct enforcer *en, struct store *s)
{
	struct entry_scan n = { en, !en->seen };
	struct versions tainted = { 0 };
	struct operation op = { 0 };
	int64_t head = chain_head(s).seq;

	if (head == en->seen || !revocations_exist(s))
		return;
	if (en->seen)
		chain_each(s, en->seen, read_entry, &n);
	else if (operation_unfinished(s, &op))
		en->recover |= str_eq(op.action, ACTION_ENFORCE);
	if (n.all_stale)
		taints_live(s, &tainted);
	EACH (v, tainted)
		make_stale(en, v->skill, true);
	en->seen = head;
	versions_release(&tainted);
	operation_release(&op);
}

static void resolve(struct tainted_item *it, struct store *s,
		    const struct revocations *list)
{
	struct resolution r = { .state = RESOLVE_REMOVED };
	int64_t revocation = 0;
	struct version v;

	if (version_latest(s, it->item.skill, &v) && v.change != CHANGE_REMOVED)
		r = resolve_latest(s, list, &v);
	if (r.state == RESOLVE_REFUSED)
		revocation = r.revocation->id;
	if (!it->item.revocation)
		it->since = it->waits_from = clock_steady();
	/* A new version may be easier, but it ends no wait for a program. */
	if (revocation != it->item.revocation ||
	    (v.number != it->item.version && it->failures))
		it->due = it->failures = 0;
	if (revocation != it->item.revocation) {
		it->looked = 0;
		str_set(&it->item.reason, NULL);
	}
	it->item.revocation = revocation;
	it->item.version = v.number;
	it->expires = r.state == RESOLVE_WAIVED ? r.expires : 0;
	/* The end of a pending search makes no entry if it finds the same. */
	it->stale =
		r.state == RESOLVE_UNKNOWN && recheck_pending_has(s, v.skill);
	version_release(&v);
}

static void resolve_stale(struct enforcer *en, struct store *s)
{
	struct revocations list = { 0 };
	int64_t now = clock_now();
	size_t kept = 0;

	EACH (it, en->items) {
		if (!it->asked &&
		    (it->stale || (it->expires && it->expires <= now))) {
			if (!list.n)
				revocations_get(s, &list);
			resolve(it, s, &list);
		}
		if (it->item.revocation || it->expires || it->stale)
			en->items.v[kept++] = *it;
		else
			str_set(&it->item.reason, NULL);
	}
	en->items.n = kept;
	revocations_release(&list);
}

static void publish(struct enforcer *en)
{
	json_object *reasons = NULL;
	int lock;

	EACH (it, en->items) {
		if (!it->item.reason)
			continue;
		if (!reasons)
			reasons = json_object_new_object();
		wait_reasons_add(reasons, it->item.skill, it->item.reason);
	}
	if (!json_object_equal(reasons, en->published)) {
		lock = wait_reasons_publish(en->settings->state_dir, reasons);
		file_close(en->wait_reasons_lock);
		en->wait_reasons_lock = lock;
	}
	json_object_put(en->published);
	en->published = reasons;
}

void enforcer_step(struct enforcer *en, struct store *s)
{
	if (!en->settings)
		return;
	enforcer_collect(en);
	end_round_if_hung(en);
	en->behind = false;
	read_entries(en, s);
	resolve_stale(en, s);
	publish(en);
}

static int64_t next_round(const struct enforcer *en)
{
	int64_t due = en->recover ? 0 : NEVER;

	EACH (it, en->items)
		if (it->item.revocation)
			due = MIN(due, it->due);
	return en->stopping ? NEVER : due;
}

/* A command that holds the lock is often a `revoke` that does the work. */
static void wait_for_lock(struct enforcer *en, int64_t now)
{
	en->behind = en->recover;
	en->recover = false;
	EACH (it, en->items)
		if (it->item.revocation && it->due <= now) {
			it->item.result = ROUND_LOCKED;
			it->looked = it->waits_from = now;
			it->due = now + ROUND_LOCK_PAUSE;
		}
}

/* One item that is out of date spoils an operation, so then each goes alone. */
static void begin_round(struct enforcer *en, int64_t now)
{
	struct message request = { .head = round_request(en->settings) };
	bool full = en->recover, empty = true;

	EACH (it, en->items) {
		bool alone = it->item.result == ROUND_OUTDATED &&
			     it->failures >= QUICK_TRIES;

		if (full || !it->item.revocation || it->due > now ||
		    (alone && !empty))
			continue;
		it->asked = true;
		it->item.waited = now - it->waits_from;
		round_request_add(request.head, &it->item);
		full = alone;
		empty = false;
	}
	en->recover = false;
	en->running = true;
	en->began = now;
	en->deadline = now + en->settings->patience + HANG_MARGIN;
	if (worker_send(&en->worker, ROUND_WORKER_NAME, en->poller, &request) <
	    0)
		end_round(en, NULL);
	message_release(&request);
}

void enforcer_send(struct enforcer *en, struct store *s)
{
	int64_t now = clock_steady(), due = next_round(en);

	en->behind |= en->seen && en->seen != chain_head(s).seq;
	if (!en->settings || en->running || en->behind)
		return;
	if (due > now + LINGER)
		worker_stop(&en->worker, false);
	else if (due <= now && change_busy(en->settings))
		wait_for_lock(en, now);
	else if (due <= now)
		begin_round(en, now);
}

int64_t enforcer_due(const struct enforcer *en)
{
	int64_t due = en->running ? en->deadline : next_round(en);

	EACH (it, en->items)
		if (it->expires && !it->asked)
			due = MIN(due,
				  clock_steady() +
					  MIN(it->expires - clock_now(), HOUR));
	return en->behind ? 0 : due;
}

bool enforcer_catch_up(struct enforcer *en, int64_t time)
{
	bool done = !en->recover && !(en->running && en->began < time);

	EACH (it, en->items) {
		bool passing =
			it->item.result == ROUND_SETTLING ||
			it->item.result == ROUND_ACTED ||
			(it->item.result == ROUND_OUTDATED && !it->item.reason);

		if (!it->item.revocation ||
		    (!it->looked && it->since > time + SETTLE_FOR))
			continue;
		if (it->looked < time)
			it->due = 0;
		done &= it->looked >= time + (passing ? SETTLE_FOR : 0);
	}
	return done;
}
