#include "agent/revoke/affected.h"

#include "agent/change/quarantine.h"
#include "agent/lineage/limits.h"
#include "agent/lineage/unstored.h"
#include "agent/revoke/cut.h"
#include "agent/revoke/resolve.h"

static const char *const outcome_names[SKILL_OUTCOMES] = {
	"quarantined", "cleaned",  "not_blocked", "unresolved", "unchecked",
	"waived",      "released", "listed",	  "spared",	"past",
};

void affected_release(struct affected *list)
{
	EACH (skill, *list) {
		version_release(&skill->latest);
		json_object_put(skill->path);
		json_object_put(skill->route);
		free(skill->error);
	}
	free(list->v);
	*list = (struct affected){ 0 };
}

static enum skill_outcome outcome_in_service(struct store *s,
					     const struct revocation *r,
					     const struct taint *t)
{
	struct waiver w;
	enum resolve_state state;

	waiver_covering(s, t->skill, &w);
	state = resolve_taint(r, t, &w).state;
	waiver_release(&w);
	if (state == RESOLVE_CLEAR)
		return SKILL_PAST;
	if (r->undone)
		return SKILL_RELEASED;
	if (state == RESOLVE_UNKNOWN &&
	    taint_best_match(t).ground == GROUND_NONE)
		return SKILL_UNCHECKED;
	if (state == RESOLVE_UNRESOLVED || state == RESOLVE_UNKNOWN)
		return SKILL_UNRESOLVED;
	if (r->mode == MODE_FORENSIC)
		return SKILL_LISTED;
	return state == RESOLVE_WAIVED ? SKILL_WAIVED : SKILL_NOT_BLOCKED;
}

static void examine_removed(struct affected_skill *skill,
			    struct revoke_check *c, const struct revocation *r,
			    bool search)
{
	struct store *s = c->lineage.store;
	struct version v = { 0 };
	struct quarantine q;
	bool tainted;

	if (!quarantine_find(s, &skill->latest, &q) ||
	    !version_get(s, skill->latest.skill, q.part->prior_version, &v))
		goto out;
	skill->taint = revoke_check_taint(c, &v, search);
	tainted = taint_best_match(&skill->taint).ground != GROUND_NONE;
	if (!tainted && q.op.revocation != r->id)
		goto out;
	str_set(&skill->error, r->undone ? NULL : q.part->fault);
	skill->outcome = skill->error ? SKILL_NOT_BLOCKED : SKILL_QUARANTINED;
	/* Evidence that was merely lost frees nothing. */
	skill->cleared = search && !skill->taint.unchecked && !tainted &&
			 revoke_check_clears_any(c, &v);
out:
	version_release(&v);
	quarantine_release(&q);
}

/* Did a file hold the source when its text was last on record? */
static bool is_hidden_holder(struct revoke_check *c, const struct descendant *d)
{
	const struct version *held = &d->view->version;
	struct version next = { 0 };
	bool hidden =
		!tree_has_content(tree_main(&d->latest->files.tree)) &&
		hop_is_proven(d->lines.best) &&
		version_next(c->lineage.store, held, &next) &&
		next.change != CHANGE_REMOVED &&
		!tree_has_content(tree_main(
			&lineage_view(&c->lineage, next.skill, next.number)
				 ->files.tree));

	version_release(&next);
	return hidden;
}

/*
 * Has a session that saw the source left its text in a file of which only a
 * hash is kept?
 */
static bool is_unstored_holder(struct revoke_check *c, const struct version *v)
{
	const struct version_view *view =
		lineage_view(&c->lineage, v->skill, v->number);
	struct lines lines = { 0 };
	struct buf text = { 0 };
	bool holds = false;

	if (!tree_has_content(tree_main(&view->files.tree)) &&
	    limits_hide_lines(&c->descendants, v->skill) &&
	    unstored_read(v, &text) && lines_init(&lines, buf_span(&text))) {
		uint8_t *copies = revoked_text_match(&c->text, &c->hasher,
						     lines.v, lines.n);

		holds = memchr(copies, COPY_SENTENCE, lines.n);
		free(copies);
	}
	lines_release(&lines);
	buf_release(&text);
	return holds;
}

