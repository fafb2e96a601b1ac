#include "agent/report/acknowledge.h"
#include "agent/cli/command.h"
#include "agent/cli/grid.h"
#include "agent/cli/operands.h"
#include "scanner/base/actor.h"
#include "scanner/base/error.h"
#include "scanner/base/log.h"

static json_object *pick(struct invocation *in)
{
	struct report r = { .store = in->store,
			    .rules_dir = in->settings.rules_dir,
			    .rule = flag(in, "rule"),
			    .level = LEVEL_NOTE };
	json_object *list;
	struct version v;

	if (flag(in, "skill")) {
		if (operand_existing(in->store, flag(in, "skill"), &v) < 0)
			return NULL;
		PUSH(r.skills, v);
	}
	list = acknowledge_pick(&r, in->operands, in->count, flag(in, "undo"));
	report_release(&r);
	return list;
}

static int record(struct invocation *in, json_object *list)
{
	json_object *request = json_object_new_object();
	char *actor = actor_name();

	json_set(request, "findings", json_object_get(list));
	json_set_str(request, "by", actor);
	json_set_str(request, "why", flag(in, "reason"));
	json_set_bool(request, "withdrawn", flag(in, "undo"));
	free(actor);
	return client_run(&in->settings, REQUEST_ACKNOWLEDGE, request, NULL);
}

static void fingerprint(struct invocation *in, json_object *list)
{
	const char *verb = flag(in, "undo") ? "reopened" : "acknowledged";
	json_object *ids = in->json ? json_set_array(in->json, verb) : NULL;
	struct grid g = { 0 };

	JSON_EACH (it, list) {
		if (ids) {
			json_add(ids, json_string(json_text(it.v, "id")));
			continue;
		}
		grid_cell(&g, PLAIN, "%s %.8s", verb, json_text(it.v, "id").p);
		grid_text(&g, PLAIN, json_text(it.v, "rule"));
		grid_text(&g, PLAIN, json_text(it.v, "skill"));
		grid_cell(&g, PLAIN, json_int(it.v, "line") ? "%s:%lld" : "%s",
			  json_text(it.v, "file").p,
			  (long long)json_int(it.v, "line"));
		grid_end_row(&g);
	}
	grid_print(&g, &in->out);
	if (!json_count(list))
		log_note("there is no such finding, so nothing has changed");
}

static enum status run(struct invocation *in)
{
	json_object *list = NULL;
	int rc = -1;

	if (!in->count && !flag(in, "skill") && !flag(in, "rule"))
		error_invalid("name the findings by id, --skill or --rule");
	else if (!flag(in, "undo") && !span_trim(span_of(flag(in, "reason"))).n)
		error_invalid("say why with --reason; it goes into the record");
	else if ((list = pick(in)))
		rc = json_count(list) ? record(in, list) : 0;
	if (rc == 0)
		fingerprint(in, list);
	json_object_put(list);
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
