#include "agent/revoke/affected.h"

#include "agent/change/quarantine.h"
#include "agent/revoke/resolve.h"
#include "agent/revoke/verdict.h"

static const char *const skill_outcome_names[SKILL_OUTCOMES] = {
	"quarantined", "not_blocked", "unresolved", "unchecked",
	"waived",      "released",    "listed",	    "past",
};

void affected_release(struct affected *c)
{
	EACH (m, *c) {
		version_release(&m->latest);
		json_object_put(m->descent);
		free(m->error);
	}
	free(c->v);
	*c = (struct affected){ 0 };
}

static enum skill_outcome skill_outcome_in_service(struct store *s,
						   const struct revocation *r,
						   const struct taint *t)
{
	struct waiver w;
	enum resolve_state service;

	waiver_get(s, t->skill, &w);
	service = resolve_taint(r, t, &w).service;
	waiver_release(&w);
	if (service == RESOLVE_CLEAR)
		return SKILL_OUTCOME_PAST;
	if (r->undone)
		return SKILL_OUTCOME_RELEASED;
	if (service == RESOLVE_UNKNOWN &&
	    taint_best_match(t).ground == GROUND_NONE)
		return SKILL_OUTCOME_UNCHECKED;
	if (service == RESOLVE_UNRESOLVED || service == RESOLVE_UNKNOWN)
		return SKILL_OUTCOME_UNRESOLVED;
	if (r->mode == MODE_FORENSIC)
		return SKILL_OUTCOME_LISTED;
	return service == RESOLVE_WAIVED ? SKILL_OUTCOME_WAIVED
					 : SKILL_OUTCOME_NOT_BLOCKED;
}

static void examine_removed(struct affected_skill *m, struct revoke_check *q,
			    const struct revocation *r, bool search)
{
	struct store *s = q->lineage.store;
	struct version held = { 0 };
	struct quarantine quarantine;

	if (quarantine_find(s, &m->latest, &quarantine) &&
	    version_get(s, m->latest.skill, quarantine.part->was, &held)) {
		m->taint = verdict_of(q, &held, search);
		if (quarantine.op.revocation == r->id ||
		    taint_best_match(&m->taint).ground != GROUND_NONE) {
			str_set(&m->error,
				r->undone ? NULL : quarantine.part->fault);
			m->outcome = m->error ? SKILL_OUTCOME_NOT_BLOCKED
					      : SKILL_OUTCOME_QUARANTINED;
			/* Evidence that was merely lost frees nothing. */
			m->cleared = search && !m->taint.unchecked &&
				     taint_best_match(&m->taint).ground ==
					     GROUND_NONE &&
				     revoke_check_clears_any(q, &held);
		}
	}
	version_release(&held);
	quarantine_release(&quarantine);
}

static int by_ground(const void *pa, const void *pb)
{
	const struct affected_skill *a = pa, *b = pb;
	enum ground x = taint_best_match(&a->taint).ground;
	enum ground y = taint_best_match(&b->taint).ground;
	int names = strcmp(a->latest.name, b->latest.name);

	if (x != y)
		return COMPARE(x, y);
	return names ? names : COMPARE(a->latest.skill, b->latest.skill);
}

void affected_find(struct affected *c, struct revoke_check *q,
		   const struct revocation *r, bool search)
{
	struct store *s = q->lineage.store;
	struct versions all = { 0 };

	versions_latest(s, &all);
	EACH (v, all) {
		const struct descendant *d =
			revoke_check_descendant(q, v->skill);
		struct affected_skill m = { .latest = *v,
					    .taint = { .lineage =
							       NO_TAINT_MATCH,
						       .text = NO_TAINT_MATCH },
					    .outcome = SKILL_OUTCOME_PAST };

		if (v->change == CHANGE_REMOVED) {
			examine_removed(&m, q, r, search);
		} else {
			m.taint = verdict_of(q, v, search);
			m.outcome = skill_outcome_in_service(s, r, &m.taint);
		}
		if (!d && m.outcome == SKILL_OUTCOME_PAST)
			continue;
		if (d && d != &q->descendants.itself) {
			m.hops = d->holding.best->count;
			m.evidence = d->holding.best->evidence;
			descendant_describe(
				m.descent = json_object_new_object(), d);
		}
		PUSH(*c, m);
		*v = (struct version){ 0 };
	}
	SORT(*c, by_ground);
	versions_release(&all);
}

void affected_sight(struct revoke_check *q)
{
	struct versions all = { 0 };

	versions_latest(q->lineage.store, &all);
	EACH (latest, all) {
		struct version v;

		if (quarantine_version(q->lineage.store, latest, &v))
			revoke_check_sight(q, &v);
		version_release(&v);
	}
	versions_release(&all);
}

void affected_apply(struct affected *c, const struct operation *op)
{
	EACH (m, *c) {
		bool failed = false;

		/* A skill has a part for each of its copies in quarantine. */
		EACH (part, op->parts) {
			if (m->latest.skill != part->skill || failed)
				continue;
			str_set(&m->error, part_failure(part));
			failed = m->error;
			if (part->undoes)
				m->outcome = m->error
						     ? SKILL_OUTCOME_QUARANTINED
						     : SKILL_OUTCOME_RELEASED;
			else
				m->outcome =
					m->error ? SKILL_OUTCOME_NOT_BLOCKED
						 : SKILL_OUTCOME_QUARANTINED;
		}
	}
}

size_t affected_count(const struct affected *c, enum skill_outcome outcome)
{
	size_t n = 0;

	EACH (m, *c)
		n += m->outcome == outcome;
	return n;
}

static void encode_skill(json_object *o, const struct affected_skill *m)
{
	enum ground ground = taint_best_match(&m->taint).ground;

	version_describe_name(o, &m->latest);
	if (m->taint.version)
		json_set_int(o, "version", m->taint.version);
	json_set_int(o, "number", m->latest.skill);
	json_set_str(o, "state", skill_outcome_names[m->outcome]);
	json_set_str(o, "ground",
		     ground == GROUND_NONE ? NULL : ground_name(ground));
	json_set_str(o, "error", m->error);
	json_set(o, "descent", json_object_get(m->descent));
}

void affected_encode(json_object *o, const struct affected *c)
{
	json_object *skills;

	for (enum skill_outcome outcome = 0; outcome < SKILL_OUTCOME_PAST;
	     outcome++) {
		json_object *names =
			json_set_array(o, skill_outcome_names[outcome]);

		EACH (m, *c)
			if (m->outcome == outcome)
				json_add(names,
					 json_string(span_of(m->latest.name)));
	}
	skills = json_set_array(o, "skills");
	EACH (m, *c)
		encode_skill(json_add_object(skills), m);
}
