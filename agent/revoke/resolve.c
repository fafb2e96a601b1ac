#include "agent/revoke/resolve.h"

#include "agent/change/quarantine.h"
#include "agent/lineage/answers.h"
#include "agent/revoke/verdict.h"
#include "agent/store/intact.h"
#include "agent/store/select.h"
#include "agent/store/set_aside.h"
#include "scanner/base/clock.h"

#define CLEAR ((struct resolution){ .ground = GROUND_NONE })

const char *service_name(enum resolve_state service)
{
	static const char *const names[] = { "clear",	"unresolved",
					     "waived",	"unknown",
					     "refused", "quarantined",
					     "removed" };

	return names[service];
}

/* It is for what the skill held then, and not for what it takes in later. */
static bool covers(const struct waiver *w, const struct revocation *r,
		   struct taint_match sign)
{
	if (sign.ground == GROUND_ROOT || r->mode == MODE_STRICT ||
	    sign.newest > w->version)
		return false;
	EACH (id, w->revocations)
		if (*id == r->id)
			return true;
	return false;
}

struct resolution resolve_taint(const struct revocation *r,
				const struct taint *t, const struct waiver *w)
{
	struct taint_match sign = taint_best_match(t);
	struct resolution out = { RESOLVE_REFUSED, r, sign.ground, 0,
				  t->unchecked };

	if (sign.ground == GROUND_NONE && !t->unchecked)
		return CLEAR;
	if (sign.ground == GROUND_NONE)
		out.service = RESOLVE_UNKNOWN;
	else if (sign.ground == GROUND_INFERRED && r->mode != MODE_STRICT)
		out.service =
			t->unchecked ? RESOLVE_UNKNOWN : RESOLVE_UNRESOLVED;
	else if (covers(w, r, sign) && (out.expires = w->expires) > clock_now())
		out.service = RESOLVE_WAIVED;
	return out;
}

static struct resolution weigh(struct store *s, const struct revocations *list,
			       const struct taints *taints)
{
	struct resolution worst = CLEAR;
	struct waiver w = { 0 };

	if (taints->n)
		waiver_get(s, taints->v[0].skill, &w);
	EACH (t, *taints) {
		const struct revocation *r =
			revocations_find(list, t->revocation);
		struct resolution one = revocation_in_force(r)
						? resolve_taint(r, t, &w)
						: CLEAR;

		if (one.service > worst.service ||
		    (one.service == worst.service && one.ground < worst.ground))
			worst = one;
	}
	waiver_release(&w);
	return worst;
}

/* The revocation that put it there may have left it to another. */
static const struct revocation *quarantined_by(struct store *s,
					       const struct revocations *list,
					       const struct quarantine *q)
{
	const struct revocation *first =
		revocations_find(list, q->op.revocation);
	struct version held = { .skill = q->part->skill,
				.number = q->part->was };
	struct resolution now = resolve_latest(s, list, &held);

	return !revocation_in_force(first) && now.service == RESOLVE_REFUSED
		       ? now.revocation
		       : first;
}

static struct resolution resolve_removed(struct store *s,
					 const struct revocations *list,
					 const struct version *v)
{
	struct resolution out = { .service = RESOLVE_REMOVED,
				  .ground = GROUND_NONE };
	struct quarantine q;

	if (quarantine_find(s, v, &q)) {
		out.service = RESOLVE_QUARANTINED;
		out.revocation = quarantined_by(s, list, &q);
	}
	quarantine_release(&q);
	return out;
}

struct resolution resolve_latest(struct store *s,
				 const struct revocations *list,
				 const struct version *v)
{
	struct taints taints = { 0 };
	bool recheck_pending = recheck_pending_has(s, v->skill);
	struct resolution out;

	if (v->change == CHANGE_REMOVED)
		return resolve_removed(s, list, v);
	/* A reader searches the text itself. The writer has no time to. */
	if (!taints_get(s, v, &taints) ||
	    (recheck_pending && !store_is_writer(s))) {
		recheck_pending = false;
		taints.n = 0;
		verdicts_of(s, list, v, &taints);
	}
	out = weigh(s, list, &taints);
	if (recheck_pending && out.service < RESOLVE_UNKNOWN)
		out = (struct resolution){ .service = RESOLVE_UNKNOWN,
					   .ground = GROUND_NONE };
	free(taints.v);
	return out;
}

int resolve_version(struct store *s, const struct revocations *list,
		    const struct version *v, struct resolution *out)
{
	struct taints taints = { 0 };
	int rc = verdicts_of(s, list, v, &taints);

	*out = weigh(s, list, &taints);
	free(taints.v);
	return rc;
}

