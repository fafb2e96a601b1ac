#include "agent/setup/setup.h"

#include "agent/cli/changes.h"
#include "scanner/base/path.h"
#include "scanner/text/mask.h"

static const struct {
	const char *name, *planned, *done;
} verbs[] = {
	[EDIT_NONE] = { "none", "no change to", "no change to" },
	[EDIT_CREATE] = { "create", "would create", "created" },
	[EDIT_MODIFY] = { "modify", "would change", "changed" },
	[EDIT_REMOVE] = { "remove", "would remove", "removed" },
};

static bool has_backup(const struct setup_step *s)
{
	return !s->error.message && s->edit.exists &&
	       s->edit.backup == BACKUP_MAKE;
}

/* The lines around an edit often hold API keys. */
static void print_diff(struct output *out, struct span diff)
{
	struct buf masked = { 0 };
	struct span line;

	mask_secrets(&masked, diff);
	diff = buf_span(&masked);
	while (span_line(&diff, &line)) {
		buf_adds(&out->text, "    ");
		output_file_line(out,
				 line.p[0] == '+'   ? GREEN
				 : line.p[0] == '-' ? RED
				 : line.p[0] == '@' ? CYAN
						    : PLAIN,
				 line);
	}
	buf_release(&masked);
}

static void print_step(struct output *out, const struct setup_step *s, bool yes)
{
	struct buf path = { 0 };

	path_abbreviate(&path, s->edit.path);
	if (s->error.message)
		output_line(out, RED, "%s: FAILED on %s", s->name, path.p);
	else if (!s->edit.exists && s->edit.action == EDIT_NONE)
		output_line(out, BOLD, "%s: not installed", s->name);
	else
		output_line(out, BOLD, "%s: %s %s", s->name,
			    yes ? verbs[s->edit.action].done
				: verbs[s->edit.action].planned,
			    path.p);
	if (!yes)
		print_diff(out, buf_span(&s->diff));
	else if (has_backup(s))
		output_line(out, PLAIN, "  backup: %s",
			    path_base(s->edit.backup_path));
	if (s->needs)
		output_line(out, YELLOW, "  to do: %s", s->needs);
	if (s->ungated)
		output_line(out, YELLOW, "  not gated: %s", s->ungated);
	if (s->starts)
		output_line(out, PLAIN, "  %s it%s",
			    yes ? "enabled and started"
				: "would enable and start",
			    s->service == SERVICE_SYSTEM ? ", with sudo" : "");
	buf_release(&path);
}

static void print(struct output *out, const struct setup *setup)
{
	bool changes = false;

	EACH (s, setup->steps) {
		print_step(out, s, setup->options.yes);
		changes |= !s->error.message && s->edit.action != EDIT_NONE;
	}
	if (changes && !setup->options.yes)
		print_preview_end(out);
}

static void encode(json_object *o, const struct setup *setup)
{
	json_object *harnesses, *item;

	json_set_bool(o, "preview", !setup->options.yes);
	json_set_bool(o, "undone", setup->options.undo);
	json_set(o, "service", NULL);
	harnesses = json_set_array(o, "harnesses");
	EACH (s, setup->steps) {
		if (s->kind == STEP_HOOK) {
			item = json_add_object(harnesses);
			json_set_str(item, "harness", s->name);
		} else {
			item = json_set_object(o, s->kind == STEP_SERVICE
							  ? "service"
							  : "replaced_service");
			json_set_bool(item, "systemd", s->systemd);
		}
		json_set_str(item, "file", s->edit.path);
		json_set_str(item, "action",
			     s->error.message ? "failed"
					      : verbs[s->edit.action].name);
		json_set(item, "diff", json_string(buf_span(&s->diff)));
		json_set_str(item, "backup",
			     has_backup(s) ? s->edit.backup_path : NULL);
		json_set_str(item, "needs", s->needs);
		json_set_str(item, "ungated", s->ungated);
		json_set_str(item, "error", s->error.message);
	}
}

static enum status run(struct invocation *in)
{
	struct setup_options options = { .harness = flag(in, "harness"),
					 .yes = flag(in, "yes"),
					 .undo = flag(in, "undo"),
					 .gate = flag(in, "gate"),
					 .no_gate = flag(in, "no-gate"),
					 .fanotify = flag(in, "fanotify"),
					 .no_service = flag(in, "no-service") };
	struct setup setup;
	int rc = setup_run(&setup, &in->settings, &options);

	if (rc == 0)
		OUTPUT_RESULT(in, &setup, print, encode);
	EACH (s, setup.steps) {
		struct span rest = span_of(s->error.message), line;

		while (span_cut(&rest, '\n', &line))
			error_fault("%.*s", (int)line.n, line.p);
		rc = s->error.message ? -1 : rc;
	}
	/* A command that fails prints no JSON, but other steps may have run. */
	if (in->json && rc < 0 && setup.steps.n)
		output_json(&in->out, in->json);
	setup_release(&setup);
	return rc < 0 ? STATUS_FAILED : STATUS_FINE;
}

const struct command setup_command = {
	.name = "setup",
	.operands = "",
	.summary =
		"start the watcher at login, and add the hooks to each agent",
	.run = run,
	.flags = { FLAG_YES,
		   { "undo", NULL, "remove what setup added", 0 },
		   { "no-gate", NULL,
		     "do not deny loading a skill that resolve refuses", 0 },
		   { "gate", NULL, "deny that again, after --no-gate", 0 },
		   { "harness", "HARNESS", "only this harness, found or not",
		     0 },
		   { "fanotify", NULL,
		     "a system service that also records processes", 0 },
		   { "no-service", NULL, "leave systemd alone", 0 } },
	.reports = true,
};
