#include "agent/setup/setup.h"

#include <unistd.h>

#include "agent/setup/declined.h"
#include "agent/setup/plugin.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/text/diff.h"

/* Takes over the step. If `rc` is -1, the pending error becomes the step's. */
static int add_step(struct setup *setup, struct setup_step *s, int rc)
{
	if (rc < 0)
		s->error = error_take();
	else if (s->edit.action != EDIT_NONE)
		diff_unified(&s->diff, buf_span(&s->edit.before),
			     buf_span(&s->edit.after));
	PUSH(setup->steps, *s);
	return rc;
}

/* A unit that is `replaced` by the other kind is removed. */
static int set_up_unit(struct setup *setup, enum service_kind kind,
		       bool replaced)
{
	bool undo = replaced || setup->options.undo;
	struct setup_step s = { .kind = replaced ? STEP_REPLACED_SERVICE
						 : STEP_SERVICE,
				.name = "service",
				.service = kind,
				.systemd = service_usable(kind) };
	int rc = service_plan(&s.edit, kind, setup->settings, setup->program,
			      undo);

	if (!s.systemd && !undo && kind == SERVICE_SYSTEM) {
		rc = error_invalid(
			"--fanotify needs systemd, which does not answer");
	} else if (!s.systemd && !undo) {
		char *command = service_by_hand(setup->program);

		s.edit.action = EDIT_NONE;
		s.edit.backup = BACKUP_LEAVE;
		s.needs = xformat("no systemd user manager answers, so start "
				  "the watcher yourself, from your login "
				  "script or supervisor: %s",
				  command);
		free(command);
	} else if (setup->options.yes && rc == 0) {
		rc = !s.systemd ? service_apply(&s.edit, kind)
		     : undo	? service_stop(&s.edit, kind)
				: service_start(&s.edit, kind);
	}
	s.starts = s.systemd && !undo && rc == 0;
	return add_step(setup, &s, rc);
}

/* Takes over a step whose planning returned `rc`. */
static int take_hook_step(struct setup *setup, const struct hook_config *config,
			  struct setup_step *s, int rc)
{
	s->kind = STEP_HOOK;
	s->name = config->harness;
	if (setup->options.yes && rc == 0)
		rc = edit_apply(&s->edit);
	if (rc < 0) {
		str_set(&s->needs, NULL);
		s->ungated = NULL;
	}
	return add_step(setup, s, rc);
}

/* A gate that was declined is not added again, unless it is asked for. */
static enum gate_change gate_change(const struct setup *setup,
				    const char *harness)
{
	const struct setup_options *o = &setup->options;

	if (o->no_gate || (o->undo && o->gate))
		return GATE_REMOVE;
	if (o->undo || (!o->gate && gate_is_declined(setup->settings, harness)))
		return GATE_KEEP;
	return GATE_ADD;
}

/* What the gate will not deny once the file is as planned, or NULL. */
static const char *ungated(const struct hook_config *config,
			   enum gate_change gate)
{
	struct hook_entries found = { 0 };
	bool there = gate == GATE_ADD;

	if (!hook_config_has_gate(config))
		return "anything; it has no hook that can deny";
	if (gate == GATE_KEEP && hook_find(config, &found) == 0)
		there = found.gate;
	hook_entries_release(&found);
	return there ? config->ungated
		     : "anything, as you chose; 'skilltrail setup --gate' adds "
		       "the gate";
}

static int set_up_file(struct setup *setup, const struct hook_config *config)
{
	const struct setup_options *o = &setup->options;
	struct setup_step s = { 0 };
	enum gate_change gate = gate_change(setup, config->harness);
	int rc = hook_plan(&s.edit, config, setup->hook, o->undo, gate);

	if (!o->undo)
		str_set(&s.needs, config->needs);
	if (!o->undo && rc == 0)
		s.ungated = ungated(config, gate);
	return take_hook_step(setup, config, &s, rc);
}

static int set_up_manifest(struct setup *setup,
			   const struct hook_config *config)
{
	struct setup_step s = { 0 };
	int rc;

	if (!config->manifest)
		return 0;
	rc = plugin_plan_manifest(&s.edit, config, setup->options.undo);
	return take_hook_step(setup, config, &s, rc);
}

