#include <unistd.h>

#include "agent/cli/changes.h"
#include "agent/setup/hook.h"
#include "agent/setup/service.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"

struct task {
	struct invocation *in;
	char *program, *hook;
	bool yes, undo, gate;
	size_t changes, failures;
};

/* What became of one file. */
struct step {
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

static bool has_backup(const struct step *s)
{
	return s->rc == 0 && s->edit.exists && s->edit.backup == BACKUP_MAKE;
}

static void step_json(json_object *o, const struct step *s, struct span diff)
{
	static const char *const actions[] = { [EDIT_NONE] = "none",
					       [EDIT_CREATE] = "create",
					       [EDIT_MODIFY] = "modify",
					       [EDIT_REMOVE] = "remove" };

	json_set_str(o, "file", s->edit.path);
	json_set_str(o, "action", s->rc ? "failed" : actions[s->edit.action]);
	json_set(o, "diff", json_string(diff));
	json_set_str(o, "backup", has_backup(s) ? s->edit.backup_path : NULL);
	json_set_str(o, "needs", s->needs);
	json_set_str(o, "ungated", s->ungated);
	json_set_str(o, "error", s->rc ? log_last_error() : NULL);
}

static void print_diff(struct output *out, struct span diff)
{
	struct span line;

	while (span_line(&diff, &line)) {
		buf_adds(&out->text, "    ");
		output_file_line(out,
				 line.p[0] == '+'   ? GREEN
				 : line.p[0] == '-' ? RED
				 : line.p[0] == '@' ? CYAN
						    : PLAIN,
				 line);
	}
}

static void step_print(struct task *j, const struct step *s, struct span diff)
{
	struct output *out = &j->in->out;
	struct buf path = { 0 };

	path_abbreviate(&path, s->edit.path);
	if (s->rc)
		output_line(out, RED, "%s: FAILED on %s", s->name, path.p);
	else if (!s->edit.exists && s->edit.action == EDIT_NONE)
		output_line(out, BOLD, "%s: not installed", s->name);
	else
		output_line(out, BOLD, "%s: %s %s", s->name,
			    j->yes ? verbs[s->edit.action].done
				   : verbs[s->edit.action].planned,
			    path.p);
	if (!j->yes)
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
static void step_finish(struct task *j, struct step *s, json_object *json)
{
	struct buf diff = { 0 };

	if (s->rc == 0)
		edit_diff(&diff, &s->edit);
	if (json)
		step_json(json, s, buf_span(&diff));
	else
		step_print(j, s, buf_span(&diff));
	j->failures += s->rc != 0;
	j->changes += s->rc == 0 && s->edit.action != EDIT_NONE;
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

static int set_up_unit(struct task *j, enum service_kind kind, bool undo,
		       const char *key)
{
	struct step s = { .name = "service" };
	json_object *json = NULL;
	bool usable = service_usable(kind);
	char *advice = NULL;

	s.rc = service_plan(&s.edit, kind, &j->in->settings, j->program, undo);
	if (!usable && !undo && kind == SERVICE_SYSTEM) {
		s.rc = log_error(
			"--fanotify needs systemd, which does not answer");
	} else if (!usable && !undo) {
		s.edit.action = EDIT_NONE;
		s.edit.backup = BACKUP_LEAVE;
		s.needs = advice = other_ways(j->program);
	} else if (j->yes && s.rc == 0) {
		s.rc = !usable ? service_apply(&s.edit, kind)
		       : undo  ? service_stop(&s.edit, kind)
			       : service_start(&s.edit, kind);
	}
	if (j->in->json) {
		json = json_set_object(j->in->json, key);
		json_set_bool(json, "systemd", usable);
	}
	step_finish(j, &s, json);
	if (!json && usable && !undo && s.rc == 0)
		output_line(&j->in->out, PLAIN, "  %s it%s",
			    j->yes ? "enabled and started"
				   : "would enable and start",
			    kind == SERVICE_SYSTEM ? ", with sudo" : "");
	free(advice);
	return s.rc;
}

/*
 * There is one watcher, so the system unit replaces the user's, and stays until
 * it is undone. It keeps trying to start until the other has let go.
 */
static void set_up_service(struct task *j)
{
	const struct settings *s = &j->in->settings;

	if (!flag(j->in, "fanotify") && !service_installed(SERVICE_SYSTEM, s))
		set_up_unit(j, SERVICE_USER, j->undo, "service");
	else if (set_up_unit(j, SERVICE_SYSTEM, j->undo, "service") == 0 &&
		 service_installed(SERVICE_USER, s))
		set_up_unit(j, SERVICE_USER, true, "replaced_service");
}

static void set_up_hook(struct task *j, const struct hook_site *site)
{
	struct step s = { .name = site->harness };
	json_object *json = NULL;

	s.rc = hook_plan(&s.edit, site, j->hook, j->undo, j->gate);
	if (j->yes && s.rc == 0)
		s.rc = edit_apply(&s.edit);
	if (!j->undo && s.rc == 0)
		s.needs = site->needs;
	if (!j->undo && s.rc == 0 && j->gate)
		s.ungated = site_has_gate(site)
				    ? site->ungated
				    : "anything; it has no hook that can deny";
	if (j->in->json) {
		json = json_add_object(json_get(j->in->json, "harnesses"));
		json_set_str(json, "harness", site->harness);
	}
	step_finish(j, &s, json);
}

static void set_up_hooks(struct task *j, const struct hook_sites *all)
{
	bool any = false;

	EACH (site, *all)
		if (site->folder && access(site->folder, F_OK) == 0) {
			set_up_hook(j, site);
			any = true;
		}
	if (!any && !j->undo)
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

static int find_programs(struct task *j)
{
	char *dir;

	j->program = realpath("/proc/self/exe", NULL);
	if (!j->program)
		return log_errno("cannot find this program's own path");
	dir = xstrdup(j->program);
	path_up(dir);
	j->hook = path_join(dir, HOOK_NAME);
	free(dir);
	if (j->undo)
		return 0;
	if (!is_plain_text(j->program))
		return log_error("'%s' is not printable UTF-8; move skilltrail "
				 "to another folder",
				 j->program);
	if (access(j->hook, X_OK) < 0)
		return log_errno("cannot run '%s'", j->hook);
	return 0;
}

static int set_up(struct task *j, const struct hook_sites *all)
{
	struct invocation *in = j->in;
	const char *name = flag(in, "harness");
	const struct hook_site *only = name ? sites_find(all, name) : NULL;

	if ((name && !only) || find_programs(j) < 0)
		return -1;
	if (only && !only->folder)
		return log_error("the folder of %s is not an absolute path",
				 name);
	if (in->json) {
		json_set_bool(in->json, "preview", !j->yes);
		json_set_bool(in->json, "undone", j->undo);
		json_set(in->json, "service", NULL);
		json_set_array(in->json, "harnesses");
	}
	/* The other harnesses still need the watcher when one is undone,
	 * and so do all when just the gate is. */
	if (!flag(in, "no-service") && !(j->undo && (only || j->gate)))
		set_up_service(j);
	if (only)
		set_up_hook(j, only);
	else
		set_up_hooks(j, all);
	if (!in->json && !j->yes && j->changes)
		print_preview_end(&in->out);
	/* Though it failed in part, the rest was done and must be told. */
	if (in->json && j->failures)
		output_json(&in->out, in->json);
	return j->failures ? -1 : 0;
}

static enum status run(struct invocation *in)
{
	struct task j = { .in = in,
			  .yes = flag(in, "yes"),
			  .undo = flag(in, "undo"),
			  .gate = flag(in, "gate") };
	struct hook_sites all;
	int rc = sites_load(&all, in->settings.rules_dir);

	if (rc == 0)
		rc = set_up(&j, &all);
	sites_release(&all);
	free(j.program);
	free(j.hook);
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
