#include "agent/revoke/revoke.h"

#include <errno.h>
#include <sys/stat.h>

#include "agent/change/answers.h"
#include "agent/change/release.h"
#include "agent/daemon/change_jobs.h"
#include "agent/revoke/affected.h"
#include "agent/revoke/resolve.h"
#include "agent/revoke/verdict.h"
#include "scanner/base/actor.h"
#include "scanner/base/error.h"
#include "scanner/base/log.h"
#include "scanner/source/address.h"

/* Recorded descendants are blocked first, and then the rest is searched for. */
enum revoke_stage { STAGE_BLOCK, STAGE_SEARCH, STAGE_RELEASE, STAGES };

struct revoke_pass {
	struct change_run *rw;
	const struct revocation *r;
	struct span text; /* of the source, if the user has it */
	bool preview;
	bool knows_source;
	bool damaged; /* that must not stop it, or it could never be finished */
	struct plan plans[STAGES];
	struct affected closure;
	json_object *
		held; /* the copies that other revocations keep in quarantine */
};

static bool is_same_source(const struct source_spec *a,
			   const struct source_spec *b)
{
	bool shared = a->skill;

	/* Two folders may have a skill in common. */
	EACH (address, a->addresses)
		shared |= strings_has(&b->addresses, *address) &&
			  !span_starts(span_of(*address), ADDRESS_SKILL);
	return shared && a->skill == b->skill && a->version == b->version &&
	       str_eq(a->file, b->file) && a->below == b->below;
}

/* The source may have gained addresses, as a folder does with new skills. */
static void join_if_same(struct revocation *r, const struct revocation *old,
			 const struct source_spec *source_spec)
{
	struct source_spec known;

	if (source_spec_decode(&known, old->source) &&
	    is_same_source(source_spec, &known)) {
		EACH (address, source_spec->addresses)
			if (!strings_has(&known.addresses, *address))
				strings_add(&known.addresses, *address);
		r->id = old->id;
		r->mode = MAX(r->mode, old->mode);
		r->source = source_spec_encode(&known);
	}
	source_spec_release(&known);
}

void revoke_prepare(struct revocation *r, struct store *s,
		    const struct source_spec *source_spec, enum mode mode,
		    const char *why)
{
	struct revocations list = { 0 };

	*r = (struct revocation){ .mode = mode == MODES ? MODE_BALANCED : mode,
				  .by = actor_name() };
	str_set(&r->why, why);
	revocations_get(s, &list);
	EACH (old, list)
		if (!r->id && mode != MODE_FORENSIC &&
		    revocation_in_force(old) && !old->damaged)
			join_if_same(r, old, source_spec);
	if (!r->id)
		r->source = source_spec_encode(source_spec);
	revocations_release(&list);
}

static int prepare_pass(struct revocation *r, struct store *s, int64_t id,
			const char *why)
{
	struct revocations list = { 0 };
	const struct revocation *old;

	*r = (struct revocation){ .by = actor_name() };
	str_set(&r->why, why);
	revocations_get(s, &list);
	if ((old = revocations_find(&list, id))) {
		r->id = id;
		r->mode = old->mode;
		r->undone = old->undone;
		r->damaged = old->damaged;
		r->source = json_object_get(old->source);
	}
	revocations_release(&list);
	return r->id ? 0
		     : error_missing("there is no revocation %lld",
				     (long long)id);
}

int revoke_prepare_again(struct revocation *r, struct store *s, int64_t id,
			 enum mode mode, const char *why)
{
	if (prepare_pass(r, s, id, why) < 0)
		return -1;
	if (!revocation_in_force(r))
		return error_invalid(
			"revocation %lld is not in force; revoke its "
			"source anew",
			(long long)id);
	if (r->damaged)
		return error_invalid("the entry of revocation %lld is damaged; "
				     "revoke its source anew, and then undo it",
				     (long long)id);
	if (mode != MODES)
		r->mode = MAX(r->mode, mode);
	return 0;
}

int revoke_prepare_undo(struct revocation *r, struct store *s, int64_t id,
			const char *why)
{
	int rc = prepare_pass(r, s, id, why);

	r->undone = true;
	return rc;
}

static struct plan *start_plan(struct revoke_pass *k, enum revoke_stage stage)
{
	struct plan *p = &k->plans[stage];

	plan_init(p, k->rw->store, k->r->undone ? "undo" : "revoke",
		  revocation_label(k->r), k->r->why);
	str_set(&p->op.by, k->r->by);
	p->op.revocation = k->r->id;
	return p;
}

static bool was_tried(const struct revoke_pass *k, int64_t skill)
{
	EACH (part, k->plans[STAGE_BLOCK].op.parts)
		if (part->skill == skill)
			return true;
	return false;
}

