#include "agent/revoke/resolve.h"

#include "agent/change/quarantine.h"
#include "agent/lineage/containing.h"
#include "agent/record/client.h"
#include "agent/revoke/recheck.h"
#include "agent/revoke/wait_reason.h"
#include "agent/store/select.h"
#include "agent/store/set_aside.h"
#include "scanner/base/clock.h"

#define CLEAR ((struct resolution){ .ground = GROUND_NONE })
#define UNKNOWN \
	((struct resolution){ .state = RESOLVE_UNKNOWN, .ground = GROUND_NONE })

#define ENTRIES_MISSING                                                      \
	"entries are missing from the record, so it cannot be checked; run " \
	"'skilltrail verify'"

const char *resolve_state_name(enum resolve_state state)
{
	static const char *const names[] = { "clear",	"unresolved",
					     "waived",	"unknown",
					     "refused", "quarantined",
					     "removed" };

	return names[state];
}

/* A waiver covers what the skill held when it was given, and nothing later. */
static bool covers(const struct waiver *w, const struct revocation *r,
		   struct taint_match match)
{
	if (match.ground == GROUND_ROOT || r->mode == MODE_STRICT ||
	    match.newest > w->version)
		return false;
	EACH (id, w->revocations)
		if (*id == r->id)
			return true;
	return false;
}

/* Proof that comes later, as from a replay, is not what was accepted. */
static bool accepts(const struct waiver *w, const struct revocation *r,
		    struct taint_match match)
{
	if (match.newest > w->version ||
	    (w->expires && w->expires <= clock_now()))
		return false;
	EACH (id, w->accepted)
		if (*id == r->id)
			return true;
	return false;
}

bool resolution_is_accepted(const struct resolution *r)
{
	return r->state == RESOLVE_WAIVED && r->ground == GROUND_INFERRED;
}

struct resolution resolve_taint(const struct revocation *r,
				const struct taint *t, const struct waiver *w)
{
	struct taint_match match = taint_best_match(t);
	struct resolution out = { RESOLVE_REFUSED, r, match.ground, 0,
				  t->unchecked };

	if (match.ground == GROUND_NONE && !t->unchecked)
		return CLEAR;
	if (match.ground == GROUND_NONE)
		out.state = RESOLVE_UNKNOWN;
	else if (match.ground == GROUND_INFERRED && r->mode != MODE_STRICT)
		out.state = t->unchecked ? RESOLVE_UNKNOWN : RESOLVE_UNRESOLVED;
	else if (covers(w, r, match) &&
		 (out.expires = w->expires) > clock_now())
		out.state = RESOLVE_WAIVED;
	if (out.state == RESOLVE_UNRESOLVED && accepts(w, r, match)) {
		out.state = RESOLVE_WAIVED;
		out.expires = w->expires;
	}
	return out;
}

/* A link that has been accepted must not hide one that has not. */
static int severity(const struct resolution *r)
{
	return resolution_is_accepted(r) ? 1 : 2 * (int)r->state;
}

/* Returns the worst of the taints' resolutions. */
static struct resolution resolve_taints(struct store *s,
					const struct revocations *list,
					const struct taints *taints)
{
	struct resolution worst = CLEAR;
	struct waiver w = { 0 };

	if (taints->n)
		waiver_covering(s, taints->v[0].skill, &w);
	EACH (t, *taints) {
		const struct revocation *r =
			revocations_find(list, t->revocation);
		struct resolution one = revocation_in_force(r)
						? resolve_taint(r, t, &w)
						: CLEAR;

		if (severity(&one) > severity(&worst) ||
		    (severity(&one) == severity(&worst) &&
		     one.ground < worst.ground))
			worst = one;
	}
	waiver_release(&w);
	/* A failed read finds no taint, and must not count as clear. */
	return store_failed(s) && worst.state < RESOLVE_UNKNOWN ? UNKNOWN
								: worst;
}

