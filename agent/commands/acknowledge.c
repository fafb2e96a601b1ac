#include "agent/cli/command.h"
#include "agent/cli/grid.h"
#include "agent/cli/operands.h"
#include "agent/report/report.h"
#include "scanner/base/log.h"
#include "scanner/base/utf8.h"

#define PREFIX_MIN 4

struct acknowledge_result {
	bool undo;
	VEC(struct finding_ref) candidates, chosen;
};

static int list_open(struct acknowledge_result *a, struct report *r)
{
	if (report_make(r) < 0)
		return -1;
	EACH (f, r->findings.list)
		PUSH(a->candidates,
		     (struct finding_ref){ f->id, f->rule->name, f->skill->name,
					   f->skill->path, f->skill->number,
					   f->file, (int64_t)f->line });
	return 0;
}

/* No rule is run, so an acknowledged finding need not exist any more. */
static void list_acknowledged(struct acknowledge_result *a, struct report *r)
{
	acknowledgements_get(r->store, &r->acknowledgements);
	EACH (it, r->acknowledgements) {
		struct finding_ref f = it->finding;
		bool wanted = !r->skills.n;

		EACH (v, r->skills)
			wanted |= str_eq(f.path, v->path) ||
				  str_eq(f.skill, v->name);
		if (wanted && (!r->rule || str_eq(f.rule, r->rule)))
			PUSH(a->candidates, f);
	}
}

/* A line that is repeated in a skill gives several findings with one id. */
static int choose_by_id(struct acknowledge_result *a, const char *prefix)
{
	const char *id = NULL;

	if (strlen(prefix) < PREFIX_MIN)
		return error_invalid("an id needs at least %d digits",
				     PREFIX_MIN);
	EACH (f, a->candidates) {
		if (!span_starts(span_of(f->id), prefix))
			continue;
		if (id && !str_eq(f->id, id))
			return error_invalid("'%s' fits several findings",
					     prefix);
		id = f->id;
		PUSH(a->chosen, *f);
	}
	if (!id)
		return error_invalid("no %s finding has the id '%s'; see "
				     "'skilltrail report --all'",
				     a->undo ? "acknowledged" : "open", prefix);
	return 0;
}

static int choose(struct invocation *in, struct acknowledge_result *a,
		  struct report *r)
{
	const char *skill = flag(in, "skill");
	struct version v;

	if (!in->count && !skill && !r->rule)
		return error_invalid(
			"name the findings by id, --skill or --rule");
	if (!a->undo && !span_trim(span_of(flag(in, "reason"))).n)
		return error_invalid(
			"say why with --reason; it goes into the record");
	if (skill) {
		if (operand_existing(in->store, skill, &v) < 0)
			return -1;
		PUSH(r->skills, v);
	}
	if (a->undo)
		list_acknowledged(a, r);
	else if (list_open(a, r) < 0)
		return -1;
	for (size_t i = 0; i < in->count; i++)
		if (choose_by_id(a, in->operands[i]) < 0)
			return -1;
	if (!in->count)
		EACH (f, a->candidates)
			PUSH(a->chosen, *f);
	return 0;
}

static const char *verb(const struct acknowledge_result *a)
{
	return a->undo ? "reopened" : "acknowledged";
}

/* Names are shown as they are recorded, in valid UTF-8. */
static void print(struct output *out, const struct acknowledge_result *a)
{
	struct grid g = { 0 };
	struct buf text = { 0 };

	EACH (f, a->chosen) {
		grid_cell(&g, PLAIN, "%s %.8s", verb(a), f->id);
		grid_text(&g, PLAIN, span_of(f->rule));
		utf8_repair(&text, span_of(f->skill));
		grid_buf(&g, PLAIN, &text);
		utf8_repair(&text, span_of(f->file));
		if (f->line)
			buf_addf(&text, ":%lld", (long long)f->line);
		grid_buf(&g, PLAIN, &text);
		grid_end_row(&g);
	}
	grid_print(&g, out);
}

static void encode(json_object *o, const struct acknowledge_result *a)
{
	json_object *ids = json_set_array(o, verb(a));

	EACH (f, a->chosen)
		json_add_str(ids, f->id);
}

static enum status run(struct invocation *in)
{
	struct acknowledge_result a = { .undo = flag(in, "undo") };
	struct report r;
	int rc;

	report_init(&r, in->store, in->settings.rules_dir);
	r.rule = flag(in, "rule");
	rc = choose(in, &a, &r);
	if (rc == 0 && a.chosen.n)
		rc = client_run(&in->settings, REQUEST_ACKNOWLEDGE,
				acknowledgement_encode(a.chosen.v, a.chosen.n,
						       flag(in, "reason"),
						       a.undo),
				NULL);
	else if (rc == 0)
		log_note("there is no such finding, so nothing has changed");
	if (rc == 0)
		OUTPUT_RESULT(in, &a, print, encode);
	free(a.candidates.v);
	free(a.chosen.v);
	report_release(&r);
	return rc < 0 ? STATUS_FAILED : STATUS_FINE;
}

const struct command acknowledge_command = {
	.name = "acknowledge",
	.operands = "[ID...]",
	.summary = "accept findings of report, so that it stops listing them",
	.max = SIZE_MAX,
	.run = run,
	.flags = { { "reason", "TEXT", "why, for the record", 'm' },
		   { "skill", "SKILL", "every present finding in this skill",
		     0 },
		   { "rule", "RULE", "every present finding of this rule", 0 },
		   { "undo", NULL, "take the acknowledgement back", 0 } },
	.reports = true,
	.queries = true,
};
