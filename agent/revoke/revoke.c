#include "agent/revoke/revoke.h"

#include "agent/change/quarantine.h"
#include "agent/revoke/cut.h"
#include "agent/revoke/put_back.h"
#include "agent/revoke/revoked_files.h"
#include "scanner/base/actor.h"
#include "scanner/base/error.h"
#include "scanner/base/log.h"
#include "scanner/source/address.h"

/* With whole routes, the entry would grow with the square of their length. */
#define RECORDED_HOPS 8

static bool is_same_source(const struct source_spec *a,
			   const struct source_spec *b)
{
	bool shared = a->skill;

	if (a->kind == SOURCE_SPEC_CONTAINING)
		return containing_is_same(&a->containing, &b->containing);
	/* A skill's address proves nothing: two folders may both hold it. */
	EACH (address, a->addresses)
		shared |= strings_has(&b->addresses, *address) &&
			  !span_starts(span_of(*address), ADDRESS_SKILL);
	EACH (pack, a->packs)
		shared |= strings_has(&b->packs, *pack) &&
			  !span_starts(span_of(*pack), ADDRESS_SKILL);
	return shared && a->skill == b->skill && a->version == b->version &&
	       str_eq(a->file, b->file) && a->below == b->below &&
	       (a->kind == SOURCE_SPEC_PACK) == (b->kind == SOURCE_SPEC_PACK);
}

/*
 * Makes `r` a further pass of `old`, if that revoked the same source. The
 * source may have gained addresses, as a folder does with new skills.
 */
static void join_if_same(struct revocation *r, struct store *s,
			 const struct revocation *old,
			 const struct source_spec *source)
{
	struct source_spec known;
	bool decoded = source_spec_decode(&known, old->source);

	if (source->kind == SOURCE_SPEC_CONTAINING &&
	    known.kind == source->kind)
		source_spec_load(&known, s);
	if (decoded && is_same_source(source, &known)) {
		EACH (address, source->addresses)
			strings_add_once(&known.addresses, *address);
		EACH (pack, source->packs)
			strings_add_once(&known.packs, *pack);
		known.copies |= source->copies;
		r->id = old->id;
		r->mode = MAX(r->mode, old->mode);
		r->source = source_spec_encode(&known);
	}
	source_spec_release(&known);
}

void revoke_prepare(struct revocation *r, struct store *s,
		    const struct source_spec *source, enum revoke_mode mode,
		    const char *reason)
{
	struct revocations list = { 0 };

	*r = (struct revocation){ .mode = mode == REVOKE_MODES ? MODE_BALANCED
							       : mode,
				  .by = actor_name() };
	str_set(&r->why, reason);
	revocations_get(s, &list);
	EACH (old, list)
		if (!r->id && mode != MODE_FORENSIC &&
		    revocation_in_force(old) && !old->damaged)
			join_if_same(r, s, old, source);
	if (!r->id) {
		r->source = source_spec_encode(source);
		str_set(&r->content, source->containing.content);
	}
	revocations_release(&list);
}

static int prepare_pass(struct revocation *r, struct store *s, int64_t id,
			const char *reason)
{
	struct revocations list = { 0 };
	const struct revocation *old;

	*r = (struct revocation){ .by = actor_name() };
	str_set(&r->why, reason);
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
			 enum revoke_mode mode, const char *reason)
{
	if (prepare_pass(r, s, id, reason) < 0)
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
	if (mode != REVOKE_MODES)
		r->mode = MAX(r->mode, mode);
	return 0;
}

int revoke_prepare_undo(struct revocation *r, struct store *s, int64_t id,
			const char *reason)
{
	int rc = prepare_pass(r, s, id, reason);

	r->undone = true;
	return rc;
}

static struct plan *start_plan(struct revoke_pass *pass,
			       enum revoke_stage stage)
{
	struct plan *p = &pass->plans[stage];

	plan_init(p, pass->run->store, pass->r->undone ? "undo" : "revoke",
		  revocation_label(pass->r), pass->r->why);
	str_set(&p->op.by, pass->r->by);
	p->op.revocation = pass->r->id;
	return p;
}

/* Single files come first, since one may lie in a skill's folder. */
void revoke_plan_block(struct plan *p, const struct settings *settings,
		       struct revoke_check *c, const struct versions *refused)
{
	struct versions whole = { 0 }; /* borrowed */

	EACH (v, *refused)
		if (!revoke_check_whole_item(c, v))
			cut_plan(p, c, v);
		else if (v->kind != KIND_SKILL)
			PUSH(whole, *v);
	EACH (v, *refused)
		if (v->kind == KIND_SKILL)
			PUSH(whole, *v);
	quarantine_plan(p, settings, &whole, revoked_files, c);
	revoked_files_note_instructions(p, settings);
	free(whole.v);
}

/* Lines are taken out only once, when the search has found them all. */
static void plan_blocking(struct revoke_pass *pass, struct revoke_check *c,
			  enum revoke_stage stage)
{
	struct versions skills = { 0 }; /* borrowed */

	EACH (skill, pass->affected) {
		bool tried = false;

		EACH (part, pass->plans[STAGE_BLOCK].op.parts)
			tried |= part->skill == skill->latest.skill;
		if (!tried && skill->outcome == SKILL_NOT_BLOCKED &&
		    skill->latest.change != CHANGE_REMOVED &&
		    (stage == STAGE_SEARCH ||
		     (skill->taint.lineage.ground < GROUND_INFERRED &&
		      revoke_check_whole_item(c, &skill->latest))))
			PUSH(skills, skill->latest);
	}
	revoke_plan_block(start_plan(pass, stage), pass->run->settings, c,
			  &skills);
	free(skills.v);
}

