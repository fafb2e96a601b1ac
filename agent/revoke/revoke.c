#include "agent/revoke/revoke.h"

#include <errno.h>
#include <sys/stat.h>

#include "agent/change/release.h"
#include "agent/revoke/resolve.h"
#include "agent/revoke/verdict.h"
#include "scanner/base/actor.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/source/address.h"
#include "scanner/text/url.h"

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

void revoke_read_file(struct buf *text, const struct revocation *r,
		      const struct source_spec *source, const char *name)
{
	char *named, *path;

	if (source->kind != SOURCE_SPEC_FILE || r->id || text->n)
		return;
	named = url_file_path(name);
	path = path_from_cwd(named ? named : name);
	if (!path || file_read(path, text, REVOKED_FILE_MAX) < 0)
		buf_resize(text, 0);
	free(named);
	free(path);
}

static struct plan *start_plan(struct revoke_pass *pass,
			       enum revoke_stage stage)
{
	struct plan *p = &pass->plans[stage];

	plan_init(p, pass->rw->store, pass->r->undone ? "undo" : "revoke",
		  revocation_label(pass->r), pass->r->why);
	str_set(&p->op.by, pass->r->by);
	p->op.revocation = pass->r->id;
	return p;
}

static bool was_tried(const struct revoke_pass *pass, int64_t skill)
{
	EACH (part, pass->plans[STAGE_BLOCK].op.parts)
		if (part->skill == skill)
			return true;
	return false;
}

static void plan_blocking(struct revoke_pass *pass, enum revoke_stage stage)
{
	struct versions skills = { 0 }; /* borrowed */

	EACH (m, pass->affected)
		if (m->outcome == SKILL_OUTCOME_NOT_BLOCKED &&
		    m->latest.change != CHANGE_REMOVED &&
		    (stage == STAGE_SEARCH ||
		     m->taint.lineage.ground < GROUND_INFERRED) &&
		    !was_tried(pass, m->latest.skill))
			PUSH(skills, m->latest);
	quarantine_plan(start_plan(pass, stage), pass->rw->settings, &skills);
	free(skills.v);
}

static int carry_out(struct revoke_pass *pass, enum revoke_stage stage)
{
	return pass->preview ? 0 : change_apply(pass->rw, &pass->plans[stage]);
}

static int tell_writer(struct revoke_pass *pass, enum request_kind job,
		       json_object *request)
{
	json_object *reply = change_ask(pass->rw, job, request);
	int rc = reply ? 0 : -1;

	json_object_put(reply);
	return rc;
}

static int block(struct revoke_pass *pass)
{
	struct revoke_check q;

	revoke_check_open(&q, pass->rw->store, pass->r);
	affected_find(&pass->affected, &q, pass->r, false);
	plan_blocking(pass, STAGE_BLOCK);
	affected_release(&pass->affected);
	revoke_check_close(&q);
	return carry_out(pass, STAGE_BLOCK);
}

/* The watcher is spared the search: it checks only what came after "upto". */
static json_object *search_result(const struct revoke_pass *pass,
				  const struct revoke_check *q)
{
	json_object *o = revoked_text_encode(&q->revoked_text);
	json_object *taints = json_set_array(o, "taints");

	json_set_int(o, "revocation", pass->r->id);
	json_set_int(o, "upto", chain_head(pass->rw->store).seq);
	EACH (m, pass->affected)
		if (m->taint.version && revocation_in_force(pass->r)) {
			json_object *t =
				json_add(taints, taint_encode(&m->taint));

			json_set_int(t, "skill", m->taint.skill);
			json_set_int(t, "version", m->taint.version);
		}
	return o;
}

static int search(struct revoke_pass *pass)
{
	json_object *result;
	struct revoke_check q;

	revoke_check_open(&q, pass->rw->store, pass->r);
	revoked_text_gather(&q.revoked_text, &q.descendants,
			    pass->r->mode == MODE_STRICT);
	revoked_text_give(&q.revoked_text, &q.hasher, pass->text);
	revoked_text_finish(&q.revoked_text, &q.hasher);
	/* From this pass on, the source is known by what could be gathered. */
	q.revoked_text.missing = false;
	affected_find(&pass->affected, &q, pass->r, true);
	result = pass->preview ? NULL : search_result(pass, &q);
	pass->damaged = q.lineage.damaged;
	pass->knows_source = revoke_check_knows_source(&q);
	revoke_check_close(&q);
	if (result && tell_writer(pass, REQUEST_REVOKED_TEXT, result) < 0)
		return -1;
	plan_blocking(pass, STAGE_SEARCH);
	return carry_out(pass, STAGE_SEARCH);
}

/* The affected skill whose quarantined version this copy is, or NULL. */
static struct affected_skill *skill_of_copy(struct revoke_pass *pass,
					    const struct held_copy *copy)
{
	EACH (m, pass->affected)
		if (m->outcome == SKILL_OUTCOME_QUARANTINED &&
		    m->latest.skill == copy->part->skill &&
		    m->taint.version == copy->part->was)
			return m;
	return NULL;
}

/*
 * An undoing frees its own copies, and those that other undoings had to leave
 * for its sake. Any other pass frees those that replays have cleared.
 */
static bool is_due(struct revoke_pass *pass, struct revoke_check *q,
		   const struct revocations *list, const struct held_copy *copy,
		   const struct version *v)
{
	const struct affected_skill *m = skill_of_copy(pass, copy);
	char *dir;
	struct stat st;
	struct taint t;
	bool deleted;

	if (!pass->r->undone)
		return m && m->cleared && !pass->damaged;
	if (m)
		return true;
	dir = held_copy_folder(copy);
	deleted = lstat(dir, &st) < 0 && errno == ENOENT;
	free(dir);
	if (deleted ||
	    revocation_in_force(revocations_find(list, copy->op->revocation)))
		return false;
	if (copy->op->revocation == pass->r->id)
		return true;
	t = verdict_of(q, v, true);
	return taint_best_match(&t).ground != GROUND_NONE;
}

