#include "agent/revoke/waive.h"

#include "agent/change/quarantine.h"
#include "agent/revoke/check.h"
#include "agent/revoke/recheck.h"
#include "agent/revoke/resolve.h"
#include "agent/revoke/revoke.h"
#include "scanner/base/error.h"

/*
 * Adds each revocation that refuses the version, or leaves it unresolved. Fails
 * if one allows no waiver.
 */
static int find_refusals(struct store *s, const struct version *v,
			 struct waiver *w)
{
	static const struct waiver none;
	struct revocations list = { 0 };
	struct taints taints = { 0 };
	int rc;

	revocations_get(s, &list);
	rc = recheck_version(s, &list, v, &taints);
	EACH (t, taints) {
		const struct revocation *r =
			revocations_find(&list, t->revocation);
		struct resolution alone = resolve_taint(r, t, &none);

		if (alone.state == RESOLVE_UNRESOLVED)
			PUSH(w->accepted, r->id);
		if (rc < 0 || alone.state != RESOLVE_REFUSED)
			continue;
		if (alone.ground == GROUND_ROOT)
			rc = error_invalid(
				"'%s' is itself what was revoked, which "
				"no waiver lifts; see 'skilltrail revoke "
				"--undo %lld'",
				v->name, (long long)r->id);
		else if (r->mode == MODE_STRICT)
			rc = error_invalid(
				"revocation %lld is strict, and allows "
				"no waiver",
				(long long)r->id);
		PUSH(w->revocations, r->id);
	}
	free(taints.v);
	revocations_release(&list);
	return rc;
}

int waive_plan(struct plan *p, const struct version *latest, int64_t expires)
{
	struct waiver *w = &p->waiver;
	struct quarantine q;
	struct version v;
	int rc;

	*w = (struct waiver){ .skill = latest->skill, .expires = expires };
	str_set(&w->by, p->op.by);
	str_set(&w->why, p->op.why);
	w->version = quarantine_find(p->store, latest, &q)
			     ? q.part->prior_version
			     : latest->number;
	version_get(p->store, w->skill, w->version, &v);
	rc = v.change == CHANGE_REMOVED
		     ? error_invalid("'%s' has been removed", latest->name)
		     : find_refusals(p->store, &v, w);
	if (rc == 0 && (q.part || w->revocations.n) &&
	    (!expires || !span_trim(span_of(w->why)).n)) {
		rc = error_invalid("a waiver needs a --reason, and --expires "
				   "with a time such as 7d or 2026-03-01");
	} else if (rc == 0 && q.part) {
		p->op.revocation = q.op.revocation;
		plan_undo(p, &q.op, q.part);
	} else if (rc == 0 && (w->revocations.n || w->accepted.n)) {
		p->op.revocation = w->revocations.n ? w->revocations.v[0]
						    : w->accepted.v[0];
		plan_add_part(p, latest);
	} else if (rc == 0) {
		rc = error_invalid("no revocation refuses '%s', so there is "
				   "nothing to waive",
				   latest->name);
	}
	version_release(&v);
	quarantine_release(&q);
	return rc;
}

int waive_plan_undo(struct plan *p, const struct settings *settings,
		    const struct version *latest)
{
	struct versions one = { (struct version *)latest, 1, 1 };
	struct revocations list = { 0 };
	struct resolution now;

	if (!waiver_get(p->store, latest->skill, &p->waiver) ||
	    (!p->waiver.expires && !p->waiver.accepted.n))
		return error_invalid("'%s' has no waiver", latest->name);
	p->waiver.expires = 0;
	EACH (id, p->waiver.accepted)
		PUSH(p->waiver.revocations, *id);
	p->waiver.accepted.n = 0;
	str_set(&p->waiver.by, p->op.by);
	str_set(&p->waiver.why, p->op.why);
	revocations_get(p->store, &list);
	now = resolve_latest(p->store, &list, latest);
	if ((now.state == RESOLVE_WAIVED && !resolution_is_accepted(&now)) ||
	    now.state == RESOLVE_REFUSED) {
		struct revoke_check c;

		p->op.revocation = now.revocation->id;
		revoke_check_open(&c, p->store, now.revocation);
		revoke_plan_block(p, settings, &c, &one);
		revoke_check_close(&c);
	} else {
		plan_add_part(p, latest);
	}
	revocations_release(&list);
	return 0;
}
