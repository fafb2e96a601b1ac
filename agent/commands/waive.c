#include "agent/revoke/waive.h"
#include "agent/cli/changes.h"
#include "agent/cli/operands.h"
#include "agent/restore/recover.h"
#include "scanner/base/error.h"

struct waive_result {
	struct plan plan;
	int64_t expires; /* or 0 */
	bool preview, undo;
};

static int parse_expiry(const struct invocation *in, int64_t *expires)
{
	struct span text = span_of(flag(in, "expires"));

	*expires = 0;
	if (flag(in, "undo"))
		return text.n ? error_invalid("--undo takes no --expires") : 0;
	if (!flag(in, "expires"))
		return 0;
	if (clock_parse_length(text, expires))
		*expires += clock_now();
	else if (!clock_parse(text, expires))
		return error_invalid(
			"--expires takes a length such as 2h or 7d, or "
			"a date such as 2026-03-01, not '%s'",
			text.p);
	return *expires > clock_now()
		       ? 0
		       : error_invalid("'%s' has passed", text.p);
}

static int plan_waiver(struct invocation *in, struct store *s, struct plan *p,
		       int64_t expires)
{
	struct version v;
	bool numbered, undo = flag(in, "undo");
	int rc = operand_choose(s, in->operands[0], &v, &numbered);

	plan_init(p, s, undo ? "undo" : "waive", in->operands[0],
		  flag(in, "reason"));
	if (rc == 0 && numbered)
		rc = error_invalid(
			"a waiver is for a skill, not for a version");
	else if (rc == 0)
		rc = undo ? waive_plan_undo(p, &in->settings, &v)
			  : waive_plan(p, &v, expires);
	if (rc < 0)
		note_same_name(s, in->operands[0], &v);
	version_release(&v);
	return rc;
}

static void print(struct output *out, const struct waive_result *r)
{
	const struct plan *p = &r->plan;
	struct clock_text time = output_time(r->expires);
	const char *end = r->expires ? time.s : "it gains more such text";

	print_changes(out, &p->op, r->preview);
	if (!r->undo && !plan_succeeds(p)) {
		output_line(out, RED, "It stays in quarantine.");
	} else if (!p->op.id) {
		if (!r->undo)
			output_line(out, PLAIN, "It would be waived until %s.",
				    end);
		print_preview_end(out);
	} else if (!r->undo) {
		output_line(out, GREEN,
			    "Waived until %s. 'skilltrail waive --undo' ends "
			    "it sooner.",
			    end);
	} else {
		output_line(out, GREEN, "The waiver has ended.");
	}
}

static void encode(json_object *o, const struct waive_result *r)
{
	const struct plan *p = &r->plan;
	json_object *ids;

	json_set_str(o, "skill", p->op.parts.v[0].name);
	json_set_str(o, "path", p->op.parts.v[0].path);
	json_set_time(o, "expires", r->expires);
	json_set_str(o, "reason", p->op.why);
	ids = json_set_array(o, "revocations");
	EACH (id, p->waiver.revocations)
		json_add(ids, json_object_new_int64(*id));
	EACH (id, p->waiver.accepted)
		json_add(ids, json_object_new_int64(*id));
	encode_operation(o, &p->op, r->preview);
}

static enum status run(struct invocation *in)
{
	enum status status = STATUS_FAILED;
	struct waive_result r = { .preview = !flag(in, "yes"),
				  .undo = flag(in, "undo") };
	struct change_run change;

	if (parse_expiry(in, &r.expires) < 0)
		return STATUS_FAILED;
	/* A waiver that cannot take effect is not recorded, unlike its end. */
	if (change_open(&change, &in->settings) == 0 &&
	    plan_waiver(in, change.store, &r.plan, r.expires) == 0 &&
	    (r.preview || (!r.undo && !plan_succeeds(&r.plan)) ||
	     change_apply(&change, &r.plan) == 0)) {
		OUTPUT_RESULT(in, &r, print, encode);
		status = plan_succeeds(&r.plan) ? STATUS_FINE : STATUS_FINDINGS;
	}
	plan_release(&r.plan);
	return change_close(&change) < 0 ? STATUS_FAILED : status;
}

const struct command waive_command = {
	.name = "waive",
	.operands = "SKILL",
	.summary = "let a revoked source's descendant stay in service",
	.min = 1,
	.max = 1,
	.run = run,
	.flags = { FLAG_YES,
		   FLAG_REASON,
		   { "expires", "WHEN", "after 7d, say, or on 2026-03-01", 0 },
		   { "undo", NULL, "end the waiver, and quarantine it again",
		     0 } },
	.reports = true,
};
