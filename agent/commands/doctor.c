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

static void print(struct output *out, const struct checks *checks)
{
	struct grid g = { 0 };

	EACH (c, *checks) {
		grid_cell(&g, states[c->state].colour, "%s",
			  states[c->state].label);
		grid_cell(&g, PLAIN, "%s", c->name);
		grid_cell(&g, PLAIN, "%s%s%s", c->harness ? c->harness : "",
			  c->harness ? ": " : "", c->detail);
		grid_end_row(&g);
		if (!c->fix)
			continue;
		grid_text(&g, PLAIN, span_of(""));
		grid_text(&g, PLAIN, span_of(""));
		grid_cell(&g, BOLD, "fix: %s", c->fix);
		grid_end_row(&g);
	}
	grid_print(&g, out);
}

static void encode(json_object *o, const struct checks *checks)
{
	json_object *list = json_set_array(o, "checks");

	EACH (c, *checks) {
		o = json_add_object(list);
		json_set_str(o, "name", c->name);
		json_set_str(o, "harness", c->harness);
		json_set_str(o, "state", states[c->state].name);
		json_set_str(o, "detail", c->detail);
		json_set_str(o, "fix", c->fix);
	}
}

static enum status run(struct invocation *in)
{
	enum check_state worst = CHECK_OK;
	struct checks checks;
	int rc = doctor_run(&checks);

	EACH (c, checks)
		worst = MAX(worst, c->state);
	OUTPUT_RESULT(in, &checks, print, encode);
	checks_release(&checks);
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
