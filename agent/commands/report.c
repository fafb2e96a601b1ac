#include <unistd.h>

#include "agent/cli/command.h"
#include "agent/cli/grid.h"
#include "agent/cli/operands.h"
#include "agent/report/report.h"
#include "agent/store/label.h"
#include "scanner/base/log.h"

/* Findings of level note that are shown for each skill, unless it was named. */
#define NOTES_SHOWN 3

static void print_finding(struct output *out, const struct finding *f)
{
	static const enum colour colours[LEVELS] = { RED, YELLOW, CYAN };
	const struct acknowledgement *ack = f->acknowledgement;
	struct buf text = { 0 };

	buf_adds(&out->text, "  ");
	output_paint(out, DIM, span_take(span_of(f->id), 8));
	buf_addf(&text, f->line ? "%s:%zu" : "%s", f->file, f->line);
	output_line(out, ack ? DIM : colours[f->rule->level], "  %s  %s",
		    f->rule->name, buf_str(&text));
	if (f->text) {
		struct span line = span_trim(span_of(f->text));

		output_line(out, PLAIN, "      | %.*s", (int)line.n, line.p);
	}
	buf_resize(&text, 0);
	finding_format(&text, f);
	if (text.n)
		output_line(out, PLAIN, "      %s", buf_str(&text));
	if (ack)
		output_line(out, DIM, "      acknowledged by %s: %s",
			    span_of(ack->by).p, span_of(ack->why).p);
	buf_release(&text);
}

static void print(struct output *out, const struct report *r)
{
	const struct findings *all = &r->findings;
	struct grid g = { .indent = 2, .right = 1 };
	struct buf count = { 0 };

	if (!r->skills.n)
		return;
	for (size_t i = 0; i < all->list.n;) {
		const struct version *v = all->list.v[i].skill;
		struct buf label = { 0 };
		size_t notes = 0;

		label_version(&label, all->store, v);
		output_line(out, BOLD, "%s", buf_str(&label));
		buf_release(&label);
		for (; i < all->list.n && all->list.v[i].skill == v; i++)
			if (r->named || r->all ||
			    all->list.v[i].rule->level != LEVEL_NOTE ||
			    notes++ < NOTES_SHOWN)
				print_finding(out, &all->list.v[i]);
		if (notes > NOTES_SHOWN)
			output_line(out, DIM, "  and %zu more note%s",
				    notes - NOTES_SHOWN,
				    plural((int64_t)(notes - NOTES_SHOWN)));
		buf_addc(&out->text, '\n');
	}
	label_count(&count, r->count);
	output_line(out, r->open ? BOLD : PLAIN,
		    "%zu open finding%s in %s; %zu acknowledged", r->open,
		    plural((int64_t)r->open), buf_str(&count), r->acknowledged);
	buf_release(&count);
	EACH (rule, r->book.rules) {
		size_t n = 0;

		EACH (f, all->list)
			n += f->rule == rule && !f->acknowledgement;
		if (!n)
			continue;
		grid_cell(&g, PLAIN, "%zu", n);
		grid_cell(&g, PLAIN, "%s", level_name(rule->level));
		grid_cell(&g, PLAIN, "%s", rule->name);
		grid_cell(&g, PLAIN, "%s", rule->summary);
		grid_end_row(&g);
	}
	grid_print(&g, out);
	EACH (what, all->unexamined)
		output_line(out, RED, "not examined: %s", *what);
	if (r->open && !r->named && !r->all)
		output_line(out, DIM,
			    "'skilltrail report NAME' lists all of a skill's "
			    "or a file's.");
	if (r->open)
		output_line(out, DIM,
			    "'skilltrail acknowledge ID --reason TEXT' accepts "
			    "one.");
}

static int read_arguments(struct invocation *in, struct report *r)
{
	const char *level = flag(in, "level");

	r->rule = flag(in, "rule");
	r->all = flag(in, "all");
	if (in->json && flag(in, "sarif"))
		return error_invalid("--json and --sarif do not go together");
	while (level && !str_eq(level, level_name(r->level)))
		if (r->level-- == LEVEL_ERROR)
			return error_invalid(
				"--level takes error, warning or note, "
				"not '%s'",
				level);
	for (size_t i = 0; i < in->count; i++) {
		struct version v;

		if (operand_existing(in->store, in->operands[i], &v) < 0)
			return -1;
		PUSH(r->skills, v);
	}
	return 0;
}

static enum status run(struct invocation *in)
{
	enum status status = STATUS_FAILED;
	struct report r;

	report_init(&r, in->store, in->settings.rules_dir);
	if (read_arguments(in, &r) < 0 || report_make(&r) < 0 ||
	    store_failed(in->store))
		goto out;
	if (flag(in, "sarif")) {
		char *cwd = getcwd(NULL, 0);
		json_object *log = report_sarif(&r, cwd);

		in->out.may_page = false;
		output_json(&in->out, log);
		json_object_put(log);
		free(cwd);
	} else {
		OUTPUT_RESULT(in, &r, print, report_encode);
	}
	if (!r.skills.n)
		log_note("BLIND: no skill is in the record");
	status = r.open					  ? STATUS_FINDINGS
		 : r.findings.unexamined.n || !r.skills.n ? STATUS_BLIND
							  : STATUS_FINE;
out:
	report_release(&r);
	return status;
}

const struct command report_command = {
	.name = "report",
	.operands = "[SKILL[@N]...]",
	.summary = "list the lines and changes that deserve a look, by origin",
	.max = SIZE_MAX,
	.run = run,
	.flags = { { "all", NULL,
		     "list every finding, the acknowledged ones too", 0 },
		   { "level", "error|warning|note",
		     "only rules at least this grave", 0 },
		   { "rule", "RULE", "only this rule", 0 },
		   { "sarif", NULL, "print a SARIF log", 0 } },
	.reports = true,
	.queries = true,
};
