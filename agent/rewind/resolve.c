#include "agent/rewind/resolve.h"

#include "agent/lineage/answers.h"
#include "agent/rewind/inquest.h"
#include "agent/rewind/quarantine.h"
#include "scanner/base/clock.h"

#define CLEAR ((struct resolution){ .ground = GROUND_NONE })

const char *service_name(enum service service)
{
	static const char *const names[] = {
		"clear",   "unresolved",  "waived",
		"refused", "quarantined", "removed"
	};

	return names[service];
}

/* It is for what the skill held then, and not for what it takes in later. */
static bool covers(const struct waiver *w, const struct revocation *r,
		   struct sign sign)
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
	struct sign sign = taint_sign(t);
	struct resolution out = { SERVICE_REFUSED, r, sign.ground, 0 };

	if (sign.ground == GROUND_NONE)
		return CLEAR;
	if (sign.ground == GROUND_INFERRED && r->mode != MODE_STRICT)
		out.service = SERVICE_UNRESOLVED;
	else if (covers(w, r, sign) && (out.expires = w->expires) > clock_now())
		out.service = SERVICE_WAIVED;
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

static struct resolution resolve_removed(struct store *s,
					 const struct revocations *list,
					 const struct version *v)
{
	struct resolution out = { SERVICE_REMOVED, NULL, GROUND_NONE, 0 };
	struct quarantine q;

	if (quarantine_find(s, v, &q)) {
		out.service = SERVICE_QUARANTINED;
		out.revocation = revocations_find(list, q.op.revocation);
	}
	quarantine_release(&q);
	return out;
}

struct resolution resolve_latest(struct store *s,
				 const struct revocations *list,
				 const struct version *v)
{
	struct taints taints = { 0 };
	struct resolution out;

	if (v->change == CHANGE_REMOVED)
		return resolve_removed(s, list, v);
	taints_get(s, v, &taints);
	out = weigh(s, list, &taints);
	free(taints.v);
	return out;
}

int resolve_version(struct store *s, const struct revocations *list,
		    const struct version *v, struct resolution *out)
{
	struct taints taints = { 0 };
	int rc = inquest_version(s, list, v, &taints);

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

	if (!r->revocation)
		return xstrdup(r->service == SERVICE_CLEAR
				       ? "no revocation applies to it"
				       : "it has been removed");
	buf_addf(&text, "%s %s, which was revoked (revocation %lld%s)",
		 grounds[r->ground], revocation_label(r->revocation),
		 (long long)r->revocation->id,
		 r->revocation->undone ? ", since undone" : "");
	if (r->expires)
		buf_addf(&text, "; its waiver %s on %s",
			 r->service == SERVICE_WAIVED ? "expires" : "expired",
			 clock_local(r->expires, "%Y-%m-%d %H:%M").s);
	return buf_detach(&text);
}

void answer_resolution(json_object *o, const struct version *v,
		       const struct resolution *r)
{
	char *reason = resolution_reason(r);

	answer_subject(o, v);
	json_set_bool(o, "allowed", r->service < SERVICE_REFUSED);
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

void answer_refused(json_object *out, struct store *s)
{
	struct revocations list = { 0 };
	struct versions tainted = { 0 };

	taints_latest(s, &tainted);
	if (tainted.n)
		revocations_get(s, &list);
	EACH (v, tainted) {
		struct resolution r;

		if (v->change == CHANGE_REMOVED)
			continue;
		r = resolve_latest(s, &list, v);
		if (r.service == SERVICE_REFUSED)
			answer_resolution(json_add_object(out), v, &r);
	}
	versions_release(&tainted);
	revocations_release(&list);
}
