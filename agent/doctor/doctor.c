#include "agent/doctor/doctor.h"

#include <sys/stat.h>
#include <unistd.h>

#include "agent/change/sandbox.h"
#include "agent/doctor/check.h"
#include "agent/revoke/resolve.h"
#include "agent/setup/service.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/machine_name.h"
#include "agent/store/revocation.h"
#include "agent/store/signer.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/os/filesystem.h"
#include "scanner/pack/record_rule.h"
#include "scanner/reach/mention.h"
#include "scanner/rule/traits.h"
#include "scanner/shell/shell.h"
#include "scanner/tree/ignore.h"

/* Adds a problem if a loader of settings or rules has returned -1. */
static int check_loaded(struct doctor *d, int rc)
{
	if (rc == 0)
		return 0;
	check_add_error(d, CHECK_PROBLEM);
	check_fix(d, "correct that, or remove it; see skilltrail-config(5) and "
		     "skilltrail-rules(5)");
	return -1;
}

/* Where the user's rules do not load, later checks use the built-in ones. */
static void check_rules(struct doctor *d)
{
	const char *dir = d->settings.rules_dir;
	bool profiles_ok =
		check_loaded(d, profiles_load(&d->profiles, dir)) == 0;
	struct trait_rules traits;
	struct record_rules records;
	struct ignore ignore;
	struct keywords keywords;

	if (!profiles_ok) {
		profiles_release(&d->profiles);
		profiles_load(&d->profiles, NULL);
	}
	check_loaded(d, ignore_load(&ignore, dir));
	check_loaded(d, record_rules_load(&records, dir));
	check_loaded(d, trait_rules_load(&traits, dir));
	check_loaded(d, keywords_load(&keywords, dir));
	if (hook_configs_load(&d->hooks, dir) < 0) {
		/* Hooks come from the profiles too: report a bad one once. */
		if (profiles_ok)
			check_loaded(d, -1);
		error_clear();
		hook_configs_release(&d->hooks);
		hook_configs_load(&d->hooks, NULL);
	}
	check_loaded(d, version_sources_load(&d->versions,
					     profiles_ok ? dir : NULL));
	ignore_release(&ignore);
	record_rules_release(&records);
	trait_rules_release(&traits);
	keywords_release(&keywords);
}

/* The watcher reads its settings and these rules only when it starts. */
static void check_settings_current(struct doctor *d)
{
	static const char *const names[] = { "config.yaml", "rules/ignore.yaml",
					     "rules/anchors.yaml",
					     "rules/packs.yaml",
					     "rules/harnesses/*.yaml" };
	struct strings files = { 0 };
	struct stat st;

	for (size_t i = 0; i < LEN(names); i++) {
		char *pattern = path_join(d->settings.config_dir, names[i]);

		path_glob_last(pattern, &files);
		free(pattern);
	}
	EACH (file, files)
		if (d->watcher.since && stat(*file, &st) == 0 &&
		    clock_ms(st.st_ctim) > d->watcher.since) {
			check_add(d, CHECK_PROBLEM,
				  "'%s' has changed since the watcher read it",
				  *file);
			check_fix(d, "%s", d->restart);
		}
	strings_release(&files);
}

#define SET_UP "skilltrail setup --yes"

/* Returns whether systemd is in charge of the watcher. */
static bool check_systemd(struct doctor *d, enum service_kind kind,
			  const char *program)
{
	bool installed = service_installed(kind, &d->settings);
	bool enabled;

	if (!service_usable(kind)) {
		check_add(d, installed ? CHECK_BLIND : CHECK_NOTE,
			  "systemd does not answer, so %s",
			  installed
				  ? "it is not known if the service is enabled"
				  : "starting the watcher is up to you");
		return false;
	}
	enabled = service_enabled(kind, &d->settings);
	if (!enabled) {
		check_add(d, CHECK_PROBLEM, "the service is not %s",
			  installed ? "enabled" : "set up");
		check_fix(d, SET_UP);
	} else if (installed) {
		struct edit e;

		/* The program's path and the variables can go stale. */
		if (service_plan(&e, kind, &d->settings, program, false) < 0) {
			check_add_error(d, CHECK_BLIND);
		} else if (e.action != EDIT_NONE) {
			check_add(d, CHECK_PROBLEM,
				  "'%s' is out of date, or is for another "
				  "program or other variables; 'skilltrail "
				  "setup' shows how",
				  e.path);
			check_fix(d, SET_UP);
		}
		edit_release(&e);
	}
	check_pass(d, "the watcher starts at %s",
		   kind == SERVICE_SYSTEM ? "boot" : "login");
	return enabled;
}