/* For a file in service in which the source was not found. */
static void examine_file(struct affected_skill *skill, struct revoke_check *c,
			 const struct revocation *r, const struct cuts *cuts)
{
	const struct version *v = &skill->latest;
	const struct descendant *d = revoke_check_descendant(c, v->skill);

	if (revoke_check_spares(c, v)) {
		skill->outcome = SKILL_SPARED;
		return;
	}
	EACH (cut, *cuts)
		if (cut->part->skill == v->skill &&
		    cut->op->revocation == r->id)
			skill->outcome = SKILL_CLEANED;
	if (revocation_in_force(r) &&
	    ((d && d->lines.best && is_hidden_holder(c, d)) ||
	     is_unstored_holder(c, v)))
		skill->outcome = SKILL_NOT_BLOCKED;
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

/* Routes share their first hops. `described` borrows those of earlier ones. */
static json_object *describe_route(struct table *described,
				   const struct hop *path)
{
	json_object *route = json_object_new_array();
	const struct hop **hops = hop_list(path);

	for (size_t i = 0; i < path->count; i++) {
		json_object *hop = table_get(described, POINTER_KEY(hops[i]));

		if (hop)
			json_add(route, json_object_get(hop));
		else
			table_put(described, POINTER_KEY(hops[i]),
				  hop_describe(route, hops[i]));
	}
	free(hops);
	return route;
}

void affected_find(struct affected *out, struct revoke_check *c,
		   const struct revocation *r, bool search)
{
	struct store *s = c->lineage.store;
	struct operations operations = { 0 };
	struct versions all = { 0 };
	struct cuts cuts = { 0 };
	struct table hops = { 0 };

	if (search)
		containing_find_holders(&c->descendants, &c->searcher);
	if (r->id)
		operations_since(s, r->id, &operations);
	cuts_find(&operations, &cuts);
	versions_latest(s, &all);
	EACH (v, all) {
		const struct descendant *d =
			revoke_check_descendant(c, v->skill);
		struct affected_skill skill = { .latest = *v };

		if (v->change == CHANGE_REMOVED) {
			skill.taint.lineage = skill.taint.text = NO_TAINT_MATCH;
			skill.outcome = SKILL_PAST;
			examine_removed(&skill, c, r, search);
		} else {
			skill.taint = revoke_check_taint(c, v, search);
			skill.outcome = outcome_in_service(s, r, &skill.taint);
			if (v->kind != KIND_SKILL &&
			    skill.outcome == SKILL_PAST)
				examine_file(&skill, c, r, &cuts);
		}
		if (!d && skill.outcome == SKILL_PAST)
			continue;
		if (d && d != &c->descendants.itself) {
			skill.hops = d->lines.best->count;
			skill.evidence = d->lines.best->evidence;
			skill.path = json_object_new_object();
			descendant_describe_lines(skill.path, d);
			skill.route = describe_route(&hops, d->lines.best);
		}
		PUSH(*out, skill);
		*v = (struct version){ 0 };
	}
	SORT(*out, by_ground);
	free(cuts.v);
	table_release(&hops, NULL);
	operations_release(&operations);
	versions_release(&all);
}

void affected_link_similar(struct revoke_check *c)
{
	struct versions all = { 0 };

	versions_latest(c->lineage.store, &all);
	EACH (latest, all) {
		struct version v;

		if (quarantine_version(c->lineage.store, latest, &v))
			revoke_check_link_similar(c, &v);
		version_release(&v);
	}
	versions_release(&all);
}

void affected_apply(struct affected *list, const struct operation *op)
{
	EACH (skill, *list) {
		bool failed = false;

		/* A skill has a part for each of its copies in quarantine. */
		EACH (part, op->parts) {
			if (skill->latest.skill != part->skill || failed)
				continue;
			str_set(&skill->error, part_failure(part));
			failed = skill->error;
			if (part->undoes && !failed)
				skill->outcome = part->steps.n ? SKILL_RELEASED
							       : skill->outcome;
			else if (!part->undoes && failed)
				skill->outcome = SKILL_NOT_BLOCKED;
			else if (part_edits_file(part) ||
				 (part->undoes && part->kind != KIND_SKILL &&
				  skill->outcome == SKILL_PAST) ||
				 skill->outcome == SKILL_CLEANED)
				skill->outcome = SKILL_CLEANED;
			else
				skill->outcome = SKILL_QUARANTINED;
		}
	}
}

size_t affected_count(const struct affected *list, enum skill_outcome outcome)
{
	size_t n = 0;

	EACH (skill, *list)
		n += skill->outcome == outcome;
	return n;
}

const char *affected_blind_cause(const struct affected *list, bool damaged)
{
	if (damaged)
		return "a part of the record is damaged, and could not be "
		       "searched";
	if (affected_count(list, SKILL_UNCHECKED))
		return "files that have been forgotten could not be searched";
	return NULL;
}

static json_object *encode_descent(const struct affected_skill *skill,
				   size_t hops)
{
	json_object *o = json_object_new_object(), *route;

	JSON_FIELDS (field, skill->path)
		json_set(o, field.key, json_object_get(field.val));
	route = json_set_array(o, "route");
	for (size_t i = skill->hops - MIN(hops, skill->hops); i < skill->hops;
	     i++)
		json_add(route, json_object_get(json_at(skill->route, i)));
	return o;
}

void affected_encode(json_object *o, const struct affected *list, size_t hops)
{
	json_object *array;

	for (enum skill_outcome i = 0; i < SKILL_PAST; i++) {
		array = json_set_array(o, outcome_names[i]);
		EACH (skill, *list)
			if (skill->outcome == i)
				json_add_str(array, skill->latest.name);
	}
	array = json_set_array(o, "skills");
	EACH (skill, *list) {
		enum ground ground = taint_best_match(&skill->taint).ground;

		o = json_add_object(array);
		version_describe_name(o, &skill->latest);
		if (skill->taint.version)
			json_set_int(o, "version", skill->taint.version);
		json_set_int(o, "number", skill->latest.skill);
		json_set_str(o, "state", outcome_names[skill->outcome]);
		json_set_str(o, "ground",
			     ground == GROUND_NONE ? NULL
						   : ground_name(ground));
		json_set_str(o, "error", skill->error);
		json_set(o, "descent",
			 skill->path ? encode_descent(skill, hops) : NULL);
	}
}