static void set_up_settings(struct setup *setup,
			    const struct hook_config *config)
{
	struct setup_step s = { 0 };
	int rc;

	if (!config->enable.file)
		return;
	rc = plugin_plan_settings(&s.edit, config, setup->options.undo);
	if (rc > 0)
		s.needs = plugin_settings_by_hand(config);
	take_hook_step(setup, config, &s, MIN(rc, 0));
}

/*
 * A plugin with a manifest has a folder to itself, which goes if it is empty.
 */
static void remove_plugin_folder(const struct hook_config *config)
{
	char *dir = xstrdup(config->manifest_file);

	if (path_up(dir) && !str_eq(dir, config->folder))
		rmdir(dir);
	free(dir);
}

/* A running harness must never find its settings naming half a plugin. */
static void set_up_hook(struct setup *setup, const struct hook_config *config)
{
	if (!setup->options.undo) {
		if (set_up_manifest(setup, config) == 0 &&
		    set_up_file(setup, config) == 0)
			set_up_settings(setup, config);
	} else if (setup->options.gate) {
		set_up_file(setup, config);
	} else {
		set_up_settings(setup, config);
		set_up_file(setup, config);
		set_up_manifest(setup, config);
		if (setup->options.yes && config->manifest)
			remove_plugin_folder(config);
	}
}

/* JSON and unit files can name only a path that is printable UTF-8. */
static bool is_printable(const char *path)
{
	struct buf shown = { 0 };
	bool plain;

	utf8_escape(&shown, span_of(path));
	plain = str_eq(buf_str(&shown), path) && !strchr(path, '\t');
	buf_release(&shown);
	return plain;
}

static int find_programs(struct setup *setup)
{
	char *dir;

	setup->program = realpath("/proc/self/exe", NULL);
	if (!setup->program)
		return error_errno("cannot find this program's own path");
	dir = xstrdup(setup->program);
	path_up(dir);
	setup->hook = path_join(dir, HOOK_NAME);
	free(dir);
	if (setup->options.undo)
		return 0;
	if (!is_printable(setup->program))
		return error_invalid(
			"'%s' is not printable UTF-8; move skilltrail "
			"to another folder",
			setup->program);
	if (access(setup->hook, X_OK) < 0)
		return error_errno("cannot run '%s'", setup->hook);
	return 0;
}

int setup_run(struct setup *setup, const struct settings *settings,
	      const struct setup_options *o)
{
	const struct hook_config *only = NULL;
	bool any = false;

	*setup = (struct setup){ .options = *o, .settings = settings };
	if (o->no_gate && (o->gate || o->undo))
		return error_invalid("--no-gate cannot go with --%s",
				     o->gate ? "gate" : "undo");
	if (hook_configs_load(&setup->hooks, settings->rules_dir) < 0 ||
	    (o->harness &&
	     !(only = hook_configs_find(&setup->hooks, o->harness))) ||
	    find_programs(setup) < 0)
		return -1;
	if (only && !only->folder)
		return error_invalid("the folder of %s is not an absolute path",
				     o->harness);
	if (o->yes && (o->gate || o->no_gate || o->undo) &&
	    gate_set_declined(settings, o->harness,
			      o->no_gate || (o->undo && o->gate)) < 0)
		return -1;
	/* Undoing one hook or the gate leaves the watcher running. */
	if (!o->no_service && !(o->undo && (only || o->gate))) {
		/*
		 * There is one watcher, so the system unit replaces the user
		 * unit, and stays until it is undone. It keeps trying to start
		 * until the user unit's watcher has released the lock.
		 */
		if (!o->fanotify &&
		    !service_installed(SERVICE_SYSTEM, settings))
			set_up_unit(setup, SERVICE_USER, false);
		else if (set_up_unit(setup, SERVICE_SYSTEM, false) == 0 &&
			 service_installed(SERVICE_USER, settings))
			set_up_unit(setup, SERVICE_USER, true);
	}
	EACH (config, setup->hooks)
		if (only ? str_eq(config->harness, o->harness)
			 : hook_config_in_use(config)) {
			set_up_hook(setup, config);
			any = true;
		}
	if (!any && !o->undo)
		log_note("found no harness; run setup again once one has been "
			 "used, or name it with --harness");
	return 0;
}

void setup_release(struct setup *setup)
{
	EACH (s, setup->steps) {
		edit_release(&s->edit);
		buf_release(&s->diff);
		error_release(&s->error);
		free(s->needs);
	}
	free(setup->steps.v);
	hook_configs_release(&setup->hooks);
	free(setup->program);
	free(setup->hook);
}
