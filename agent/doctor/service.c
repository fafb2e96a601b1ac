/* Does a watcher run, and will one after the next login? */
#include "agent/setup/service.h"

#include "agent/doctor/doctor.h"

#define SET_UP "skilltrail setup --yes"

/* It holds the program's path and the variables, which can both go stale. */
static void check_unit(struct doctor *c, enum service_kind kind,
		       const char *program)
{
	struct edit e;

	if (service_plan(&e, kind, &c->settings, program, false) < 0) {
		check_add_error(c, CHECK_BLIND);
	} else if (e.action != EDIT_NONE) {
		check_add(c, CHECK_PROBLEM,
			  "'%s' is out of date, or is for another program or "
			  "other variables; 'skilltrail setup' shows how",
			  e.path);
		check_fix(c, SET_UP);
	}
	edit_release(&e);
}

/* Returns whether systemd is in charge of the watcher. */
static bool check_systemd(struct doctor *c, enum service_kind kind,
			  const char *program)
{
	bool installed = service_installed(kind, &c->settings);
	bool enabled;

	if (!service_usable(kind)) {
		check_add(c, installed ? CHECK_BLIND : CHECK_NOTE,
			  "systemd does not answer, so %s",
			  installed
				  ? "it is not known if the service is enabled"
				  : "starting the watcher is up to you");
		return false;
	}
	enabled = service_enabled(kind, &c->settings);
	if (!enabled) {
		check_add(c, CHECK_PROBLEM, "the service is not %s",
			  installed ? "enabled" : "set up");
		check_fix(c, SET_UP);
	} else if (installed) {
		check_unit(c, kind, program);
	}
	check_pass(c, "the watcher starts at %s",
		   kind == SERVICE_SYSTEM ? "boot" : "login");
	return enabled;
}

static void check_watcher(struct doctor *c, const char *start)
{
	const struct watcher *w = &c->watcher;

	if (w->answered) {
		check_add(c, CHECK_OK, "recording (%s, pid %lld)", w->backend,
			  (long long)w->pid);
	} else if (w->pid) {
		check_add(c, CHECK_PROBLEM, "the watcher cannot write in '%s'",
			  c->settings.state_dir);
		check_fix(c, "make room there; 'skilltrail sync' gives the "
			     "cause, and the watcher goes on by itself");
	} else if (w->running) {
		check_add(c, CHECK_PROBLEM, "the watcher does not answer");
		check_fix(c, "%s", c->restart);
	} else {
		check_add(c, CHECK_PROBLEM, "no watcher is running");
		check_fix(c, "%s", start);
	}
}

void check_service(struct doctor *c)
{
	enum service_kind kind = service_installed(SERVICE_SYSTEM, &c->settings)
					 ? SERVICE_SYSTEM
					 : SERVICE_USER;
	char *program = realpath("/proc/self/exe", NULL), *start;

	c->name = "service";
	if (check_systemd(c, kind, program ? program : "skilltrail")) {
		c->restart = service_restart_command(kind, &c->settings);
		start = xformat("%s; if it stops again, 'journalctl -e -t "
				"skilltrail' says why",
				c->restart);
	} else {
		c->restart = xstrdup("stop the watcher, and start it again");
		start = service_usable(kind)
				? xstrdup(SET_UP)
				: service_by_hand(program ? program
							  : "skilltrail");
	}
	c->name = "watcher";
	check_watcher(c, start);
	free(start);
	free(program);
}
