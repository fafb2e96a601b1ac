#include "agent/rebuild/rebuild.h"

#include "agent/cli/changes.h"
#include "agent/cli/grid.h"
#include "agent/cli/operands.h"
#include "agent/restore/recover.h"
#include "agent/restore/restore.h"
#include "agent/store/label.h"
#include "scanner/base/error.h"
#include "scanner/text/mask.h"

struct rebuild_result {
	struct plan plan;
	bool preview;
	/* Not set by --undo: */
	struct buf patch;
	struct verification verification;
	int64_t published; /* the new version, or 0 */
	struct store *store;
};

static int plan_rebuild(struct invocation *in, struct store *s,
			struct rebuild_result *r)
{
	const char *undo = flag(in, "undo"), *test = flag(in, "test");
	struct rebuild_options options = {
		.test = test ? test : in->settings.rebuild_test,
		.out = flag(in, "out"),
		.from = flag(in, "from"),
	};
	struct plan *p = &r->plan;
	struct version v;
	bool numbered;
	int64_t id;
	int rc;

	plan_init(p, s, undo ? "undo" : "rebuild",
		  undo ? undo : in->operands[0], flag(in, "reason"));
	if (undo)
		return parse_id(undo, &id) < 0 ? -1 : restore_undo(p, id);
	rc = operand_choose(s, in->operands[0], &v, &numbered);
	if (rc == 0 && numbered)
		rc = error_invalid("a skill is rebuilt, not a version");
	else if (rc == 0)
		rc = rebuild_plan(p, &in->settings, &v, &options, &r->patch,
				  &r->verification);
	if (rc < 0)
		note_same_name(s, in->operands[0], &v);
	version_release(&v);
	return rc;
}

static void print_published(struct output *out, const struct rebuild_result *r)
{
	const struct part *part = r->plan.op.parts.v;
	struct buf label = { 0 };

	print_part_notes(out, r->store, part);
	buf_addf(&label, "%s@%lld", part->name, (long long)r->published);
	label_path(&label, r->store, part->name, part->path);
	output_line(out, GREEN,
		    "Published as %s. To take it back: skilltrail rebuild "
		    "--undo %lld",
		    buf_str(&label), (long long)r->plan.op.id);
	buf_release(&label);
}

static void print(struct output *out, const struct rebuild_result *r)
{
	const struct operation *op = &r->plan.op;
	struct grid g = { .indent = 2 };
	struct buf masked = { 0 };

	mask_secrets(&masked, buf_span(&r->patch));
	output_patch(out, buf_span(&masked));
	buf_release(&masked);
	buf_addc(&out->text, '\n');
	EACH (check, r->verification.checks) {
		grid_cell(&g, check->passed ? GREEN : RED,
			  check->passed ? "ok" : "FAILED");
		grid_text(&g, PLAIN, span_of(check->name));
		grid_text(&g, check->passed ? DIM : PLAIN,
			  span_of(check->detail));
		grid_end_row(&g);
	}
	grid_print(&g, out);
	if (!r->verification.passed) {
		output_line(out, RED,
			    "Not published. To mend it, get it with --out DIR, "
			    "edit it, and give it back with --from DIR.");
	} else if (r->published) {
		print_published(out, r);
	} else {
		print_changes(out, op, r->preview);
		if (!op->id && plan_succeeds(&r->plan))
			print_preview_end(out);
	}
}

static void encode(json_object *o, const struct rebuild_result *r)
{
	rebuild_encode(o, &r->plan.op, r->published);
	json_set(o, "diff", json_string(buf_span(&r->patch)));
	encode_operation(o, &r->plan.op, r->preview);
}

static void print_undo(struct output *out, const struct rebuild_result *r)
{
	print_changes(out, &r->plan.op, r->preview);
	if (!r->plan.op.parts.n)
		output_line(out, PLAIN, "There is nothing to take back.");
	else if (!r->plan.op.id)
		print_preview_end(out);
	else if (plan_succeeds(&r->plan))
		output_line(out, GREEN, "It has been taken back.");
}

static void encode_undo(json_object *o, const struct rebuild_result *r)
{
	encode_operation(o, &r->plan.op, r->preview);
}

static enum status run(struct invocation *in)
{
	enum status status = STATUS_FAILED;
	struct rebuild_result r = { .preview = !flag(in, "yes") };
	struct change_run change;

	if (!flag(in, "undo") == !in->count) {
		error_invalid("usage: skilltrail rebuild [OPTION...] SKILL, or "
			      "--undo ID");
		return STATUS_FAILED;
	}
	if (change_open(&change, &in->settings) == 0 &&
	    plan_rebuild(in, change.store, &r) == 0 &&
	    (r.preview || change_apply(&change, &r.plan) == 0)) {
		if (in->count) {
			r.store = change.store;
			r.published =
				rebuild_published(change.store, &r.plan.op);
			OUTPUT_RESULT(in, &r, print, encode);
		} else {
			OUTPUT_RESULT(in, &r, print_undo, encode_undo);
		}
		status = plan_succeeds(&r.plan) ? STATUS_FINE : STATUS_FINDINGS;
	}
	buf_release(&r.patch);
	verification_release(&r.verification);
	plan_release(&r.plan);
	return change_close(&change) < 0 ? STATUS_FAILED : status;
}

const struct command rebuild_command = {
	.name = "rebuild",
	.operands = "SKILL",
	.summary =
		"publish a skill again, without what came of revoked sources",
	.max = 1,
	.run = run,
	.flags = { FLAG_YES,
		   FLAG_REASON,
		   { "test", "COMMAND",
		     "must succeed in a sandboxed copy of the successor", 0 },
		   { "out", "DIR", "write the successor to this new folder",
		     0 },
		   { "from", "DIR", "take the successor from this folder", 0 },
		   { "undo", "ID", "take back that operation", 0 } },
	.reports = true,
};
