#include "agent/rebuild/rebuild.h"

#include "agent/change/answers.h"
#include "agent/change/restore.h"
#include "agent/change/run.h"
#include "agent/cli/changes.h"
#include "agent/cli/grid.h"
#include "agent/cli/operands.h"
#include "scanner/base/error.h"
#include "scanner/text/mask.h"

static int plan_successor(struct invocation *in, struct plan *p,
			  struct buf *patch)
{
	struct rebuild_options options = {
		.test.command = flag(in, "test") ? flag(in, "test")
						 : in->settings.rebuild_test,
		.out = flag(in, "out"),
		.from = flag(in, "from"),
	};
	struct version v;
	bool numbered;
	int rc = operand_choose(p->store, in->operands[0], &v, &numbered);

	if (rc == 0 && numbered)
		rc = error_invalid("a skill is rebuilt, not a version");
	else if (rc == 0)
		rc = rebuild_plan(p, &in->settings, &v, &options, patch);
	if (rc < 0)
		note_namesakes(p->store, in->operands[0], &v);
	version_release(&v);
	return rc;
}

static int draw_up(struct invocation *in, struct store *s, struct plan *p,
		   struct buf *patch)
{
	const char *undo = flag(in, "undo");
	int64_t id;

	plan_init(p, s, undo ? "undo" : "rebuild",
		  undo ? undo : in->operands[0], flag(in, "reason"));
	if (!undo)
		return plan_successor(in, p, patch);
	return parse_id(undo, &id) < 0 ? -1 : restore_undo(p, id);
}

static void print_checks(struct output *out, json_object *o)
{
	struct grid g = { .indent = 2 };

	JSON_EACH (check, json_get(o, "verification.checks")) {
		bool passed = json_true(check.v, "passed");

		grid_cell(&g, passed ? GREEN : RED, passed ? "ok" : "FAILED");
		grid_text(&g, PLAIN, json_text(check.v, "name"));
		grid_text(&g, passed ? DIM : PLAIN,
			  json_text(check.v, "detail"));
		grid_end_row(&g);
	}
	grid_print(&g, out);
}

static void fingerprint(struct invocation *in, const struct plan *p,
			json_object *o)
{
	struct output *out = &in->out;
	struct buf masked = { 0 };

	mask_secrets(&masked, json_text(o, "diff"));
	output_patch(out, buf_span(&masked));
	buf_release(&masked);
	buf_addc(&out->text, '\n');
	print_checks(out, o);
	if (!json_true(o, "verification.passed")) {
		output_line(out, RED,
			    "Not published. To mend it, get it with --out DIR, "
			    "edit it, and give it back with --from DIR.");
		return;
	}
	if (!json_true(o, "published"))
		print_changes(out, o);
	if (json_true(o, "published"))
		output_line(out, GREEN,
			    "Published as %s@%lld. To take it back: skilltrail "
			    "rebuild --undo %lld",
			    json_text(o, "skill").p,
			    (long long)json_int(o, "version"),
			    (long long)p->op.id);
	else if (!p->op.id && plan_whole(p))
		print_preview_end(out);
}

static void print_undo(struct output *out, const struct plan *p, json_object *o)
{
	print_changes(out, o);
	if (!p->op.parts.n)
		output_line(out, PLAIN, "There is nothing to take back.");
	else if (!p->op.id)
		print_preview_end(out);
	else if (plan_whole(p))
		output_line(out, GREEN, "It has been taken back.");
}

static void report(struct invocation *in, struct store *s, const struct plan *p,
		   struct span patch)
{
	json_object *o =
		in->json ? json_object_get(in->json) : json_object_new_object();

	if (in->count) {
		answer_rebuild(o, s, &p->op);
		json_set(o, "diff", json_string(patch));
	}
	answer_operation(o, &p->op, !flag(in, "yes"));
	if (!in->json && in->count)
		fingerprint(in, p, o);
	else if (!in->json)
		print_undo(&in->out, p, o);
	json_object_put(o);
}

static enum status run(struct invocation *in)
{
	enum status status = STATUS_FAILED;
	struct plan plan = { 0 };
	struct buf patch = { 0 };
	struct change_run rw;

	if (!flag(in, "undo") == !in->count) {
		error_invalid("usage: skilltrail rebuild [OPTION...] SKILL, or "
			      "--undo ID");
		return STATUS_FAILED;
	}
	if (change_open(&rw, &in->settings) == 0 &&
	    draw_up(in, rw.store, &plan, &patch) == 0 &&
	    (!flag(in, "yes") || change_apply(&rw, &plan) == 0)) {
		report(in, rw.store, &plan, buf_span(&patch));
		status = plan_whole(&plan) ? STATUS_FINE : STATUS_FINDINGS;
	}
	buf_release(&patch);
	plan_release(&plan);
	return change_close(&rw) < 0 ? STATUS_FAILED : status;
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