/* Does a watcher run, and will one start at the next login? */
static void check_service(struct doctor *d)
{
	enum service_kind kind = service_installed(SERVICE_SYSTEM, &d->settings)
					 ? SERVICE_SYSTEM
					 : SERVICE_USER;
	char *self = realpath("/proc/self/exe", NULL), *start;
	const char *program = self ? self : "skilltrail";
	const struct watcher *w = &d->watcher;

	d->name = "service";
	if (check_systemd(d, kind, program)) {
		d->restart = service_restart_command(kind, &d->settings);
		start = xformat("%s; if it stops again, 'journalctl -e -t "
				"skilltrail' says why",
				d->restart);
	} else {
		d->restart = xstrdup("stop the watcher, and start it again");
		start = service_usable(kind) ? xstrdup(SET_UP)
					     : service_by_hand(program);
	}
	d->name = "watcher";
	if (w->answered) {
		check_add(d, CHECK_OK, "recording (%s, pid %lld)", w->backend,
			  (long long)w->pid);
	} else if (w->pid) {
		check_add(d, CHECK_PROBLEM, "the watcher cannot write in '%s'",
			  d->settings.state_dir);
		check_fix(d, "make room there; 'skilltrail sync' gives the "
			     "cause, and the watcher goes on by itself");
	} else if (w->running) {
		check_add(d, CHECK_PROBLEM, "the watcher does not answer");
		check_fix(d, "%s", d->restart);
	} else {
		check_add(d, CHECK_PROBLEM, "no watcher is running");
		check_fix(d, "%s", start);
	}
	free(start);
	free(self);
}

/* `command` is the chmod that makes the path private. */
static void check_private(struct doctor *d, const char *path,
			  const char *command)
{
	struct stat st;

	if (stat(path, &st) < 0 || !(st.st_mode & (S_IRWXG | S_IRWXO)))
		return;
	check_add(d, CHECK_PROBLEM, "'%s' is open to other users", path);
	check_fix_on(d, command, path);
}

static void check_store(struct doctor *d)
{
	const char *dir = d->settings.state_dir;
	struct revocation_status r = { 0 };

	d->name = "store";
	d->store = store_open_reader(dir);
	if (d->store) {
		status_get(&d->status, d->store);
		revocation_status_get(&r, d->store);
	}
	if (!d->store || store_failed(d->store)) {
		check_add_error(d, CHECK_PROBLEM);
		check_fix(d, "see RECOVERY in skilltrail(7)");
		store_close(d->store);
		d->store = store_open_empty(dir);
	} else if (!store_exists(d->store)) {
		check_add(d, CHECK_BLIND, "nothing has been recorded yet");
		check_fix(d, "skilltrail sync");
	} else if (store_outdated(d->store) && d->watcher.running) {
		check_add(d, CHECK_PROBLEM,
			  "the watcher is of an earlier release, and keeps "
			  "the store in an older format");
		check_fix(d, "%s", d->restart);
	} else if (access(dir, W_OK) < 0) {
		check_add(d, CHECK_PROBLEM, "'%s' cannot be written", dir);
		check_fix_on(d, "chmod 700", dir);
	}
	check_private(d, dir, "chmod 700");
	if (r.unfinished.id) {
		check_add(d, CHECK_PROBLEM, "%s %s has not ended",
			  r.unfinished.action, r.unfinished.subject);
		check_fix(d, "skilltrail sync");
	}
	check_pass(d, "%s opens; 'skilltrail verify' checks all of it", dir);
	revocation_status_release(&r);
}

static void check_key(struct doctor *d, const char *name, const char *fault)
{
	char *path = path_join(d->settings.state_dir, name);

	if (fault) {
		check_add(d, CHECK_PROBLEM, "'%s' is %s", path, fault);
		check_fix(d, "put it back from a backup, or have 'skilltrail "
			     "sync' start a new one");
	}
	check_private(d, path, "chmod 600");
	free(path);
}

