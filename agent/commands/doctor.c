#include "agent/doctor/doctor.h"
#include "agent/cli/command.h"
#include "agent/cli/grid.h"

static const struct {
	const char *name, *label;
	enum colour colour;
	enum status status;
} states[CHECK_STATES] = {
	[CHECK_OK] = { "ok", "ok", GREEN, STATUS_FINE },
	[CHECK_NOTE] = { "note", "note", YELLOW, STATUS_FINE },
	[CHECK_BLIND] = { "blind", "BLIND", RED, STATUS_BLIND },
	[CHECK_PROBLEM] = { "problem", "PROBLEM", RED, STATUS_FINDINGS },
};

static void add_json(json_object *o, const struct check *k)
{
	json_set_str(o, "name", k->name);
	json_set_str(o, "harness", k->harness);
	json_set_str(o, "state", states[k->state].name);
	json_set_str(o, "detail", k->detail);
	json_set_str(o, "fix", k->fix);
}

static void add_rows(struct grid *g, const struct check *k)
{
	grid_cell(g, states[k->state].colour, "%s", states[k->state].label);
	grid_cell(g, PLAIN, "%s", k->name);
	grid_cell(g, PLAIN, "%s%s%s", k->harness ? k->harness : "",
		  k->harness ? ": " : "", k->detail);
	grid_end_row(g);
	if (!k->fix)
		return;
	grid_text(g, PLAIN, span_of(""));
	grid_text(g, PLAIN, span_of(""));
	grid_cell(g, BOLD, "fix: %s", k->fix);
	grid_end_row(g);
}

static enum status run(struct invocation *in)
{
	json_object *list =
		in->json ? json_set_array(in->json, "checks") : NULL;
	enum check_state worst = CHECK_OK;
	struct grid g = { 0 };
	struct doctor c;
	int rc = doctor_run(&c);

	EACH (k, c.checks) {
		worst = MAX(worst, k->state);
		if (list)
			add_json(json_add_object(list), k);
		else
			add_rows(&g, k);
	}
	grid_print(&g, &in->out);
	doctor_release(&c);
	return rc < 0 ? STATUS_FAILED : states[worst].status;
}

const struct command doctor_command = {
	.name = "doctor",
	.operands = "",
	.summary = "check the installation, and say how to fix each problem",
	.run = run,
	.reports = true,
	.bare = true,
};
