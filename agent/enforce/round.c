#include "agent/enforce/round.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "agent/enforce/budget.h"
#include "agent/enforce/busy.h"
#include "agent/restore/recover.h"
#include "agent/revoke/resolve.h"
#include "agent/revoke/revoke.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/os/worker.h"

/* Milliseconds until the next look at an item that has to wait. */
#define BUSY_PAUSE 300

struct refused_item {
	struct round_item item;
	struct version latest;
	bool answered;
};

struct round_state {
	struct settings settings; /* only those that a change needs */
	VEC(struct refused_item) items;
	struct change_run run;
};

json_object *round_request(const struct settings *settings)
{
	json_object *o = json_object_new_object(), *roots;

	json_set_bytes(o, "state", settings->state_dir);
	json_set_bytes(o, "rules", settings->rules_dir);
	json_set_int(o, "depth", settings->depth);
	json_set_int(o, "patience", settings->patience);
	roots = json_set_array(o, "roots");
	EACH (root, settings->roots)
		json_add(roots, json_escaped(span_of(*root)));
	json_set_array(o, "items");
	return o;
}

void round_request_add(json_object *request, const struct round_item *item)
{
	json_object *o = json_add_object(json_get(request, "items"));

	json_set_int(o, "skill", item->skill);
	json_set_int(o, "version", item->version);
	json_set_int(o, "revocation", item->revocation);
	json_set_int(o, "waited", item->waited);
}

static void read_request(struct round_state *r, json_object *o)
{
	r->settings.state_dir = json_bytes(o, "state");
	r->settings.rules_dir = json_bytes(o, "rules");
	r->settings.depth = json_int(o, "depth");
	r->settings.patience = json_int(o, "patience");
	JSON_EACH (root, json_get(o, "roots"))
		PUSH(r->settings.roots, json_bytes(root.v, ""));
	JSON_EACH (it, json_get(o, "items")) {
		struct round_item item = {
			.skill = json_int(it.v, "skill"),
			.version = json_int(it.v, "version"),
			.revocation = json_int(it.v, "revocation"),
			.waited = json_int(it.v, "waited"),
		};

		PUSH(r->items, (struct refused_item){ .item = item });
	}
}

static void write_answer(json_object *reply, const struct round_item *item)
{
	char *key = xformat("%lld", (long long)item->skill);
	json_object *o = json_set_object(reply, key);

	json_set_int(o, "result", item->result);
	json_set_int(o, "retry", item->retry_in);
	json_set_str(o, "reason", item->reason);
	free(key);
}

void round_answer(json_object *reply, struct round_item *item)
{
	char *key = xformat("%lld", (long long)item->skill);
	json_object *o = json_get(reply, key);

	item->result = (enum round_result)json_int(o, "result");
	item->retry_in = json_int(o, "retry");
	str_set(&item->reason, o ? json_str(o, "reason")
				 : "the watcher's process for taking it out "
				   "did not start, or gave no answer");
	free(key);
}

/* Takes over `reason`. */
static void answer(struct refused_item *c, enum round_result result,
		   int64_t retry_in, char *reason)
{
	c->answered = true;
	c->item.result = result;
	c->item.retry_in = retry_in;
	free(c->item.reason);
	c->item.reason = reason;
}

static void answer_failure(struct refused_item *c, const char *cause)
{
	answer(c, ROUND_FAILED, 0,
	       xformat("the watcher cannot take it out: %s", cause));
}

static bool any_left(const struct round_state *r)
{
	EACH (c, r->items)
		if (!c->answered)
			return true;
	return false;
}

/* Reads the latest version anew. False if it is not the one that was asked. */
static bool is_current(struct store *s, struct refused_item *c)
{
	version_release(&c->latest);
	if (version_latest(s, c->item.skill, &c->latest) &&
	    c->latest.number == c->item.version)
		return true;
	answer(c, ROUND_OUTDATED, 0, NULL);
	return false;
}