static void plan_blocking(struct revoke_pass *k, enum revoke_stage stage)
{
	struct versions skills = { 0 }; /* borrowed */

	EACH (m, k->closure)
		if (m->skill_outcome == SKILL_OUTCOME_NOT_BLOCKED &&
		    m->latest.change != CHANGE_REMOVED &&
		    (stage == STAGE_SEARCH ||
		     m->taint.lineage.ground < GROUND_INFERRED) &&
		    !was_tried(k, m->latest.skill))
			PUSH(skills, m->latest);
	quarantine_plan(start_plan(k, stage), k->rw->settings, &skills);
	free(skills.v);
}

static int carry_out(struct revoke_pass *k, enum revoke_stage stage)
{
	return k->preview ? 0 : change_apply(k->rw, &k->plans[stage]);
}

static int tell_writer(struct revoke_pass *k, const struct job *job,
		       json_object *request)
{
	json_object *reply = change_ask(k->rw, job, request);
	int rc = reply ? 0 : -1;

	json_object_put(reply);
	return rc;
}

static int block(struct revoke_pass *k)
{
	struct revoke_check q;

	revoke_check_open(&q, k->rw->store, k->r);
	affected_find(&k->closure, &q, k->r, false);
	plan_blocking(k, STAGE_BLOCK);
	affected_release(&k->closure);
	revoke_check_close(&q);
	return carry_out(k, STAGE_BLOCK);
}

/* The watcher is spared the search: it screens only what came after "upto". */
static json_object *search_result(const struct revoke_pass *k,
				  const struct revoke_check *q)
{
	json_object *o = revoked_text_encode(&q->revoked_text);
	json_object *taints = json_set_array(o, "taints");

	json_set_int(o, "revocation", k->r->id);
	json_set_int(o, "upto", chain_head(k->rw->store).seq);
	EACH (m, k->closure)
		if (m->taint.version && revocation_in_force(k->r)) {
			json_object *t =
				json_add(taints, taint_encode(&m->taint));

			json_set_int(t, "skill", m->taint.skill);
			json_set_int(t, "version", m->taint.version);
		}
	return o;
}

static int search(struct revoke_pass *k)
{
	json_object *result;
	struct revoke_check q;

	revoke_check_open(&q, k->rw->store, k->r);
	revoked_text_gather(&q.revoked_text, &q.descendants,
			    k->r->mode == MODE_STRICT);
	revoked_text_give(&q.revoked_text, &q.hasher, k->text);
	revoked_text_finish(&q.revoked_text, &q.hasher);
	/* From this pass on, the source is known by what could be gathered. */
	q.revoked_text.missing = false;
	affected_find(&k->closure, &q, k->r, true);
	result = k->preview ? NULL : search_result(k, &q);
	k->damaged = q.lineage.damaged;
	k->knows_source = revoke_check_knows_source(&q);
	revoke_check_close(&q);
	if (result && tell_writer(k, &revoked_text_job, result) < 0)
		return -1;
	plan_blocking(k, STAGE_SEARCH);
	return carry_out(k, STAGE_SEARCH);
}

/* The member whose place in the closure rests on this copy, or NULL. */
static struct affected_skill *member_of(struct revoke_pass *k,
					const struct held_copy *copy)
{
	EACH (m, k->closure)
		if (m->skill_outcome == SKILL_OUTCOME_QUARANTINED &&
		    m->latest.skill == copy->part->skill &&
		    m->taint.version == copy->part->was)
			return m;
	return NULL;
}

/*
 * An undoing frees its own copies, and those that other undoings had to leave
 * for its sake. Any other pass frees those that replays have cleared.
 */
static bool is_due(struct revoke_pass *k, struct revoke_check *q,
		   const struct revocations *list, const struct held_copy *copy,
		   const struct version *v)
{
	const struct affected_skill *m = member_of(k, copy);
	char *dir;
	struct stat st;
	struct taint t;
	bool deleted;

	if (!k->r->undone)
		return m && m->cleared && !k->damaged;
	if (m)
		return true;
	dir = held_copy_folder(copy);
	deleted = lstat(dir, &st) < 0 && errno == ENOENT;
	free(dir);
	if (deleted ||
	    revocation_in_force(revocations_find(list, copy->op->revocation)))
		return false;
	if (copy->op->revocation == k->r->id)
		return true;
	t = verdict_of(q, v, true);
	return taint_best_match(&t).ground != GROUND_NONE;
}

static void keep_held(struct revoke_pass *k, const struct held_copy *copy,
		      const struct resolution *why)
{
	json_object *o = json_add_object(k->held);
	char *reason = resolution_reason(why), *dir = held_copy_folder(copy);
	struct affected_skill *m = member_of(k, copy);

	json_set_str(o, "skill", copy->part->name);
	json_set_str(o, "path", copy->part->path);
	json_set_str(o, "at", dir);
	json_set_str(o, "reason", reason);
	if (m)
		str_set(&m->error, reason);
	free(reason);
	free(dir);
}

static bool any_cleared(const struct affected *c)
{
	EACH (m, *c)
		if (m->cleared)
			return true;
	return false;
}

/*
 * What went last comes back first: it may be the folder around another. A copy
 * stays where it is for as long as any revocation refuses it.
 */