static struct resolution resolve_removed(struct store *s,
					 const struct revocations *list,
					 const struct version *v)
{
	struct resolution out = { .state = RESOLVE_REMOVED,
				  .ground = GROUND_NONE };
	struct quarantine q;

	if (quarantine_find(s, v, &q)) {
		struct version last = { .skill = v->skill,
					.number = q.part->prior_version };
		struct resolution now = resolve_latest(s, list, &last);

		out.state = RESOLVE_QUARANTINED;
		out.revocation = revocations_find(list, q.op.revocation);
		/* After an undo, another revocation may keep the skill in. */
		if (!revocation_in_force(out.revocation) &&
		    now.state == RESOLVE_REFUSED)
			out.revocation = now.revocation;
	}
	quarantine_release(&q);
	return out;
}

struct resolution resolve_latest(struct store *s,
				 const struct revocations *list,
				 const struct version *v)
{
	struct taints taints = { 0 };
	bool pending = recheck_pending_has(s, v->skill);
	struct resolution out;

	if (v->change == CHANGE_REMOVED)
		return resolve_removed(s, list, v);
	/* A reader does a pending search itself; the engine cannot wait. */
	if (!taints_get(s, v, &taints) || (pending && !store_is_writer(s))) {
		pending = false;
		taints.n = 0;
		recheck_version(s, list, v, &taints);
	}
	out = resolve_taints(s, list, &taints);
	if (pending && out.state < RESOLVE_UNKNOWN)
		out = UNKNOWN;
	free(taints.v);
	return out;
}

int resolve_version(struct store *s, const struct revocations *list,
		    const struct version *v, struct resolution *out)
{
	struct taints taints = { 0 };
	int rc = recheck_version(s, list, v, &taints);

	*out = resolve_taints(s, list, &taints);
	free(taints.v);
	return store_failed(s) ? -1 : rc;
}

char *resolution_reason(const struct resolution *r)
{
	static const char *const grounds[] = {
		[GROUND_ROOT] = "it is",
		[GROUND_RECORDED] = "it holds lines from",
		[GROUND_CONFIRMED] = "a replay confirmed that it comes from",
		[GROUND_RETURNED] = "it holds a copy of text from",
		[GROUND_CONTAINS] = "it holds",
		[GROUND_INFERRED] = "it seems to hold lines from",
		[GROUND_NONE] = "it is in quarantine because of",
	};
	struct buf text = { 0 };

	if (r->state == RESOLVE_UNKNOWN && !r->revocation)
		return xstrdup(ENTRIES_MISSING);
	if (r->state == RESOLVE_UNKNOWN)
		return xformat(
			"it could not be checked against %s, which was "
			"revoked: evidence is damaged, forgotten, or under "
			"a lost fingerprint key; run 'skilltrail verify', "
			"then 'skilltrail revoke --again %lld'",
			revocation_label(r->revocation),
			(long long)r->revocation->id);
	if (!r->revocation)
		return xstrdup(r->state == RESOLVE_CLEAR
				       ? "no revocation applies to it"
				       : "it has been removed");
	buf_addf(&text, "%s %s, which was revoked (revocation %lld)",
		 grounds[r->ground], revocation_label(r->revocation),
		 (long long)r->revocation->id);
	if (r->revocation->undone)
		buf_addf(&text,
			 "; that has been undone, and 'skilltrail revoke "
			 "--undo %lld' brings it back",
			 (long long)r->revocation->id);
	if (r->state == RESOLVE_UNRESOLVED)
		buf_adds(&text, ", but that is not proven");
	if (resolution_is_accepted(r))
		buf_adds(&text, ", but that is not proven, and it was waived");
	if (r->unchecked)
		buf_adds(&text,
			 "; a part of the evidence can no longer be read");
	if (r->expires)
		buf_addf(&text, "; its waiver %s on %s",
			 r->state == RESOLVE_WAIVED ? "expires" : "expired",
			 clock_local(r->expires, "%Y-%m-%d %H:%M").s);
	return buf_detach(&text);
}