char *resolution_reason(const struct resolution *r)
{
	static const char *const grounds[] = {
		[GROUND_ROOT] = "it is",
		[GROUND_RECORDED] = "it holds lines from",
		[GROUND_CONFIRMED] = "a replay confirmed that it comes from",
		[GROUND_RETURNED] = "it holds a copy of text from",
		[GROUND_INFERRED] = "it seems to hold lines from",
		[GROUND_NONE] = "it is in quarantine because of",
	};
	struct buf text = { 0 };

	if (r->service == RESOLVE_UNKNOWN && !r->revocation)
		return xstrdup("entries are missing from the record, so it "
			       "cannot be checked; run 'skilltrail verify'");
	if (r->service == RESOLVE_UNKNOWN)
		return xformat(
			"it could not be checked against %s, which was "
			"revoked: evidence is damaged, forgotten, or under "
			"a lost fingerprint key; run 'skilltrail verify', "
			"then 'skilltrail revoke --again %lld'",
			revocation_label(r->revocation),
			(long long)r->revocation->id);
	if (!r->revocation)
		return xstrdup(r->service == RESOLVE_CLEAR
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
	if (r->service == RESOLVE_UNRESOLVED)
		buf_adds(&text, ", but that is not proven");
	if (r->unchecked)
		buf_adds(&text,
			 "; a part of the evidence can no longer be read");
	if (r->expires)
		buf_addf(&text, "; its waiver %s on %s",
			 r->service == RESOLVE_WAIVED ? "expires" : "expired",
			 clock_local(r->expires, "%Y-%m-%d %H:%M").s);
	return buf_detach(&text);
}

void answer_resolution(json_object *o, const struct version *v,
		       const struct resolution *r)
{
	char *reason = resolution_reason(r);

	answer_subject(o, v);
	json_set_bool(o, "allowed", r->service < RESOLVE_UNKNOWN);
	json_set_bool(o, "blind", r->service == RESOLVE_UNKNOWN);
	json_set_str(o, "state", service_name(r->service));
	json_set_str(o, "reason", reason);
	json_set(o, "revocation",
		 r->revocation ? json_object_new_int64(r->revocation->id)
			       : NULL);
	json_set_str(o, "ground",
		     r->ground == GROUND_NONE ? NULL : ground_name(r->ground));
	json_set_time(o, "expires", r->expires);
	free(reason);
}

void answer_unknown(json_object *o, const char *reason)
{
	json_set_bool(o, "allowed", false);
	json_set_str(o, "state", "unknown");
	json_set_str(o, "reason", reason);
	json_set(o, "revocation", NULL);
	json_set(o, "ground", NULL);
	json_set(o, "expires", NULL);
}

void resolve_refused(struct store *s, struct revocations *list,
		     struct versions *out)
{
	struct versions tainted = { 0 };

	taints_latest(s, &tainted);
	if (tainted.n)
		revocations_get(s, list);
	EACH (v, tainted)
		if (v->change != CHANGE_REMOVED &&
		    resolve_latest(s, list, v).service == RESOLVE_REFUSED) {
			PUSH(*out, *v);
			*v = (struct version){ 0 };
		}
	versions_release(&tainted);
}

void answer_refused(json_object *out, struct store *s)
{
	struct revocations list = { 0 };
	struct versions refused = { 0 };

	resolve_refused(s, &list, &refused);
	EACH (v, refused) {
		struct resolution r = resolve_latest(s, &list, v);

		answer_resolution(json_add_object(out), v, &r);
	}
	versions_release(&refused);
	revocations_release(&list);
}

static bool is_latest(struct store *s, const struct version *v)
{
	struct version next;
	bool has_next = version_get(s, v->skill, v->number + 1, &next);

	version_release(&next);
	return !has_next;
}

static bool any_in_force(const struct revocations *list)
{
	EACH (r, *list)
		if (revocation_in_force(r))
			return true;
	return false;
}

int answer_resolve(json_object *o, struct store *s, const char *cwd,
		   const char *text, struct buf *why)
{
	struct revocations list = { 0 };
	struct resolution r;
	struct version v;
	bool numbered;
	int rc = select_version(s, cwd, text, &v, &numbered, why);

	if (rc == SELECT_UNKNOWN) {
		json_set_str(o, "skill", text);
		json_set(o, "path", NULL);
		json_set(o, "version", NULL);
		answer_unknown(o, buf_str(why));
		buf_resize(why, 0);
		return 0;
	}
	if (rc < 0)
		return rc;
	revocations_get(s, &list);
	if (!numbered || v.change == CHANGE_REMOVED || is_latest(s, &v))
		r = resolve_latest(s, &list, &v);
	else
		resolve_version(s, &list, &v, &r);
	/* The entry that is gone may have been the one that refused it. */
	if (r.service < RESOLVE_UNKNOWN && any_in_force(&list) &&
	    chain_has_holes(s))
		r = (struct resolution){ .service = RESOLVE_UNKNOWN,
					 .ground = GROUND_NONE };
	answer_resolution(o, &v, &r);
	if (r.service < RESOLVE_UNKNOWN && any_in_force(&list) &&
	    set_aside_has_path(s, WORK_SKILL, v.path)) {
		answer_unknown(o, "its changes are not being recorded; see "
				  "'skilltrail status'");
		json_set_bool(o, "blind", true);
	}
	revocations_release(&list);
	version_release(&v);
	return store_failed(s) ? -1 : rc;
}