static int apply_stage(struct revoke_pass *pass, enum revoke_stage stage)
{
	return pass->preview ? 0 : change_apply(pass->run, &pass->plans[stage]);
}

static int block_descendants(struct revoke_pass *pass)
{
	struct revoke_check c;

	revoke_check_open(&c, pass->run->store, pass->r);
	affected_find(&pass->affected, &c, pass->r, false);
	plan_blocking(pass, &c, STAGE_BLOCK);
	affected_release(&pass->affected);
	revoke_check_close(&c);
	return apply_stage(pass, STAGE_BLOCK);
}

/*
 * The arguments of REQUEST_REVOKED_TEXT. They have the taints, so that the
 * engine need only check the entries after "upto".
 */
static json_object *encode_search(const struct revoke_pass *pass,
				  const struct revoke_check *c)
{
	json_object *o = revoked_text_encode(&c->text);
	json_object *taints = json_set_array(o, "taints"), *item;

	json_set_int(o, "revocation", pass->r->id);
	json_set_int(o, "upto", chain_head(pass->run->store).seq);
	EACH (skill, pass->affected)
		if (skill->taint.version && revocation_in_force(pass->r)) {
			item = json_add(taints, taint_encode(&skill->taint));
			json_set_int(item, "skill", skill->taint.skill);
			json_set_int(item, "version", skill->taint.version);
		}
	return o;
}

/*
 * Finds every affected skill. Unless this is an undo, it first gathers the
 * revoked text anew, and then blocks what it finds.
 */
static int search_skills(struct revoke_pass *pass, struct span text)
{
	const struct revocation *r = pass->r;
	json_object *request = NULL;
	struct revoke_check c;

	revoke_check_open(&c, pass->run->store, r);
	if (!r->undone)
		revoke_check_gather(&c, text);
	affected_find(&pass->affected, &c, r, true);
	if (!r->undone && !pass->preview)
		request = encode_search(pass, &c);
	if (!r->undone)
		plan_blocking(pass, &c, STAGE_SEARCH);
	pass->damaged = c.lineage.damaged;
	pass->knows_source = revoke_check_knows_source(&c);
	revoke_check_close(&c);
	if (r->undone)
		return 0;
	if (request && change_ask(pass->run, REQUEST_REVOKED_TEXT, request) < 0)
		return -1;
	return apply_stage(pass, STAGE_SEARCH);
}

static int put_back(struct revoke_pass *pass)
{
	start_plan(pass, STAGE_RELEASE);
	put_back_plan(pass);
	return apply_stage(pass, STAGE_RELEASE);
}

void revoke_pass_encode(json_object *o, const struct revoke_pass *pass,
			size_t hops)
{
	json_object *operations;

	json_set_str(o, "mode", revoke_mode_name(pass->r->mode));
	json_set_bool(o, "undone", pass->r->undone);
	json_set_bool(o, "damaged", pass->damaged);
	json_set_bool(o, "fingerprinted", pass->knows_source);
	affected_encode(o, &pass->affected, hops);
	operations = json_set_array(o, "operations");
	for (enum revoke_stage i = 0; i < STAGES; i++)
		if (pass->plans[i].op.id)
			json_add(operations,
				 json_object_new_int64(pass->plans[i].op.id));
}

static int run_pass(struct revoke_pass *pass, struct span text)
{
	json_object *body;

	if ((!pass->r->undone && block_descendants(pass) < 0) ||
	    search_skills(pass, text) < 0 || put_back(pass) < 0)
		return -1;
	for (enum revoke_stage i = 0; i < STAGES; i++)
		affected_apply(&pass->affected, &pass->plans[i].op);
	if (pass->preview)
		return 0;
	body = json_object_new_object();
	json_set_int(body, "revocation", pass->r->id);
	revoke_pass_encode(body, pass, RECORDED_HOPS);
	return change_ask(pass->run, REQUEST_AFFECTED, body) < 0 ? -1 : 0;
}

int revoke_run(struct revoke_pass *pass, struct change_run *run,
	       struct revocation *r, struct span text, bool preview)
{
	*pass = (struct revoke_pass){ .run = run, .r = r, .preview = preview };
	if (!preview) {
		r->id = change_ask(run, REQUEST_REVOCATION,
				   revocation_encode(r));
		if (r->id <= 0)
			return -1;
	}
	return run_pass(pass, text);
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
	return affected_count(&pass->affected, SKILL_NOT_BLOCKED);
}

int revoke_recover(struct change_run *run)
{
	struct revoke_pass pass = { .run = run };
	struct revocations list = { 0 };
	const struct revocation *r;
	int rc = 0;

	revocations_get(run->store, &list);
	if ((r = revocations_unfinished(run->store, &list))) {
		log_note(
			"finishing %srevocation %lld (%s), which was cut short",
			r->undone ? "the undoing of " : "", (long long)r->id,
			revocation_label(r));
		pass.r = r;
		rc = run_pass(&pass, span_of(""));
	}
	revoke_pass_release(&pass);
	revocations_release(&list);
	return rc;
}