static void keep_held(struct revoke_pass *pass, const struct held_copy *copy,
		      const struct resolution *why)
{
	struct kept_copy kept = { xstrdup(copy->part->name),
				  xstrdup(copy->part->path),
				  held_copy_folder(copy),
				  resolution_reason(why) };
	struct affected_skill *m = skill_of_copy(pass, copy);

	if (m)
		str_set(&m->error, kept.reason);
	PUSH(pass->kept, kept);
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
static int release(struct revoke_pass *pass)
{
	struct plan *p = start_plan(pass, STAGE_RELEASE);
	struct revocations list = { 0 };
	struct held_copies copies;
	struct releases releases;
	struct revoke_check q;

	if (!pass->r->undone && !any_cleared(&pass->affected))
		return 0;
	revocations_get(p->store, &list);
	EACH (r, list)
		r->undone |= pass->r->undone && r->id == pass->r->id;
	pass->damaged |= revoke_check_open(&q, p->store, pass->r) < 0;
	held_copies_get(p->store, &copies);
	releases_init(&releases, p);
	EACH (copy, copies) {
		struct resolution other;
		struct version v;

		version_get(p->store, copy->part->skill, copy->part->was, &v);
		if (is_due(pass, &q, &list, copy, &v)) {
			pass->damaged |= resolve_version(p->store, &list, &v,
							 &other) < 0;
			if (other.service == RESOLVE_REFUSED)
				keep_held(pass, copy, &other);
			else
				releases_add(&releases, copy);
		}
		version_release(&v);
	}
	releases_release(&releases);
	held_copies_release(&copies);
	revoke_check_close(&q);
	revocations_release(&list);
	return carry_out(pass, STAGE_RELEASE);
}

static void take_stock(struct revoke_pass *pass)
{
	struct revoke_check q;

	revoke_check_open(&q, pass->rw->store, pass->r);
	affected_find(&pass->affected, &q, pass->r, true);
	pass->damaged = q.lineage.damaged;
	pass->knows_source = revoke_check_knows_source(&q);
	revoke_check_close(&q);
}

void revoke_pass_encode(json_object *o, const struct revoke_pass *pass)
{
	json_object *operations;

	json_set_str(o, "mode", mode_name(pass->r->mode));
	json_set_bool(o, "undone", pass->r->undone);
	json_set_bool(o, "damaged", pass->damaged);
	json_set_bool(o, "fingerprinted", pass->knows_source);
	affected_encode(o, &pass->affected);
	operations = json_set_array(o, "operations");
	for (enum revoke_stage i = 0; i < STAGES; i++)
		if (pass->plans[i].op.id)
			json_add(operations,
				 json_object_new_int64(pass->plans[i].op.id));
}

static int take_pass(struct revoke_pass *pass)
{
	int rc = 0;

	if (pass->r->undone)
		take_stock(pass);
	else
		rc = block(pass) < 0 ? -1 : search(pass);
	if (rc == 0)
		rc = release(pass);
	for (enum revoke_stage i = 0; i < STAGES; i++)
		affected_apply(&pass->affected, &pass->plans[i].op);
	if (rc == 0 && !pass->preview) {
		json_object *body = json_object_new_object();

		json_set_int(body, "revocation", pass->r->id);
		revoke_pass_encode(body, pass);
		rc = tell_writer(pass, REQUEST_CLOSURE, body);
	}
	return rc;
}

int revoke_run(struct revoke_pass *pass, struct change_run *rw,
	       struct revocation *r, struct span text, bool preview)
{
	json_object *reply;

	*pass = (struct revoke_pass){
		.rw = rw, .r = r, .text = text, .preview = preview
	};
	if (preview)
		return take_pass(pass);
	reply = change_ask(rw, REQUEST_REVOCATION, revocation_encode(r));
	r->id = json_int(reply, "id");
	json_object_put(reply);
	return r->id ? take_pass(pass) : -1;
}

void revoke_pass_release(struct revoke_pass *pass)
{
	for (enum revoke_stage i = 0; i < STAGES; i++)
		plan_release(&pass->plans[i]);
	affected_release(&pass->affected);
	EACH (copy, pass->kept) {
		free(copy->skill);
		free(copy->path);
		free(copy->at);
		free(copy->reason);
	}
	free(pass->kept.v);
}

bool revoke_falls_short(const struct revoke_pass *pass)
{
	for (enum revoke_stage i = 0; i < STAGES; i++)
		EACH (part, pass->plans[i].op.parts)
			if (part_failure(part))
				return true;
	return affected_count(&pass->affected, SKILL_OUTCOME_NOT_BLOCKED);
}

int revoke_recover(struct change_run *rw)
{
	struct revoke_pass pass = { .rw = rw };
	struct revocations list = { 0 };
	const struct revocation *r;
	int rc = 0;

	revocations_get(rw->store, &list);
	if ((r = revocations_unfinished(rw->store, &list))) {
		log_note(
			"finishing %srevocation %lld (%s), which was cut short",
			r->undone ? "the undoing of " : "", (long long)r->id,
			revocation_label(r));
		pass.r = r;
		rc = take_pass(&pass);
	}
	revoke_pass_release(&pass);
	revocations_release(&list);
	return rc;
}
