#include <unistd.h>

#include "agent/cli/changes.h"
#include "agent/setup/hook.h"
#include "agent/setup/service.h"
#include "scanner/base/error.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/text/mask.h"

struct task {
	struct invocation *in;
	char *program, *hook;
	bool yes, undo, gate;
	size_t changes, failures;
};

/* What became of one file. */
struct setup_step {
	const char *name;
	struct edit edit;
	const char *needs, *ungated;
	int rc;
};

static const struct {
	const char *planned, *done;
} verbs[] = {
	[EDIT_NONE] = { "no change to", "no change to" },
	[EDIT_CREATE] = { "would create", "created" },
	[EDIT_MODIFY] = { "would change", "changed" },
	[EDIT_REMOVE] = { "would remove", "removed" },
};

static bool has_backup(const struct setup_step *s)
{
	return s->rc == 0 && s->edit.exists && s->edit.backup == BACKUP_MAKE;
}

static void step_json(json_object *o, const struct setup_step *s,
		      struct span diff)
{
	static const char *const actions[] = { [EDIT_NONE] = "none",
					       [EDIT_CREATE] = "create",
					       [EDIT_MODIFY] = "modify",
					       [EDIT_REMOVE] = "remove" };
	struct error failure = error_take();

	json_set_str(o, "file", s->edit.path);
	json_set_str(o, "action", s->rc ? "failed" : actions[s->edit.action]);
	json_set(o, "diff", json_string(diff));
	json_set_str(o, "backup", has_backup(s) ? s->edit.backup_path : NULL);
	json_set_str(o, "needs", s->needs);
	json_set_str(o, "ungated", s->ungated);
	json_set_str(o, "error", s->rc ? failure.message : NULL);
	error_raise(&failure);
	error_log();
	error_release(&failure);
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

static void step_print(struct task *t, const struct setup_step *s,
		       struct span diff)
{
	struct output *out = &t->in->out;
	struct buf path = { 0 };

