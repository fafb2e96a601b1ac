#include "agent/setup/setup.h"

#include <unistd.h>

#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"

static int add_step(struct setup *setup, struct setup_step *s, int rc)
{
	if (rc < 0)
		s->error = error_take();
	else
		edit_diff(&s->diff, &s->edit);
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

/*
 * There is one watcher, so the system unit replaces the user's, and stays until
 * it is undone. It keeps trying to start until the other has let go.
 */
static void set_up_service(struct setup *setup)
{
	if (!setup->options.fanotify &&
	    !service_installed(SERVICE_SYSTEM, setup->settings))
		set_up_unit(setup, SERVICE_USER, false);
	else if (set_up_unit(setup, SERVICE_SYSTEM, false) == 0 &&
		 service_installed(SERVICE_USER, setup->settings))
		set_up_unit(setup, SERVICE_USER, true);
}

static void set_up_hook(struct setup *setup, const struct hook_site *site)
{
	const struct setup_options *o = &setup->options;
	struct setup_step s = { .kind = STEP_HOOK, .name = site->harness };
	int rc = hook_plan(&s.edit, site, setup->hook, o->undo, o->gate);

	if (o->yes && rc == 0)
		rc = edit_apply(&s.edit);
	if (!o->undo && rc == 0)
		str_set(&s.needs, site->needs);
	if (!o->undo && rc == 0 && o->gate)
		s.ungated = site_has_gate(site)
				    ? site->ungated
				    : "anything; it has no hook that can deny";
	add_step(setup, &s, rc);
}

static void set_up_hooks(struct setup *setup)
{
	bool any = false;

	EACH (site, setup->sites)
		if (site->folder && access(site->folder, F_OK) == 0) {
			set_up_hook(setup, site);
			any = true;
		}
	if (!any && !setup->options.undo)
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
	if (!is_plain_text(setup->program))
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
	const struct hook_site *only = NULL;

	*setup = (struct setup){ .options = *o, .settings = settings };
	if (sites_load(&setup->sites, settings->rules_dir) < 0 ||
	    (o->harness && !(only = sites_find(&setup->sites, o->harness))) ||
	    find_programs(setup) < 0)
		return -1;
	if (only && !only->folder)
		return error_invalid("the folder of %s is not an absolute path",
				     o->harness);
	/* The watcher is still needed if only one hook or the gate is undone.
	 */
	if (!o->no_service && !(o->undo && (only || o->gate)))
		set_up_service(setup);
	if (only)
		set_up_hook(setup, only);
	else
		set_up_hooks(setup);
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
	sites_release(&setup->sites);
	free(setup->program);
	free(setup->hook);
}