static void check_budget(struct refused_item *c,
			 const struct operations *recent)
{
	int64_t now = clock_now();
	struct budget_pause pause =
		budget_check(recent, c->item.revocation, &c->latest, now);
	struct clock_text until = clock_local(pause.until, "%H:%M:%S");

	if (pause.until <= now)
		return;
	answer(c, ROUND_PAUSED, pause.until - now,
	       pause.error ? xformat("the watcher failed to take it out, and "
				     "tries again at %s: %s",
				     until.s, pause.error)
			   : xformat("something keeps putting it back; after "
				     "%lld times, the watcher waits until %s",
				     (long long)pause.count, until.s));
}

static void check_busy(struct round_state *r, struct store *s)
{
	struct busy busy;

	busy_init(&busy, &r->settings, s);
	EACH (c, r->items) {
		struct busy_wait w = { 0 };

		if (!c->answered)
			w = busy_check(&busy, &c->latest, c->item.waited);
		if (w.quiet_in)
			answer(c, ROUND_SETTLING, w.quiet_in, w.reason);
		else if (w.reason)
			answer(c, w.unlimited ? ROUND_PAUSED : ROUND_BUSY,
			       BUSY_PAUSE, w.reason);
	}
	busy_release(&busy);
}

/* Answers for the items that have to wait. It takes no lock. */
static int check_waiting(struct round_state *r)
{
	struct store *s = store_open_reader(r->settings.state_dir);
	struct operations recent = { 0 };
	int rc;

	if (!s)
		return -1;
	budget_load(s, clock_now(), &recent);
	EACH (c, r->items)
		if (is_current(s, c))
			check_budget(c, &recent);
	if (any_left(r))
		check_busy(r, s);
	rc = store_failed(s) ? -1 : 0;
	operations_release(&recent);
	store_close(s);
	return rc;
}

/*
 * A stored taint may be carried over from an earlier version, while its search
 * is pending or its evidence is lost. That refuses a load, but moves no file.
 */
static bool is_proven(struct revoke_check *check, const struct revocation *rev,
		      struct refused_item *c)
{
	struct store *s = check->lineage.store;
	const struct version *v = &c->latest;
	struct taint t = taint_get(s, rev->id, v);
	struct waiver w;
	bool refused, proven;

	waiver_get(s, v->skill, &w);
	proven = refused = resolve_taint(rev, &t, &w).state == RESOLVE_REFUSED;
	if (refused && (t.unchecked || recheck_pending_has(s, v->skill))) {
		t.lineage = revoke_check_lineage(check, v);
		t.text = revoke_check_text(check, v);
		proven = resolve_taint(rev, &t, &w).state == RESOLVE_REFUSED;
	}
	waiver_release(&w);
	if (!refused || (!proven && !t.unchecked))
		answer(c, ROUND_OUTDATED, 0, NULL);
	else if (!proven || rev->damaged)
		answer_failure(c, "the evidence can no longer be read; run "
				  "'skilltrail verify'");
	return !c->answered;
}

static struct refused_item *item_of(struct round_state *r,
				    const struct part *part)
{
	EACH (c, r->items)
		if (c->item.skill == part->skill)
			return c;
	return NULL;
}

static void plan_items(struct round_state *r, struct plan *p,
		       const struct revocation *rev)
{
	struct versions refused = { 0 }; /* borrowed */
	struct revoke_check check;

	/* is_proven() allows for damage. */
	revoke_check_open(&check, p->store, rev);
	EACH (c, r->items)
		if (!c->answered && c->item.revocation == rev->id &&
		    is_current(p->store, c) && is_proven(&check, rev, c))
			PUSH(refused, c->latest);
	revoke_plan_block(p, &r->settings, &check, &refused);
	revoke_check_close(&check);
	free(refused.v);
}