	path_abbreviate(&path, s->edit.path);
	if (s->rc)
		output_line(out, RED, "%s: FAILED on %s", s->name, path.p);
	else if (!s->edit.exists && s->edit.action == EDIT_NONE)
		output_line(out, BOLD, "%s: not installed", s->name);
	else
		output_line(out, BOLD, "%s: %s %s", s->name,
			    t->yes ? verbs[s->edit.action].done
				   : verbs[s->edit.action].planned,
			    path.p);
	if (!t->yes)
		print_diff(out, diff);
	else if (has_backup(s))
		output_line(out, PLAIN, "  backup: %s",
			    path_base(s->edit.backup_path));
	if (s->needs)
		output_line(out, YELLOW, "  to do: %s", s->needs);
	if (s->ungated)
		output_line(out, YELLOW, "  not gated: %s", s->ungated);
	buf_release(&path);
}

/* Reports the step, in `json` if that is not NULL, and releases it. */
static void step_finish(struct task *t, struct setup_step *s, json_object *json)
{
	struct buf diff = { 0 };

	if (s->rc == 0)
		edit_diff(&diff, &s->edit);
	if (json)
		step_json(json, s, buf_span(&diff));
	else
		step_print(t, s, buf_span(&diff));
	t->failures += s->rc != 0;
	t->changes += s->rc == 0 && s->edit.action != EDIT_NONE;
	buf_release(&diff);
	edit_release(&s->edit);
}

static char *other_ways(const char *program)
{
	char *command = service_by_hand(program);
	char *text = xformat("no systemd user manager answers, so start the "
			     "watcher yourself, from your login script or "
			     "supervisor: %s",
			     command);

	free(command);
	return text;
}

static int set_up_unit(struct task *t, enum service_kind kind, bool undo,
		       const char *key)
{
	struct setup_step s = { .name = "service" };
	json_object *json = NULL;
	bool usable = service_usable(kind);
	char *advice = NULL;

	s.rc = service_plan(&s.edit, kind, &t->in->settings, t->program, undo);
	if (!usable && !undo && kind == SERVICE_SYSTEM) {
		s.rc = error_invalid(
			"--fanotify needs systemd, which does not answer");
	} else if (!usable && !undo) {
		s.edit.action = EDIT_NONE;
		s.edit.backup = BACKUP_LEAVE;
		s.needs = advice = other_ways(t->program);
	} else if (t->yes && s.rc == 0) {
		s.rc = !usable ? service_apply(&s.edit, kind)
		       : undo  ? service_stop(&s.edit, kind)
			       : service_start(&s.edit, kind);
	}
	if (t->in->json) {
		json = json_set_object(t->in->json, key);
		json_set_bool(json, "systemd", usable);
	}
	step_finish(t, &s, json);
	if (!json && usable && !undo && s.rc == 0)
		output_line(&t->in->out, PLAIN, "  %s it%s",
			    t->yes ? "enabled and started"
				   : "would enable and start",
			    kind == SERVICE_SYSTEM ? ", with sudo" : "");
	free(advice);
	return s.rc;
}

/*
 * There is one watcher, so the system unit replaces the user's, and stays until
 * it is undone. It keeps trying to start until the other has let go.
 */
static void set_up_service(struct task *t)
{
	const struct settings *s = &t->in->settings;

	if (!flag(t->in, "fanotify") && !service_installed(SERVICE_SYSTEM, s))
		set_up_unit(t, SERVICE_USER, t->undo, "service");
	else if (set_up_unit(t, SERVICE_SYSTEM, t->undo, "service") == 0 &&
		 service_installed(SERVICE_USER, s))
		set_up_unit(t, SERVICE_USER, true, "replaced_service");
}

static void set_up_hook(struct task *t, const struct hook_site *site)
{
	struct setup_step s = { .name = site->harness };
	json_object *json = NULL;

	s.rc = hook_plan(&s.edit, site, t->hook, t->undo, t->gate);
	if (t->yes && s.rc == 0)
		s.rc = edit_apply(&s.edit);
	if (!t->undo && s.rc == 0)
		s.needs = site->needs;
	if (!t->undo && s.rc == 0 && t->gate)
		s.ungated = site_has_gate(site)
				    ? site->ungated
				    : "anything; it has no hook that can deny";
	if (t->in->json) {
		json = json_add_object(json_get(t->in->json, "harnesses"));
		json_set_str(json, "harness", site->harness);
	}
	step_finish(t, &s, json);
}

static void set_up_hooks(struct task *t, const struct hook_sites *all)
{
	bool any = false;

	EACH (site, *all)
		if (site->folder && access(site->folder, F_OK) == 0) {
			set_up_hook(t, site);
			any = true;
		}
	if (!any && !t->undo)
		log_note("found no harness; run setup again once one has been "
			 "used, or name it with --harness");
}

/* Neither JSON nor a unit file could name such a path. */
static bool is_plain_text(const char *path)
{
	struct buf shown = { 0 };
	bool plain;

	utf8_escape(&shown, span_of(path));
	plain = str_eq(buf_str(&shown), path) && !strchr(path, '\t');
	buf_release(&shown);
	return plain;
}

static int find_programs(struct task *t)
{
	char *dir;

	t->program = realpath("/proc/self/exe", NULL);
	if (!t->program)
		return error_errno("cannot find this program's own path");
	dir = xstrdup(t->program);
	path_up(dir);
	t->hook = path_join(dir, HOOK_NAME);
	free(dir);
	if (t->undo)
		return 0;
	if (!is_plain_text(t->program))
		return error_invalid(
			"'%s' is not printable UTF-8; move skilltrail "
			"to another folder",
			t->program);
	if (access(t->hook, X_OK) < 0)
		return error_errno("cannot run '%s'", t->hook);
	return 0;
}

static int set_up(struct task *t, const struct hook_sites *all)
{
	struct invocation *in = t->in;
	const char *name = flag(in, "harness");
	const struct hook_site *only = name ? sites_find(all, name) : NULL;

	if ((name && !only) || find_programs(t) < 0)
		return -1;
	if (only && !only->folder)
		return error_invalid("the folder of %s is not an absolute path",
				     name);
	if (in->json) {
		json_set_bool(in->json, "preview", !t->yes);
		json_set_bool(in->json, "undone", t->undo);
		json_set(in->json, "service", NULL);
		json_set_array(in->json, "harnesses");
	}
	/* The other harnesses still need the watcher when one is undone,
	 * and so do all when just the gate is. */
	if (!flag(in, "no-service") && !(t->undo && (only || t->gate)))
		set_up_service(t);
	if (only)
		set_up_hook(t, only);
	else
		set_up_hooks(t, all);
	if (!in->json && !t->yes && t->changes)
		print_preview_end(&in->out);
	/* Though it failed in part, the rest was done and must be told. */
	if (in->json && t->failures)
		output_json(&in->out, in->json);
	return t->failures ? -1 : 0;
}

static enum status run(struct invocation *in)
{
	struct task t = { .in = in,
			  .yes = flag(in, "yes"),
			  .undo = flag(in, "undo"),
			  .gate = flag(in, "gate") };
	struct hook_sites all;
	int rc = sites_load(&all, in->settings.rules_dir);

	if (rc == 0)
		rc = set_up(&t, &all);
	sites_release(&all);
	free(t.program);
	free(t.hook);
	return rc < 0 ? STATUS_FAILED : STATUS_FINE;
}

const struct command setup_command = {
	.name = "setup",
	.operands = "",
	.summary = "start the watcher at login, and add the hook to each agent",
	.run = run,
	.flags = { FLAG_YES,
		   { "undo", NULL, "remove what setup added", 0 },
		   { "gate", NULL,
		     "also deny loading a skill that resolve refuses", 0 },
		   { "harness", "HARNESS", "only this harness, found or not",
		     0 },
		   { "fanotify", NULL,
		     "a system service that also records processes", 0 },
		   { "no-service", NULL, "leave systemd alone", 0 } },
	.reports = true,
};
