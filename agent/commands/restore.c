#include <unistd.h>

#include "agent/cli/changes.h"
#include "agent/cli/operands.h"
#include "agent/cli/pack_operand.h"
#include "agent/restore/recover.h"
#include "agent/restore/restore.h"
#include "agent/restore/rollback.h"
#include "agent/store/label.h"
#include "agent/store/select.h"
#include "scanner/base/error.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"

struct restore_result {
	struct plan plan;
	bool preview;
	/* Only for a pack: */
	struct pack_operand pack;
	struct rollback rollback;
};

/* The file that the operands name, or NULL for the whole item. */
static char *file_named(const struct invocation *in, const struct version *v)
{
	char *file = operand_file_name(v, in->operands, in->count);
	bool spelled =
		in->count > 1 ||
		span_starts(span_of(path_base(in->operands[0])), SKILL_FILE);

	if (str_eq(file, version_main(v)) &&
	    (v->kind != KIND_SKILL || !spelled))
		str_set(&file, NULL);
	return file;
}

/* Plans a restore for which the user gave neither a version nor a time. */
static int plan_default(struct plan *p, struct version *v, const char *file)
{
	if (!file && restore_link(p, v))
		return 0;
	if (restore_choose(p->store, v, file) < 0 ||
	    restore_version(p, v, file) < 0)
		return -1;
	if (!p->op.parts.n && v->change == CHANGE_MODIFIED && v->previous) {
		struct buf operand = { 0 };

		label_operand(&operand, p->store, v->name, v->path);
		log_note("the version before this one is %s@%lld",
			 buf_str(&operand), (long long)v->previous);
		buf_release(&operand);
	}
	return 0;
}

/* A version that only another copy has had goes into the copy that is named. */
static int plan_numbered(struct plan *p, const char *operand,
			 const struct version *v, const char *file)
{
	char *cwd = getcwd(NULL, 0);
	struct version named;
	int rc;

	if (select_skill(p->store, cwd, operand, &named) == 0 &&
	    named.skill != v->skill)
		rc = restore_into(p, v, &named, file);
	else
		rc = restore_version(p, v, file);
	version_release(&named);
	free(cwd);
	return rc;
}

static int plan_skill(struct invocation *in, struct plan *p, int64_t time)
{
	struct version v;
	bool numbered;
	char *file;
	int rc;

	if (operand_choose(p->store, in->operands[0], &v, &numbered) < 0)
		return -1;
	file = file_named(in, &v);
	if (numbered && time)
		rc = error_invalid("give a version or --at, not both");
	else if (numbered)
		rc = plan_numbered(p, in->operands[0], &v, file);
	else if (!time)
		rc = plan_default(p, &v, file);
	else if (restore_choose_at(p->store, &v, time) < 0)
		rc = -1;
	else
		rc = restore_version(p, &v, file);
	if (!p->op.parts.n)
		note_same_name(p->store, in->operands[0], &v);
	version_release(&v);
	free(file);
	return rc;
}

static int plan_folder(struct invocation *in, struct plan *p, int64_t time)
{
	char *dir = path_from_cwd(in->operands[0]);
	int rc = dir ? restore_under(p, dir, time)
		     : error_invalid("cannot tell where '%s' is",
				     in->operands[0]);

	free(dir);
	return rc;
}

static int plan_pack(struct restore_result *r)
{
	r->rollback.revision = r->pack.revision;
	if (!r->pack.numbered)
		rollback_choose(&r->rollback, r->plan.store,
				&r->pack.revisions);
	return rollback_plan(&r->rollback, &r->plan, &r->pack.install,
			     &r->pack.revisions);
}

