#include "agent/rewind/closure.h"

#include "agent/lineage/answers.h"
#include "agent/rewind/quarantine.h"
#include "agent/rewind/resolve.h"
#include "agent/taint/verdict.h"

static const char *const fate_names[FATES] = {
	"quarantined", "not_blocked", "unresolved", "unchecked",
	"waived",      "released",    "listed",	    "past",
};

void closure_release(struct closure *c)
{
	EACH (m, *c) {
		version_release(&m->latest);
		json_object_put(m->descent);
		free(m->error);
	}
	free(c->v);
	*c = (struct closure){ 0 };
}

static enum fate fate_in_service(struct store *s, const struct revocation *r,
				 const struct taint *t)
{
	struct waiver w;
	enum service service;

	waiver_get(s, t->skill, &w);
	service = resolve_taint(r, t, &w).service;
	waiver_release(&w);
	if (service == SERVICE_CLEAR)
		return FATE_PAST;
	if (r->undone)
		return FATE_RELEASED;
	if (service == SERVICE_UNKNOWN && taint_sign(t).ground == GROUND_NONE)
		return FATE_UNCHECKED;
	if (service == SERVICE_UNRESOLVED || service == SERVICE_UNKNOWN)
		return FATE_UNRESOLVED;
	if (r->mode == MODE_FORENSIC)
		return FATE_LISTED;
	return service == SERVICE_WAIVED ? FATE_WAIVED : FATE_NOT_BLOCKED;
}

static void examine_removed(struct member *m, struct inquest *q,
			    const struct revocation *r, bool search)
{
	struct store *s = q->lineage.store;
	struct version held = { 0 };
	struct quarantine jail;

	if (quarantine_find(s, &m->latest, &jail) &&
	    version_get(s, m->latest.skill, jail.part->was, &held)) {
		m->taint = verdict_of(q, &held, search);
		if (jail.op.revocation == r->id ||
		    taint_sign(&m->taint).ground != GROUND_NONE) {
			str_set(&m->error, r->undone ? NULL : jail.part->fault);
			m->fate =
				m->error ? FATE_NOT_BLOCKED : FATE_QUARANTINED;
			/* Evidence that was merely lost frees nothing. */
			m->cleared =
				search && !m->taint.unchecked &&
				taint_sign(&m->taint).ground == GROUND_NONE &&
				inquest_clears_any(q, &held);
		}
	}
	version_release(&held);
	quarantine_release(&jail);
}

static int by_ground(const void *pa, const void *pb)
{
	const struct member *a = pa, *b = pb;
	enum ground x = taint_sign(&a->taint).ground;
	enum ground y = taint_sign(&b->taint).ground;
	int names = strcmp(a->latest.name, b->latest.name);

	if (x != y)
		return COMPARE(x, y);
	return names ? names : COMPARE(a->latest.skill, b->latest.skill);
}

void closure_find(struct closure *c, struct inquest *q,
		  const struct revocation *r, bool search)
{
	struct store *s = q->lineage.store;
	struct versions all = { 0 };

	versions_latest(s, &all);
	EACH (v, all) {
		const struct descendant *d = inquest_descendant(q, v->skill);
		struct member m = { .latest = *v,
				    .taint = { .lineage = NO_SIGN,
					       .text = NO_SIGN },
				    .fate = FATE_PAST };

		if (v->change == CHANGE_REMOVED) {
			examine_removed(&m, q, r, search);
		} else {
			m.taint = verdict_of(q, v, search);
			m.fate = fate_in_service(s, r, &m.taint);
		}
		if (!d && m.fate == FATE_PAST)
			continue;
		if (d && d != &q->descent.itself)
			answer_descendant(m.descent = json_object_new_object(),
					  d);
		PUSH(*c, m);
		*v = (struct version){ 0 };
	}
	SORT(*c, by_ground);
	versions_release(&all);
}

void closure_sight(struct inquest *q)
{
	struct versions all = { 0 };

	versions_latest(q->lineage.store, &all);
	EACH (latest, all) {
		struct version v;

		if (quarantine_version(q->lineage.store, latest, &v))
			inquest_sight(q, &v);
		version_release(&v);
	}
	versions_release(&all);
}

void closure_apply(struct closure *c, const struct operation *op)
{
	EACH (m, *c) {
		bool failed = false;

		/* A skill has a part for each of its copies in quarantine. */
		EACH (part, op->parts) {
			if (m->latest.skill != part->skill || failed)
				continue;
			str_set(&m->error,
				part->error ? part->error : part->fault);
			failed = m->error;
			if (part->undoes)
				m->fate = m->error ? FATE_QUARANTINED
						   : FATE_RELEASED;
			else
				m->fate = m->error ? FATE_NOT_BLOCKED
						   : FATE_QUARANTINED;
		}
	}
}

static void answer_member(json_object *o, const struct member *m)
{
	enum ground ground = taint_sign(&m->taint).ground;

	answer_subject(o, &m->latest);
	if (m->taint.version)
		json_set_int(o, "version", m->taint.version);
	json_set_int(o, "number", m->latest.skill);
	json_set_str(o, "state", fate_names[m->fate]);
	json_set_str(o, "ground",
		     ground == GROUND_NONE ? NULL : ground_name(ground));
	json_set_str(o, "error", m->error);
	json_set(o, "descent", json_object_get(m->descent));
}

void answer_closure(json_object *o, const struct closure *c)
{
	json_object *skills;

	for (enum fate fate = 0; fate < FATE_PAST; fate++) {
		json_object *names = json_set_array(o, fate_names[fate]);

		EACH (m, *c)
			if (m->fate == fate)
				json_add(names,
					 json_string(span_of(m->latest.name)));
	}
	skills = json_set_array(o, "skills");
	EACH (m, *c)
		answer_member(json_add_object(skills), m);
}
