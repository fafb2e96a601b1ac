#include <unistd.h>

#include "agent/cli/command.h"
#include "agent/cli/grid.h"
#include "agent/cli/operands.h"
#include "agent/cli/pack_operand.h"
#include "agent/report/report.h"
#include "agent/store/label.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"

/* Notes that are shown for each item, unless it was named. */
#define NOTES_SHOWN 3
/* Other places that are named for a finding. */
#define COPIES_SHOWN 3

static void add_place(struct buf *out, const char *file, size_t line)
{
	buf_addf(out, line ? "%s:%zu" : "%s", file, line);
}

/* An item's other copies are named once, and not at all if it is the shown. */
static void print_copies(struct output *out, const struct finding *f)
{
	struct strings names = { 0 };
	struct buf text = { 0 };
	size_t more = f->copies.n - 1;

	for (size_t i = 1; i <= more && names.n <= COPIES_SHOWN; i++) {
		const struct finding_copy *c = &f->copies.v[i];

		buf_resize(&text, 0);
		if (c->skill == f->skill)
			add_place(&text, c->file, c->line);
		else if (!str_eq(c->skill->name, f->skill->name))
			buf_adds(&text, c->skill->name);
		else if (str_eq(c->file, f->file))
			buf_addf(&text, "another %s", c->skill->name);
		if (text.n)
			strings_add_once(&names, buf_str(&text));
	}
	buf_resize(&text, 0);
	for (size_t i = 0; i < names.n; i++)
		buf_addf(&text, "%s%s", i ? ", " : ": ",
			 i < COPIES_SHOWN ? names.v[i] : "...");
	if (more)
		output_line(out, DIM, "      also in %zu other place%s%s", more,
			    plural((int64_t)more), buf_str(&text));
	strings_release(&names);
	buf_release(&text);
}

static void print_finding(struct output *out, const struct finding *f)
{
	static const enum colour colours[LEVELS] = { RED, YELLOW, CYAN };
	const struct acknowledgement *ack = f->acknowledgement;
	struct buf text = { 0 };

	buf_adds(&out->text, "  ");
	output_paint(out, DIM, span_take(span_of(f->id), 8));
	add_place(&text, f->file, f->line);
	output_line(out, ack ? DIM : colours[f->level], "  %s  %s  %s",
		    level_name(f->level), f->rule->name, buf_str(&text));
	if (f->text) {
		struct span line = span_trim(span_of(f->text));

		output_line(out, PLAIN, "      | %.*s", (int)line.n, line.p);
	}
	buf_resize(&text, 0);
	finding_format(&text, f);
	output_line(out, PLAIN, "      %s", buf_str(&text));
	print_copies(out, f);
	if (ack)
		output_line(out, DIM, "      acknowledged by %s: %s",
			    span_of(ack->by).p, span_of(ack->why).p);
	buf_release(&text);
}

static void print_heading(struct output *out, struct store *s,
			  const struct version *v)
{
	struct buf label = { 0 };

	if (version_is_plugin(v)) {
		buf_addf(&label, "plugin %s (", v->name);
		path_abbreviate(&label, v->path);
		buf_addc(&label, ')');
	} else {
		label_version(&label, s, v);
	}
	output_line(out, BOLD, "%s", buf_str(&label));
	buf_release(&label);
}

/* Returns how many notes were left out. */
static size_t print_findings(struct output *out, const struct report *r)
{
	const struct version *heading = NULL;
	struct map notes = { 0 }; /* by the item's address */
	size_t left_out = 0;

	EACH (f, r->findings.list) {
		if (f->level == LEVEL_NOTE && !r->named && !r->all &&
		    ++*map_at(&notes, (uintptr_t)f->skill) > NOTES_SHOWN) {
			left_out++;
			continue;
		}
		if (heading && heading != f->skill)
			buf_addc(&out->text, '\n');
		if (heading != f->skill)
			print_heading(out, r->store, heading = f->skill);
		print_finding(out, f);
	}
	if (heading)
		buf_addc(&out->text, '\n');
	map_release(&notes);
	return left_out;
}

/* The list is in order, so the findings of a row are next to each other. */
static void print_tally(struct output *out, const struct findings *all)
{
	struct grid g = { .indent = 2, .right = 1 };
	size_t n = 0;

	EACH (f, all->list) {
		n += !f->acknowledgement;
		if (!n || (f + 1 < all->list.v + all->list.n &&
			   f[1].rule == f->rule && f[1].level == f->level))
			continue;
		grid_cell(&g, PLAIN, "%zu", n);
		grid_cell(&g, PLAIN, "%s", level_name(f->level));
		grid_cell(&g, PLAIN, "%s", f->rule->name);
		grid_cell(&g, PLAIN, "%s", f->rule->summary);
		grid_end_row(&g);
		n = 0;
	}
	grid_print(&g, out);
}

static void print(struct output *out, const struct report *r)
{
	struct buf count = { 0 };
	size_t left_out;

	if (!r->skills.n && !r->findings.list.n)
		return;
	left_out = print_findings(out, r);
	label_count(&count, r->count);
	output_line(out, r->open ? BOLD : PLAIN,
		    "%zu open finding%s in %s; %zu acknowledged", r->open,
		    plural((int64_t)r->open), buf_str(&count), r->acknowledged);
	buf_release(&count);
	print_tally(out, &r->findings);
	EACH (what, r->findings.unexamined)
		output_line(out, RED, "not examined: %s", *what);
	if (left_out)
		output_line(out, DIM,
			    "'skilltrail report --all' also lists the %zu more "
			    "note%s.",
			    left_out, plural((int64_t)left_out));
	if (r->open)
		output_line(out, DIM,
			    "'skilltrail acknowledge ID --reason TEXT' accepts "
			    "one.");
}

static int read_operand(struct invocation *in, struct report *r,
			const char *text)
{
	struct pack_operand p;
	struct version v;
	int rc = operand_pack(in, in->store, text, &p);

	if (rc > 0)
		report_add_pack(r, p.numbered ? p.revision : &p.install,
				p.numbered);
	else if (rc == 0 && (rc = operand_existing(in->store, text, &v)) == 0)
		PUSH(r->skills, v);
	pack_operand_release(&p);
	return MIN(rc, 0);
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
	r->quiet = r->all || (level && r->level == LEVEL_NOTE);
	r->confined = in->confined;
	for (size_t i = 0; i < in->count; i++)
		if (read_operand(in, r, in->operands[i]) < 0)
			return -1;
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
	if (report_is_empty(&r))
		log_note("BLIND: no skill is in the record");
	status = r.open ? STATUS_FINDINGS
		 : r.findings.unexamined.n || report_is_empty(&r) ? STATUS_BLIND
								  : STATUS_FINE;
out:
	report_release(&r);
	return status;
}

const struct command report_command = {
	.name = "report",
	.operands = "[SKILL[@N]|PACK...]",
	.summary = "list the lines and changes that deserve a look, the worst "
		   "first",
	.max = SIZE_MAX,
	.run = run,
	.flags = { { "all", NULL,
		     "list every finding, quiet and acknowledged ones too", 0 },
		   { "level", "error|warning|note",
		     "only findings at least this grave", 0 },
		   { "rule", "RULE", "only this rule", 0 },
		   { "sarif", NULL, "print a SARIF log", 0 },
		   FLAG_PACK,
		   FLAG_SKILL },
	.reports = true,
	.queries = true,
};