/* An attempt that would change nothing is not worth an entry. */
static void drop_idle_parts(struct round_state *r, struct plan *p)
{
	size_t kept = 0;

	EACH (part, p->op.parts) {
		struct refused_item *c = item_of(r, part);

		if (c && !c->answered && !part->steps.n && part->fault)
			answer_failure(c, part->fault);
		if (part->steps.n && (!c || !c->answered))
			p->op.parts.v[kept++] = *part;
		else
			part_release(part);
	}
	p->op.parts.n = kept;
}

static int enforce(struct round_state *r, const struct revocation *rev)
{
	struct plan p;
	int rc;

	plan_init(&p, r->run.store, ACTION_ENFORCE, revocation_label(rev),
		  NULL);
	str_set(&p.op.by, BY_WATCHER);
	p.op.revocation = rev->id;
	plan_items(r, &p, rev);
	/* A program may have begun while the plan was made. */
	if (p.op.parts.n)
		check_busy(r, r->run.store);
	drop_idle_parts(r, &p);
	rc = change_apply(&r->run, &p);
	EACH (part, p.op.parts) {
		struct refused_item *c = item_of(r, part);

		if (c && rc == 0)
			answer(c, p.op.id ? ROUND_ACTED : ROUND_OUTDATED, 0,
			       NULL);
	}
	plan_release(&p);
	return rc;
}

static int enforce_all(struct round_state *r)
{
	struct revocations list = { 0 };
	int rc = 0;

	revocations_get(r->run.store, &list);
	EACH (c, r->items) {
		const struct revocation *rev =
			revocations_find(&list, c->item.revocation);

		if (!c->answered && !revocation_in_force(rev))
			answer(c, ROUND_OUTDATED, 0, NULL);
		if (!c->answered && rc == 0)
			rc = enforce(r, rev);
		if (!c->answered && rc == 0)
			answer_failure(c, "nothing in it can be moved or cut");
	}
	revocations_release(&list);
	return rc;
}

/*
 * Watchers with different state folders take turns, by a lock on the home
 * directory. Returns false if another has it.
 */
static bool lock_home(const struct round_state *r, int *fd)
{
	bool patient = true;

	*fd = path_home() ? open(path_home(), O_RDONLY | O_CLOEXEC) : -1;
	EACH (c, r->items)
		patient &= c->answered || c->item.waited < r->settings.patience;
	return *fd < 0 || flock(*fd, LOCK_EX | LOCK_NB) == 0 ||
	       errno != EWOULDBLOCK || !patient;
}

static int act(struct round_state *r)
{
	int home, rc;

	if (!lock_home(r, &home)) {
		EACH (c, r->items)
			if (!c->answered)
				answer(c, ROUND_SETTLING, ROUND_LOCK_PAUSE,
				       xstrdup("the watcher waits for a lock "
					       "on the home directory"));
		file_close(home);
		return 0;
	}
	rc = change_begin_unattended(&r->run, &r->settings);
	if (rc == 0)
		rc = revoke_recover(&r->run);
	if (rc == 0)
		rc = enforce_all(r);
	EACH (c, r->items)
		if (!c->answered && rc == CHANGE_BUSY)
			answer(c, ROUND_LOCKED, ROUND_LOCK_PAUSE, NULL);
	if (change_close(&r->run) < 0)
		rc = -1;
	file_close(home);
	return rc == CHANGE_BUSY ? 0 : rc;
}

static void run_round(void *context, const struct message *request,
		      struct message *reply)
{
	struct round_state r = { 0 };
	char *cause;
	int rc;

	(void)context;
	read_request(&r, request->head);
	rc = check_waiting(&r);
	if (rc == 0 && (any_left(&r) || !r.items.n))
		rc = act(&r);
	if (rc < 0 && !r.items.n)
		error_log();
	cause = error_take_message();
	EACH (c, r.items) {
		if (!c->answered)
			answer_failure(c, cause);
		write_answer(reply->head, &c->item);
		version_release(&c->latest);
		free(c->item.reason);
	}
	free(cause);
	free(r.items.v);
	settings_release(&r.settings);
}

int round_main(void)
{
	worker_serve(ROUND_WORKER_NAME, run_round, NULL);
	return 0;
}