static void check_keys(struct doctor *d)
{
	bool pinned = !d->settings.public_keys.n;
	struct public_keys history = { 0 };
	struct public_key public;

	d->name = "keys";
	if (!signer_public(d->store, &public))
		return;
	check_key(d, FINGERPRINT_KEY_FILE, fingerprint_key_check(d->store));
	check_key(d, SIGNER_FILE, signer_check(d->store));
	signer_history(d->store, &history);
	EACH (key, history)
		EACH (pin, d->settings.public_keys)
			pinned |= public_key_eq(key, pin);
	free(history.v);
	if (!pinned) {
		check_add(d, CHECK_PROBLEM,
			  "the public_keys setting has no key of this record");
		check_fix(d, "if you started this record yourself, add what "
			     "'skilltrail checkpoint --public-key' prints");
	}
	check_pass(d, "the fingerprint and signing keys are those on record");
}

/* Which record does this machine keep, if other machines share the home? */
static void check_machine(struct doctor *d)
{
	const struct settings *s = &d->settings;
	const char *type = filesystem_remote_type(s->state_dir);
	struct machine_name name = machine_name(), owner;
	bool owned = machine_owner(s->usual_state_dir, &owner);

	d->name = "filesystem";
	if (!str_eq(s->state_dir, s->usual_state_dir)) {
		char *path = path_join(s->usual_state_dir, MACHINE_FILE);
		struct buf word = { 0 };

		check_add(
			d, CHECK_NOTE,
			"the home is shared, and %s belongs to the machine %s; "
			"this one has its own record and revocations, in %s",
			s->usual_state_dir,
			owned ? owner.s : "that next uses it", s->state_dir);
		shell_quote(&word, span_of(path));
		if (owned)
			check_fix(d,
				  "only if that machine is gone, or is this "
				  "one under an old name: stop the watcher, "
				  "and run: echo %s >%s",
				  name.s, buf_str(&word));
		buf_release(&word);
		free(path);
	} else if (owned) {
		check_add(d, CHECK_NOTE,
			  "%s is on %s, and is kept to this machine, %s; any "
			  "other that shares the home has its own record and "
			  "revocations",
			  s->state_dir, type ? type : "a local disk", name.s);
	}
}

/* Can the sandbox be made, in which replays and a rebuild's test run? */
static void check_sandbox(struct doctor *d)
{
	const struct runner *configured = &d->settings.runner;
	struct runner runner = { .command = (char *)"true",
				 .timeout = 10 * SECOND,
				 .memory = configured->memory,
				 .mounts = configured->mounts };
	struct sandbox box;
	bool needed = configured->command || d->settings.rebuild_test;

	d->name = "sandbox";
	sandbox_init(&box, &runner, NULL);
	if (sandbox_run(&box) == 0) {
		check_add(d, CHECK_OK, "bubblewrap can make one");
	} else {
		struct span log = span_trim(buf_span(&box.log));

		check_add(
			d, needed ? CHECK_PROBLEM : CHECK_NOTE,
			"no replay and no test of a rebuild can run: %s%s%.*s",
			box.failure, log.n ? "; it said: " : "", (int)log.n,
			log.p);
		check_fix(d, "%s",
			  box.fix ? box.fix
				  : "see \"The sandbox\" in skilltrail(7)");
	}
	sandbox_release(&box);
}

/* check_store() reports a store that cannot be opened. */
static bool is_anything_revoked(const struct settings *settings)
{
	struct store *s = store_open_reader(settings->state_dir);
	bool any = s && revocations_any_in_force(s);

	store_close(s);
	error_clear();
	return any;
}

int doctor_run(struct checks *checks)
{
	struct doctor doctor = { .checks = checks, .name = "settings" };
	struct doctor *d = &doctor;
	int rc = settings_load(&d->settings);

	*checks = (struct checks){ 0 };
	if (!d->settings.rules_dir) {
		settings_release(&d->settings);
		return -1;
	}
	check_loaded(d, rc);
	check_rules(d);
	d->watcher = client_wait(&d->settings);
	check_service(d);
	d->name = "settings";
	check_settings_current(d);
	check_pass(d, "nothing wrong in %s", d->settings.config_dir);
	d->revoked = is_anything_revoked(&d->settings);
	EACH (config, d->hooks)
		if (hook_config_in_use(config))
			check_hook(d, config);
	check_versions(d);
	check_store(d);
	check_machine(d);
	check_keys(d);
	check_credentials(d);
	check_delivery(d);
	check_roots(d);
	check_repositories(d);
	check_readers(d);
	check_watches(d);
	check_quarantine(d);
	check_sandbox(d);
	/* Each error that matters has become a check. */
	error_clear();

	free(d->restart);
	status_release(&d->status);
	store_close(d->store);
	hook_configs_release(&d->hooks);
	version_sources_release(&d->versions);
	profiles_release(&d->profiles);
	settings_release(&d->settings);
	return 0;
}