static struct resolved_skill resolved_skill_make(const struct version *v,
						 const struct resolution *r)
{
	return (struct resolved_skill){
		.name = xstrdup(v->name),
		.path = xstrdup(v->path),
		.version = v->number,
		.state = r->state,
		.reason = resolution_reason(r),
		.revocation = r->revocation ? r->revocation->id : 0,
		.expires = r->expires,
		.ground = r->ground,
	};
}

static void make_unknown(struct resolved_skill *r, const char *reason)
{
	r->state = RESOLVE_UNKNOWN;
	str_set(&r->reason, reason);
	r->revocation = r->expires = 0;
	r->ground = GROUND_NONE;
}

void resolved_skill_encode(json_object *o, const struct resolved_skill *r)
{
	json_set_str(o, "skill", r->name);
	json_set_str(o, "path", r->path);
	json_set(o, "version",
		 r->path ? json_object_new_int64(r->version) : NULL);
	json_set_bool(o, "allowed", r->state < RESOLVE_UNKNOWN);
	if (r->path)
		json_set_bool(o, "blind",
			      r->state == RESOLVE_UNKNOWN && !r->stale);
	json_set_str(o, "state", resolve_state_name(r->state));
	json_set_str(o, "reason", r->reason);
	json_set(o, "revocation",
		 r->revocation ? json_object_new_int64(r->revocation) : NULL);
	json_set_str(o, "ground",
		     r->ground == GROUND_NONE ? NULL : ground_name(r->ground));
	json_set_time(o, "expires", r->expires);
}

void resolved_skill_release(struct resolved_skill *r)
{
	free(r->name);
	free(r->path);
	free(r->reason);
	free(r->held);
	*r = (struct resolved_skill){ .state = RESOLVE_UNKNOWN };
}

/* Why the record may fail to show that a skill is refused, or NULL. */
static const char *record_problem(struct store *s,
				  const struct revocations *list,
				  const struct version *v)
{
	bool in_force = false;

	EACH (r, *list)
		in_force |= revocation_in_force(r);
	if (in_force && chain_has_holes(s))
		return ENTRIES_MISSING;
	if (in_force && set_aside_has_path(s, WORK_SKILL, v->path))
		return "its changes are not being recorded; see 'skilltrail "
		       "status'";
	return NULL;
}

enum resolve_state resolve_state_of(struct store *s,
				    const struct revocations *list,
				    const struct version *v)
{
	enum resolve_state state = resolve_latest(s, list, v).state;

	return state < RESOLVE_UNKNOWN && record_problem(s, list, v)
		       ? RESOLVE_UNKNOWN
		       : state;
}

int resolve_named(struct resolved_skill *out, struct store *s, const char *cwd,
		  const char *text)
{
	struct revocations list = { 0 };
	struct resolution r;
	struct version v, next = { 0 };
	const char *problem;
	bool numbered;
	int rc = select_version(s, cwd, text, &v, &numbered);

	*out = (struct resolved_skill){ .state = RESOLVE_UNKNOWN };
	if (rc == SELECT_UNKNOWN) {
		char *message = select_unknown_message(s, text);

		out->name = xstrdup(text);
		make_unknown(out, message);
		free(message);
		return 0;
	}
	if (rc < 0)
		return select_raise(s, cwd, text);
	revocations_get(s, &list);
	if (!numbered || v.change == CHANGE_REMOVED ||
	    !version_next(s, &v, &next))
		r = resolve_latest(s, &list, &v);
	else
		resolve_version(s, &list, &v, &r);
	*out = resolved_skill_make(&v, &r);
	if (r.state < RESOLVE_UNKNOWN &&
	    (problem = record_problem(s, &list, &v)))
		make_unknown(out, problem);
	revocations_release(&list);
	version_release(&v);
	version_release(&next);
	return store_failed(s) ? -1 : 0;
}

