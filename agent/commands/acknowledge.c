#include "agent/cli/command.h"
#include "agent/cli/grid.h"
#include "agent/cli/operands.h"
#include "agent/report/report.h"
#include "agent/store/acknowledgement.h"
#include "scanner/base/actor.h"
#include "scanner/base/log.h"
#include "scanner/base/utf8.h"

#define PREFIX_MIN 4

/* What an acknowledgement records of a finding. Borrows from the report. */
struct finding_ref {
	const char *id, *rule, *skill, *path;
	int64_t version;
	const char *file;
	int64_t line;
};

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
	r->acknowledgements = acknowledgements_get(r->store);
	JSON_FIELDS (it, r->acknowledgements) {
		struct finding_ref f = {
			.id = it.key,
			.rule = json_str(it.val, "rule"),
			.skill = json_str(it.val, "skill"),
			.path = json_str(it.val, "path"),
			.version = json_int(it.val, "version"),
			.file = json_str(it.val, "file"),
			.line = json_int(it.val, "line"),
		};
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

static int record(struct invocation *in, const struct acknowledge_result *a)
{
	json_object *request = json_object_new_object();
	json_object *list = json_set_array(request, "findings");
	char *actor = actor_name();

	EACH (f, a->chosen) {
		json_object *o = json_add_object(list);

		json_set_str(o, "id", f->id);
		json_set_str(o, "rule", f->rule);
		json_set_str(o, "skill", f->skill);
		json_set_str(o, "path", f->path);
		json_set_int(o, "version", f->version);
		json_set_str(o, "file", f->file);
		json_set_int(o, "line", f->line);
	}
	json_set_str(request, "by", actor);
	json_set_str(request, "why", flag(in, "reason"));
	json_set_bool(request, "withdrawn", a->undo);
	free(actor);
	return client_run(&in->settings, REQUEST_ACKNOWLEDGE, request, NULL);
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
		json_add(ids, json_string(span_of(f->id)));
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
		rc = record(in, &a);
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