static int release(struct revoke_pass *k)
{
	struct plan *p = start_plan(k, STAGE_RELEASE);
	struct revocations list = { 0 };
	struct held_copies copies;
	struct releases releases;
	struct revoke_check q;

	if (!k->r->undone && !any_cleared(&k->closure))
		return 0;
	revocations_get(p->store, &list);
	EACH (r, list)
		r->undone |= k->r->undone && r->id == k->r->id;
	k->damaged |= revoke_check_open(&q, p->store, k->r) < 0;
	held_copies_get(p->store, &copies);
	releases_init(&releases, p);
	EACH (copy, copies) {
		struct resolution other;
		struct version v;

		version_get(p->store, copy->part->skill, copy->part->was, &v);
		if (is_due(k, &q, &list, copy, &v)) {
			k->damaged |= resolve_version(p->store, &list, &v,
						      &other) < 0;
			if (other.service == RESOLVE_REFUSED)
				keep_held(k, copy, &other);
			else
				releases_add(&releases, copy);
		}
		version_release(&v);
	}
	releases_release(&releases);
	held_copies_release(&copies);
	revoke_check_close(&q);
	revocations_release(&list);
	return carry_out(k, STAGE_RELEASE);
}

static void take_stock(struct revoke_pass *k)
{
	struct revoke_check q;

	revoke_check_open(&q, k->rw->store, k->r);
	affected_find(&k->closure, &q, k->r, true);
	k->damaged = q.lineage.damaged;
	k->knows_source = revoke_check_knows_source(&q);
	revoke_check_close(&q);
}

static void tell_story(const struct revoke_pass *k, json_object *o)
{
	json_object *operations;

	json_set_str(o, "mode", mode_name(k->r->mode));
	json_set_bool(o, "undone", k->r->undone);
	json_set_bool(o, "damaged", k->damaged);
	json_set_bool(o, "fingerprinted", k->knows_source);
	answer_closure(o, &k->closure);
	operations = json_set_array(o, "operations");
	for (enum revoke_stage i = 0; i < STAGES; i++)
		if (k->plans[i].op.id)
			json_add(operations,
				 json_object_new_int64(k->plans[i].op.id));
}

static void answer(const struct revoke_pass *k, json_object *o)
{
	json_object *source, *changes;

	json_set(o, "id", k->r->id ? json_object_new_int64(k->r->id) : NULL);
	json_set_bool(o, "preview", k->preview);
	source = json_set_object(o, "source");
	json_set_str(source, "kind", json_str(k->r->source, "kind"));
	json_set_str(source, "label", revocation_label(k->r));
	tell_story(k, o);
	json_set(o, "held", json_object_get(k->held));
	changes = json_set_array(o, "changes");
	for (enum revoke_stage i = 0; i < STAGES; i++)
		answer_changes(changes, &k->plans[i].op, k->preview);
}

static int take_pass(struct revoke_pass *k, json_object *o)
{
	int rc = 0;

	k->held = json_object_new_array();
	if (k->r->undone)
		take_stock(k);
	else
		rc = block(k) < 0 ? -1 : search(k);
	if (rc == 0)
		rc = release(k);
	for (enum revoke_stage i = 0; i < STAGES; i++)
		affected_apply(&k->closure, &k->plans[i].op);
	if (rc == 0 && !k->preview) {
		json_object *body = json_object_new_object();

		json_set_int(body, "revocation", k->r->id);
		tell_story(k, body);
		rc = tell_writer(k, &affected_job, body);
	}
	if (rc == 0)
		answer(k, o);
	for (enum revoke_stage i = 0; i < STAGES; i++)
		plan_release(&k->plans[i]);
	affected_release(&k->closure);
	json_object_put(k->held);
	return rc;
}

int revoke_preview(struct change_run *rw, const struct revocation *r,
		   struct span text, json_object *o)
{
	struct revoke_pass k = {
		.rw = rw, .r = r, .text = text, .preview = true
	};

	return take_pass(&k, o);
}

int revoke_run(struct change_run *rw, struct revocation *r, struct span text,
	       json_object *o)
{
	struct revoke_pass k = { .rw = rw, .r = r, .text = text };
	json_object *reply =
		change_ask(rw, &revocation_job, revocation_encode(r));

	r->id = json_int(reply, "id");
	json_object_put(reply);
	return r->id ? take_pass(&k, o) : -1;
}

int revoke_recover(struct change_run *rw)
{
	json_object *unseen = json_object_new_object();
	struct revocations list = { 0 };
	const struct revocation *r;
	int rc = 0;

	revocations_get(rw->store, &list);
	if ((r = revocations_unfinished(rw->store, &list))) {
		log_note(
			"finishing %srevocation %lld (%s), which was cut short",
			r->undone ? "the undoing of " : "", (long long)r->id,
			revocation_label(r));
		rc = take_pass(&(struct revoke_pass){ .rw = rw, .r = r },
			       unseen);
	}
	revocations_release(&list);
	json_object_put(unseen);
	return rc;
}