int resolve_current(struct resolved_skill *out, const struct settings *settings,
		    const char *cwd, const char *text)
{
	struct client client = { .settings = settings };
	struct watcher w = client_wait(settings);
	bool revoking;

	*out = (struct resolved_skill){ .state = RESOLVE_UNKNOWN };
	for (bool synced = false;; synced = true) {
		struct store *s = store_open_reader(settings->state_dir);
		int rc = s ? resolve_named(out, s, cwd, text) : -1;

		revoking = s && revocations_exist(s);
		store_close(s);
		if (rc < 0)
			return -1;
		if (synced || w.running ||
		    (!revoking && out->state < RESOLVE_UNKNOWN))
			break;
		resolved_skill_release(out);
		if (client_sync(&client) < 0)
			return -1;
	}
	out->stale = out->state < RESOLVE_UNKNOWN && revoking && w.running &&
		     !w.answered;
	if (out->stale)
		make_unknown(out,
			     "the watcher is behind, so it may have changed");
	return 0;
}

void resolve_in_service(struct resolved_skills *refused,
			struct resolved_skills *unresolved, struct store *s)
{
	struct revocations list = { 0 };
	struct versions tainted = { 0 };

	taints_live(s, &tainted);
	if (tainted.n)
		revocations_get(s, &list);
	EACH (v, tainted) {
		struct resolution r = resolve_latest(s, &list, v);

		if (r.state == RESOLVE_REFUSED) {
			PUSH(*refused, resolved_skill_make(v, &r));
			refused->v[refused->n - 1].held = wait_reason_get(s, v);
		} else if (r.state == RESOLVE_UNRESOLVED) {
			PUSH(*unresolved, resolved_skill_make(v, &r));
		}
	}
	versions_release(&tainted);
	revocations_release(&list);
}

void resolved_skills_release(struct resolved_skills *list)
{
	EACH (r, *list)
		resolved_skill_release(r);
	free(list->v);
}

void revocation_status_get(struct revocation_status *out, struct store *s)
{
	struct revocations all = { 0 };
	const struct revocation *open;
	struct operation op;

	*out = (struct revocation_status){ .store = s };
	revocations_get(s, &all);
	resolve_in_service(&out->refused, &out->unresolved, s);
	if (operation_unfinished(s, &op)) {
		out->unfinished.id = op.id;
		str_set(&out->unfinished.action, op.action);
		str_set(&out->unfinished.subject, op.subject);
	} else if ((open = revocations_unfinished(s, &all))) {
		out->unfinished.id = open->id;
		out->unfinished.action =
			xstrdup(open->undone ? "undo" : "revoke");
		str_set(&out->unfinished.subject, revocation_label(open));
	}
	EACH (r, all)
		if (revocation_in_force(r))
			PUSH(out->in_force, *r);
		else
			revocation_release(r);
	free(all.v);
	operation_release(&op);
}

void revocation_status_encode(json_object *o,
			      const struct revocation_status *status)
{
	json_object *list = json_set_array(o, "revocations"), *item;

	EACH (r, status->in_force) {
		item = json_add_object(list);
		json_set_int(item, "id", r->id);
		revocation_describe(item, "source", status->store, r);
		json_set_str(item, "mode", revoke_mode_name(r->mode));
		json_set_time(item, "time", r->time);
	}
	list = json_set_array(o, "refused");
	EACH (r, status->refused) {
		resolved_skill_encode(item = json_add_object(list), r);
		json_set_str(item, "held", r->held);
	}
	list = json_set_array(o, "unresolved");
	EACH (r, status->unresolved)
		resolved_skill_encode(json_add_object(list), r);
	json_set(o, "unfinished", NULL);
	if (status->unfinished.id) {
		item = json_set_object(o, "unfinished");
		json_set_int(item, "id", status->unfinished.id);
		json_set_str(item, "action", status->unfinished.action);
		json_set_str(item, "subject", status->unfinished.subject);
	}
}

void revocation_status_release(struct revocation_status *status)
{
	revocations_release(&status->in_force);
	resolved_skills_release(&status->refused);
	resolved_skills_release(&status->unresolved);
	free(status->unfinished.action);
	free(status->unfinished.subject);
}
