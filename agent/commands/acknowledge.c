#include <unistd.h>

#include "agent/cli/command.h"
#include "agent/cli/grid.h"
#include "agent/cli/operands.h"
#include "agent/report/report.h"
#include "agent/store/pack_select.h"
#include "scanner/base/log.h"
#include "scanner/base/utf8.h"

#define PREFIX_MIN 4

/* An acknowledgement that could be made or withdrawn. */
struct choice {
	struct finding_ref ref;
	const char *shown; /* the id in `report` */
};

struct acknowledge_result {
	bool undo;
	VEC(struct choice) candidates;
	VEC(struct finding_ref) chosen;
};

static void list_open(struct acknowledge_result *a, const struct report *r)
{
	EACH (f, r->findings.list)
		PUSH(a->candidates,
		     (struct choice){ { f->id, f->rule->name, f->skill->name,
					f->skill->path, f->skill->number,
					f->file, (int64_t)f->line },
				      f->id });
}

/*
 * An acknowledged finding need not exist any more. One that does may have moved
 * to another item, or have had another id in format 1.
 */
static void list_acknowledged(struct acknowledge_result *a,
			      const struct report *r,
			      const struct acknowledgements *all)
{
	struct table present = { 0 };

	EACH (f, r->findings.list) {
		table_put(&present, span_of(f->id), f->id);
		EACH (id, f->former_ids)
			table_put(&present, span_of(*id), f->id);
	}
	EACH (it, *all) {
		struct finding_ref f = it->finding;
		const char *shown = table_get(&present, span_of(f.id));
		bool wanted = !r->named || shown;

		EACH (v, r->skills)
			wanted |= str_eq(f.path, v->path) ||
				  str_eq(f.skill, v->name);
		if (wanted && (!r->rule || str_eq(f.rule, r->rule)))
			PUSH(a->candidates,
			     (struct choice){ f, shown ? shown : f.id });
	}
	table_release(&present, NULL);
}

static int choose_by_id(struct acknowledge_result *a, const char *prefix)
{
	const char *id = NULL;

	if (strlen(prefix) < PREFIX_MIN)
		return error_invalid("an id needs at least %d digits",
				     PREFIX_MIN);
	EACH (c, a->candidates) {
		if (!span_starts(span_of(c->ref.id), prefix) &&
		    !span_starts(span_of(c->shown), prefix))
			continue;
		if (id && !str_eq(c->shown, id))
			return error_invalid("'%s' fits several findings",
					     prefix);
		id = c->shown;
	}
	if (!id)
		return error_invalid("no %s finding has the id '%s'; see "
				     "'skilltrail report --all'",
				     a->undo ? "acknowledged" : "open", prefix);
	EACH (c, a->candidates)
		if (str_eq(c->shown, id))
			PUSH(a->chosen, c->ref);
	return 0;
}

static int add_pack(struct invocation *in, struct report *r, const char *text)
{
	char *cwd = getcwd(NULL, 0);
	int64_t number;
	struct pack p;
	int rc = pack_select(in->store, cwd, text, &p, &number);

	if (rc != 0)
		rc = pack_select_raise(in->store, cwd, text);
	else if (number)
		rc = error_invalid("--pack takes a pack as it is now, with no "
				   "revision");
	else
		report_add_pack(r, &p, false);
	pack_release(&p);
	free(cwd);
	return rc;
}

static int read_arguments(struct invocation *in, bool undo, struct report *r)
{
	const char *skill = flag(in, "skill"), *pack = flag(in, "pack");
	struct version v;

	r->rule = flag(in, "rule");
	/* A quiet finding is accepted only by its id, or by its rule. */
	r->quiet = in->count || undo;
	r->all = undo;
	if (!in->count && !skill && !pack && !r->rule)
		return error_invalid(
			"name the findings by id, --skill, --pack or --rule");
	if (!undo && !span_trim(span_of(flag(in, "reason"))).n)
		return error_invalid(
			"say why with --reason; it goes into the record");
	if (skill) {
		if (operand_existing(in->store, skill, &v) < 0)
			return -1;
		PUSH(r->skills, v);
	}
	return pack ? add_pack(in, r, pack) : 0;
}

static int choose(struct invocation *in, struct acknowledge_result *a,
		  struct report *r)
{
	if (read_arguments(in, a->undo, r) < 0)
		return -1;
	if (report_make(r) < 0) {
		if (!a->undo)
			return -1;
		/* The rule may be gone, and its acknowledgements are not. */
		error_clear();
		acknowledgements_get(r->store, &r->findings.acknowledgements);
	}
	if (a->undo)
		list_acknowledged(a, r, &r->findings.acknowledgements);
	else
		list_open(a, r);
	for (size_t i = 0; i < in->count; i++)
		if (choose_by_id(a, in->operands[i]) < 0)
			return -1;
	if (!in->count)
		EACH (c, a->candidates)
			PUSH(a->chosen, c->ref);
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
		   { "pack", "PACK", "every present finding in this pack", 0 },
		   { "rule", "RULE", "every present finding of this rule", 0 },
		   { "undo", NULL, "take the acknowledgement back", 0 } },
	.reports = true,
	.queries = true,
};