static int plan_restore(struct invocation *in, struct store *s,
			const struct ignore *ignore, struct restore_result *r)
{
	struct plan *p = &r->plan;
	const char *undo = flag(in, "undo"), *at = flag(in, "at");
	int64_t id, time = 0;
	int rc;

	plan_init(p, s, undo ? "undo" : "restore",
		  undo ? undo : in->operands[0], flag(in, "reason"));
	p->ignore = ignore;
	if (undo)
		return parse_id(undo, &id) < 0 ? -1 : restore_undo(p, id);
	if (flag(in, "pack") && (at || in->count > 1))
		return error_invalid("a pack is restored whole, to a revision: "
				     "give PACK or PACK@REVISION");
	if (!at && in->count == 1 &&
	    (rc = operand_pack(in, s, in->operands[0], &r->pack)))
		return rc < 0 ? -1 : plan_pack(r);
	if (at && operand_time("--at", at, &time) < 0)
		return -1;
	p->as_of = time;
	if (at && in->count == 1 &&
	    (strchr(in->operands[0], '/') || str_in(in->operands[0], ". ..")))
		return plan_folder(in, p, time);
	return plan_skill(in, p, time);
}

static void print(struct output *out, const struct restore_result *r)
{
	const struct operation *op = &r->plan.op;
	struct item_count count = { 0 };
	struct buf done = { 0 };

	EACH (part, op->parts)
		if (part_done(part))
			item_count_add(&count, part->kind);
	if (count.skills || count.others)
		label_count(&done, count);
	if (r->rollback.revision) {
		struct buf name = { 0 };

		label_revision(&name, r->rollback.revision);
		output_line(out, BOLD, "Back to %s, as it %s", buf_str(&name),
			    r->rollback.as_left ? "last stood"
						: "was installed");
		buf_release(&name);
	}
	print_changes(out, op, r->preview);
	EACH (note, r->rollback.notes)
		output_line(out, DIM, "note: %s", *note);
	if (!op->parts.n)
		output_line(out, PLAIN, "Nothing to do: it is already so.");
	else if (done.n && !op->id)
		print_preview_end(out);
	else if (done.n)
		output_line(out, GREEN,
			    "Changed %s. To take it back: "
			    "skilltrail restore --undo %lld",
			    buf_str(&done), (long long)op->id);
	buf_release(&done);
}

static void encode(json_object *o, const struct restore_result *r)
{
	encode_operation(o, &r->plan.op, r->preview);
	if (!r->rollback.revision)
		return;
	encode_pack_name(o, r->rollback.revision);
	encode_revision(json_set_object(o, "to"), r->rollback.revision);
	json_set_strings(o, "notes", &r->rollback.notes);
}

static enum status run(struct invocation *in)
{
	enum status status = STATUS_FAILED;
	struct restore_result r = { .preview = !flag(in, "yes") };
	struct ignore ignore = { 0 };
	struct change_run change;

	if (flag(in, "undo") ? in->count || flag(in, "at") : !in->count) {
		error_invalid("usage: skilltrail restore SKILL[@N] [FILE], or "
			      "PACK[@REVISION], or --at "
			      "WHEN FOLDER, or --undo ID");
		return STATUS_FAILED;
	}
	if (change_open(&change, &in->settings) == 0 &&
	    ignore_load(&ignore, in->settings.rules_dir) == 0 &&
	    plan_restore(in, change.store, &ignore, &r) == 0 &&
	    (r.preview || change_apply(&change, &r.plan) == 0)) {
		OUTPUT_RESULT(in, &r, print, encode);
		status = plan_succeeds(&r.plan) ? STATUS_FINE : STATUS_FINDINGS;
	}
	plan_release(&r.plan);
	strings_release(&r.rollback.notes);
	pack_operand_release(&r.pack);
	ignore_release(&ignore);
	return change_close(&change) < 0 ? STATUS_FAILED : status;
}

const struct command restore_command = {
	.name = "restore",
	.operands = "SKILL[@N]|PACK[@REVISION] [FILE]",
	.summary = "put back a skill, a file, a pack or a root as it was",
	.max = 2,
	.run = run,
	.flags = { FLAG_YES,
		   { "at", "WHEN", "as it was then; SKILL may be a whole root",
		     0 },
		   { "undo", "ID", "take back an earlier restore", 0 },
		   FLAG_REASON,
		   FLAG_PACK,
		   FLAG_SKILL },
	.reports = true,
};
