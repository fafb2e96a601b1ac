#include "agent/doctor/doctor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wordexp.h>

#include "agent/change/quarantine.h"
#include "agent/change/sandbox.h"
#include "agent/daemon/checkpoint_send.h"
#include "agent/record/client.h"
#include "agent/revoke/resolve.h"
#include "agent/setup/hook.h"
#include "agent/setup/service.h"
#include "agent/store/blob.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/machine_name.h"
#include "agent/store/signer.h"
#include "agent/store/status.h"
#include "agent/store/version.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/os/filesystem.h"
#include "scanner/reach/harness_config.h"
#include "scanner/reach/mention.h"
#include "scanner/rule/rulebook.h"
#include "scanner/shell/shell.h"
#include "scanner/tree/ignore.h"
#include "scanner/tree/listing.h"

/* What the checks share while they run. */
struct doctor {
	struct checks *checks;
	struct settings settings;
	struct profiles profiles;
	struct hook_configs hooks;
	struct watcher watcher;
	struct store *store; /* empty if the real store cannot be opened */
	struct store_status status;
	char *restart; /* tells the user how to restart the watcher */
	const char *name, *harness; /* copied into each check that is added */
};

PRINTF(1, 0) static char *format(const char *fmt, va_list ap)
{
	struct buf text = { 0 };

	buf_vaddf(&text, fmt, ap);
	return buf_detach(&text);
}

static void push_check(struct doctor *d, enum check_state state, char *detail)
{
	PUSH(*d->checks,
	     (struct check){ d->name, d->harness ? xstrdup(d->harness) : NULL,
			     state, detail, NULL });
}

PRINTF(3, 4)
static void check_add(struct doctor *d, enum check_state state, const char *fmt,
		      ...)
{
	va_list ap;

	va_start(ap, fmt);
	push_check(d, state, format(fmt, ap));
	va_end(ap);
}

/* Adds a passed check, unless one of this name and harness has failed. */
PRINTF(2, 3) static void check_pass(struct doctor *d, const char *fmt, ...)
{
	va_list ap;

	EACH (check, *d->checks)
		if (check->state > CHECK_NOTE && str_eq(check->name, d->name) &&
		    str_eq(check->harness, d->harness))
			return;
	va_start(ap, fmt);
	push_check(d, CHECK_OK, format(fmt, ap));
	va_end(ap);
}

/* Sets the fix of the check that was added last. */
PRINTF(2, 3) static void check_fix(struct doctor *d, const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	d->checks->v[d->checks->n - 1].fix = format(fmt, ap);
	va_end(ap);
}

/* Sets a fix that runs `command` on `path`. */
static void check_fix_on(struct doctor *d, const char *command,
			 const char *path)
{
	struct buf word = { 0 };

	shell_quote(&word, span_of(path));
	check_fix(d, "%s %s", command, buf_str(&word));
	buf_release(&word);
}

/* Takes the pending error, and adds a check with its message. */
static void check_add_error(struct doctor *d, enum check_state state)
{
	char *message = error_take_message();

	check_add(d, state, "%s", message);
	free(message);
}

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
	struct rulebook book;
	struct ignore ignore;
	struct keywords keywords;

	if (!profiles_ok) {
		profiles_release(&d->profiles);
		profiles_load(&d->profiles, NULL);
	}
	check_loaded(d, ignore_load(&ignore, dir));
	check_loaded(d, rulebook_load(&book, dir));
	check_loaded(d, keywords_load(&keywords, dir));
	if (hook_configs_load(&d->hooks, dir) < 0) {
		/* Hooks come from the profiles too: report a bad one once. */
		if (profiles_ok)
			check_loaded(d, -1);
		error_clear();
		hook_configs_release(&d->hooks);
		hook_configs_load(&d->hooks, NULL);
	}
	ignore_release(&ignore);
	rulebook_release(&book);
	keywords_release(&keywords);
}

/* The watcher reads its settings and these rules only when it starts. */
static void check_settings_current(struct doctor *d)
{
	static const char *const names[] = { "config.yaml", "rules/ignore.yaml",
					     "rules/anchors.yaml",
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

/* One harness's hook, while it is being checked. */
struct hook_probe {
	const struct hook_config *config;
	struct hook_entry entry;
	struct harness_config harness; /* as read in this directory */
};

static void fix_by_setup(struct doctor *d, const struct hook_probe *p)
{
	check_fix(d, "%sskilltrail setup --yes --no-service --harness %s",
		  p->entry.command && !p->entry.ours
			  ? "correct that command, or remove it and run: "
			  : "",
		  p->config->harness);
}

static char *search_path(const char *name)
{
	struct span rest = span_of(getenv("PATH")), dir;

	while (span_cut(&rest, ':', &dir)) {
		char *path = xformat("%.*s/%s", (int)dir.n, dir.p, name);

		if (access(path, X_OK) == 0)
			return path;
		free(path);
	}
	return xstrdup(name);
}

/* The path by which a command runs the hook, or NULL if that is unclear. */
static char *hook_program(const char *command)
{
	char *program = NULL;
	wordexp_t words;

	if (wordexp(command, &words, WRDE_NOCMD) != 0)
		return NULL;
	for (size_t i = 0; i < words.we_wordc && !program; i++)
		if (str_eq(words.we_wordv[i], HOOK_NAME))
			program = search_path(HOOK_NAME);
		else if (str_eq(path_base(words.we_wordv[i]), HOOK_NAME))
			program = xstrdup(words.we_wordv[i]);
	wordfree(&words);
	return program;
}

/*
 * Follows a dotted key of the profile's `hook`. A part of the form
 * "{file}:EVENT:{place}" is filled in after the key is split, since a path has
 * dots.
 */
static json_object *setting_at(const struct hook_probe *p, json_object *o,
			       const char *key, const char *file)
{
	struct span rest = span_of(key), part;

	while (o && span_cut(&rest, '.', &part)) {
		char *name = span_dup(part), *event = NULL;

		if (span_starts(part, "{file}:") &&
		    span_ends(part, ":{place}")) {
			event = span_dup(span_between(part, ":", ":"));
			free(name);
			name = xformat("%s:%s:%zu:%zu", file, event,
				       p->entry.group, p->entry.index);
		}
		o = json_object_object_get(o, name);
		free(event);
		free(name);
	}
	return o;
}

/* The value of a key in the last settings file that has it, or NULL. */
static json_object *setting_value(const struct hook_probe *p, const char *key,
				  const char **file)
{
	char *real = path_real_dir(p->config->file);
	json_object *value = NULL;

	for (size_t i = p->harness.files.n; i > 0 && !value; i--) {
		const struct settings_file *settings =
			&p->harness.files.v[i - 1];

		value = setting_at(p, settings->root, key, p->config->file);
		value = value ? value
			      : setting_at(p, settings->root, key, real);
		*file = settings->path;
	}
	free(real);
	return value;
}

static bool has_value(json_object *value, const char *text)
{
	JSON_EACH (item, value)
		if (json_is(item.v, "", text))
			return true;
	return str_eq(json_object_get_string(value), text);
}

static void check_hook_switches(struct doctor *d, const struct hook_probe *p)
{
	const char *variable = getenv("SKILLTRAIL_DISABLE"), *file = "";

	EACH (s, p->config->switches)
		if (has_value(setting_value(p, s->key, &file),
			      str_eq(s->off, "{command}") ? p->entry.command
							  : s->off)) {
			/* The user sees only the part after any placeholder. */
			const char *key = strstr(s->key, "}.");

			key = key ? key + 2 : s->key;
			check_add(d, CHECK_PROBLEM,
				  "switched off by '%s' in '%s'", key, file);
			check_fix(d, "take that setting out");
		}
	if (variable && *variable && !str_eq(variable, "0")) {
		check_add(d, CHECK_PROBLEM,
			  "switched off by SKILLTRAIL_DISABLE");
		check_fix(d, "unset SKILLTRAIL_DISABLE");
	}
}

static bool hook_is_trusted(const struct hook_probe *p)
{
	const struct hook_config *config = p->config;
	bool trusted = !config->trusted_by && !config->trusted_in;
	struct buf list = { 0 };
	const char *file;

	if (config->trusted_by) {
		json_object *value =
			setting_value(p, config->trusted_by, &file);

		trusted = value && !has_value(value, "false");
	}
	if (config->trusted_in &&
	    file_read(config->trusted_in, &list, MIB) == 0)
		trusted |= span_has(buf_span(&list), HOOK_NAME);
	buf_release(&list);
	return trusted;
}

static void check_installed_hook(struct doctor *d, struct hook_probe *p)
{
	const struct hook_config *config = p->config;
	const struct profile *profile =
		profile_named(&d->profiles, config->harness);
	char *program = config->plugin ? xstrdup(p->entry.command)
				       : hook_program(p->entry.command);
	char *cwd = getcwd(NULL, 0);
	struct project project;

	if (!program) {
		check_add(d, CHECK_BLIND,
			  "cannot tell what this command in '%s' runs: %s",
			  config->file, p->entry.command);
	} else if (access(program, X_OK) < 0) {
		check_add(d, CHECK_PROBLEM, "'%s' cannot run '%s': %s",
			  config->file, program, strerror(errno));
		fix_by_setup(d, p);
	}
	project_init(&project, cwd ? cwd : "/", false);
	if (profile)
		harness_config_init(&p->harness, &project, profile);
	EACH (error, p->harness.errors) {
		check_add(d, CHECK_BLIND, "cannot read %s", *error);
		check_fix(d, "mend that file");
	}
	check_hook_switches(d, p);
	if (!hook_is_trusted(p)) {
		check_add(d, CHECK_PROBLEM, "not trusted yet");
		check_fix(d, "%s",
			  config->needs ? config->needs : "trust it there");
	}
	harness_config_release(&p->harness);
	project_release(&project);
	free(cwd);
	free(program);
}

/* Will a harness run the hook? */
static void check_hook(struct doctor *d, const struct hook_config *config)
{
	struct hook_probe p = { .config = config };

	d->name = "hook";
	d->harness = config->harness;
	if (hook_find(config, &p.entry) < 0) {
		check_add_error(d, CHECK_PROBLEM);
		check_fix(d, "mend that file");
	} else if (!p.entry.command) {
		check_add(d, CHECK_PROBLEM, "not installed");
		fix_by_setup(d, &p);
	} else {
		check_installed_hook(d, &p);
	}
	check_pass(d, "in %s%s", config->file,
		   p.entry.gate ? ", with the gate" : "");
	d->harness = NULL;
	free(p.entry.command);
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

struct credential_search {
	struct doctor *doctor;
	struct ignore ignore;
	struct table seen; /* keyed by a hash or a skill, and a path */
	struct buf content;
	bool unread; /* some stored file could not be searched */
};

static bool first_visit(struct credential_search *search, struct span id,
			const char *path)
{
	struct buf key = { 0 };
	bool added;

	buf_add(&key, id);
	buf_adds(&key, path);
	added = table_add(&search->seen, buf_span(&key));
	buf_release(&key);
	return added;
}

static void report_credential(struct credential_search *search,
			      const struct version *v, const char *file)
{
	/* Other versions of a file such as .npmrc may have no secret. */
	bool by_name = ignore_credential(&search->ignore, path_base(file),
					 span_of(""));
	struct store *store = search->doctor->store;
	struct buf subject = { 0 }, words = { 0 };
	struct version latest, at_path;

	if (by_name && !first_visit(search, KEY(v->skill), file))
		return;
	/* Name the skill by its path, unless another has lain there since. */
	version_latest(store, v->skill, &latest);
	version_at_path(store, latest.path, &at_path);
	buf_adds(&subject,
		 at_path.skill == v->skill ? latest.path : latest.name);
	version_release(&latest);
	version_release(&at_path);
	if (!by_name)
		buf_addf(&subject, "@%lld", (long long)v->number);
	shell_quote(&words, buf_span(&subject));
	buf_adds(&words, *file == '-' ? " ./" : " ");
	shell_quote(&words, span_of(file));
	check_add(search->doctor, CHECK_PROBLEM,
		  "an earlier release stored the content of '%s' in %s@%lld",
		  file, v->name, (long long)v->number);
	check_fix(search->doctor, "skilltrail forget %s --yes",
		  buf_str(&words));
	buf_release(&subject);
	buf_release(&words);
}

static void search_file(struct credential_search *search,
			const struct version *v, const struct tree_file *f)
{
	enum blob_fault fault;

	if (f->type != TREE_FILE || !f->size ||
	    !first_visit(search, digest_span(&f->hash), f->path))
		return;
	fault = blob_read(search->doctor->store, &f->hash, &search->content);
	if (fault)
		search->unread |= fault != BLOB_FORGOTTEN;
	else if (ignore_credential(&search->ignore, path_base(f->path),
				   buf_span(&search->content)))
		report_credential(search, v, f->path);
}

/* Stops at the first tree of format 2, as no older one comes after that. */
static bool search_entry(void *context, const struct entry *e)
{
	struct credential_search *search = context;
	struct version_files files = { 0 };
	struct version v;
	bool older;

	if (version_from_entry(&v, e))
		search->unread |= version_read_files(search->doctor->store, &v,
						     &files) < 0;
	older = !files.tree.folders.n;
	for (size_t i = 0; older && i < files.tree.n; i++)
		search_file(search, &v, &files.tree.v[i]);
	version_files_release(&files);
	version_release(&v);
	return older;
}

/* Finds credential files whose content was stored in format 1. */
static void check_credentials(struct doctor *d)
{
	struct credential_search search = { .doctor = d };

	d->name = "credentials";
	if (ignore_load(&search.ignore, d->settings.rules_dir) == 0)
		chain_each(d->store, 0, search_entry, &search);
	else
		search.unread = true;
	if (search.unread || store_failed(d->store))
		check_add(d, CHECK_BLIND,
			  "not every stored file could be searched for "
			  "credentials");
	check_pass(d, "the record holds no credential file");
	ignore_release(&search.ignore);
	table_release(&search.seen, NULL);
	buf_release(&search.content);
}

/* How long to wait for a checkpoint that is being delivered just now. */
#define DELIVERY_WAIT (3 * SECOND)
#define DELIVERY_POLL 50

/* The head may have gone out with entries newer than our view of the store. */
static bool is_delivered(const struct doctor *d, const struct delivery *last)
{
	struct head head = chain_head(d->store);

	return delivery_covers(last, &head) ||
	       (d->watcher.running && last->time >= d->watcher.since &&
		last->head.seq > head.seq);
}

/* Has a running watcher yet to try delivering the latest checkpoint? */
static bool delivery_pending(const struct doctor *d,
			     const struct delivery *last)
{
	if (!d->watcher.running)
		return false;
	if (last->failure)
		return last->tried < d->watcher.since;
	return !is_delivered(d, last) ||
	       !checkpoint_sender_running(d->settings.state_dir);
}

/* Are checkpoints getting out by checkpoint_command? */
static void check_delivery(struct doctor *d)
{
	int64_t until = clock_steady() + DELIVERY_WAIT;
	struct delivery last;

	if (!d->settings.checkpoint_command || !chain_head(d->store).seq)
		return;
	d->name = "checkpoints";
	delivery_read(&last, &d->settings);
	while (delivery_pending(d, &last) && clock_steady() < until) {
		poll(NULL, 0, DELIVERY_POLL);
		delivery_release(&last);
		delivery_read(&last, &d->settings);
	}
	if (d->watcher.running &&
	    !checkpoint_sender_running(d->settings.state_dir)) {
		check_add(d, CHECK_PROBLEM,
			  "the watcher has no process for checkpoint_command: "
			  "that has ended, or the watcher is older than the "
			  "setting or than this release");
		check_fix(d, "%s", d->restart);
	} else if (is_delivered(d, &last)) {
		check_add(d, CHECK_OK, "entry %lld was delivered at %s",
			  (long long)last.head.seq,
			  clock_local(last.time, "%F %R").s);
	} else if (last.failure) {
		check_add(d, CHECK_PROBLEM,
			  "none has got out since %s; checkpoint_command %s%s",
			  clock_local(last.failing_since, "%F %R").s,
			  last.offline ? "may not use the network, and " : "",
			  last.failure);
		if (last.offline)
			check_fix(
				d,
				"skilltrail setup --yes; if that changes "
				"nothing, allow AF_INET and AF_INET6 wherever "
				"you have set RestrictAddressFamilies");
		else
			check_fix(d,
				  "correct the command or its receiver; it is "
				  "tried again each minute, and at once after "
				  "this: %s",
				  d->restart);
	} else if (!d->watcher.running) {
		check_add(d, CHECK_PROBLEM,
			  "the latest entries have not been delivered, and "
			  "only the watcher runs checkpoint_command");
		check_fix(d, "start the watcher");
	} else {
		check_add(d, CHECK_BLIND,
			  "checkpoint_command has yet to take the latest "
			  "checkpoint, and is given a minute");
		check_fix(d,
			  "ask again in a minute; if you have changed the "
			  "command: %s",
			  d->restart);
	}
	delivery_release(&last);
}

#define WATCHES "max_user_watches"
#define INSTANCES "max_user_instances"

/* What to do about each lasting gap. check_watches() handles `degraded`. */
static const struct gap_fix {
	const char *cause;
	enum check_state state;
	const char *fix;
} gap_fixes[] = {
	{ "unreadable", CHECK_PROBLEM, "make it readable, or move it away" },
	{ "not-walked", CHECK_PROBLEM,
	  "raise the depth setting, or add the folder to roots, or to "
	  "rules/ignore.yaml if it has no skills" },
	{ "partial", CHECK_PROBLEM,
	  "make all of it readable, and list its bulky folders in "
	  "rules/ignore.yaml" },
	{ "set-aside", CHECK_PROBLEM,
	  "give it more memory, then: skilltrail sync --retry" },
	{ "stalled", CHECK_PROBLEM,
	  "remove that cause, then: skilltrail sync" },
	{ "polling", CHECK_NOTE, NULL },
};

static void check_covered(struct doctor *d, const char *root)
{
	if (!d->watcher.answered || root_known(d->store, root) ||
	    access(root, F_OK) < 0)
		return;
	check_add(d, CHECK_PROBLEM, "the watcher does not cover '%s'", root);
	check_fix(d, "add it to the roots setting, then %s", d->restart);
}

static void check_roots(struct doctor *d)
{
	long long skills = d->status.skills, roots = 0;
	long long uncovered = d->status.uncovered;

	d->name = "roots";
	if (!store_exists(d->store))
		return;
	EACH (profile, d->profiles)
		EACH (root, profile->roots)
			check_covered(d, *root);
	EACH (root, d->settings.roots) {
		check_covered(d, *root);
		if (!strchr(*root, '*') && access(*root, F_OK) < 0)
			check_add(d, CHECK_NOTE, "'%s' is not there", *root);
	}
	EACH (gap, d->status.coverage)
		for (const struct gap_fix *f = gap_fixes;
		     f < gap_fixes + LEN(gap_fixes); f++) {
			if (!str_eq(gap->cause, f->cause))
				continue;
			check_add(d, f->state, "%s: %s%s%s", f->cause,
				  gap->path, *gap->path ? ": " : "",
				  gap->detail);
			if (f->fix)
				check_fix(d, "%s", f->fix);
		}
	EACH (root, d->status.roots)
		roots += root->skills > 0;
	if (uncovered) {
		check_add(d, CHECK_NOTE,
			  "skills under a root that is no longer set: %lld",
			  uncovered);
		check_fix(d,
			  "to watch them again, add it to the roots setting");
	}
	if (skills == uncovered) {
		check_add(d, CHECK_BLIND, "no root has a skill");
		check_fix(d, "if yours are not where 'skilltrail status --all' "
			     "looks, add their folder to the roots setting");
	}
	check_pass(d, "%lld skill%s in %lld root%s", skills - uncovered,
		   plural(skills - uncovered), roots, plural(roots));
}

static void check_readers(struct doctor *d)
{
	d->name = "reader";
	EACH (p, d->profiles) {
		const struct reader_status *reader = NULL;

		EACH (status, d->status.readers)
			if (!reader && str_eq(status->harness, p->name))
				reader = status;
		d->harness = p->name;
		if (reader && reader->blind_on) {
			check_add(d, CHECK_PROBLEM, "cannot make sense of '%s'",
				  reader->blind_on);
			check_fix(d, "upgrade skilltrail; until then this "
				     "harness's writes have no writer");
		} else if (reader) {
			check_add(d, CHECK_OK, "%lld transcript%s",
				  (long long)reader->transcripts,
				  plural(reader->transcripts));
		} else if (store_exists(d->store) && p->transcripts.n &&
			   p->home && access(p->home, F_OK) == 0) {
			check_add(d, CHECK_NOTE, "no transcript found yet");
		}
	}
	d->harness = NULL;
}

/* Sets a fix that multiplies one of the kernel's inotify limits by four. */
static void fix_limit(struct doctor *d, const char *name)
{
	char *path = xformat("/proc/sys/fs/inotify/%s", name);
	struct buf text = { 0 };
	int64_t limit = 0;

	if (file_read(path, &text, 64) == 0)
		span_number(span_trim(buf_span(&text)), &limit);
	check_fix(d,
		  "echo fs.inotify.%s=%lld | sudo tee -a "
		  "/etc/sysctl.d/60-inotify.conf && sudo sysctl --system",
		  name, (long long)MIN(MAX(4 * limit, 512), INT32_MAX));
	buf_release(&text);
	free(path);
}

static void check_degraded(struct doctor *d, struct span detail)
{
	check_add(d, CHECK_PROBLEM, "%s", detail.p);
	if (span_has(detail, WATCHES))
		fix_limit(d, WATCHES);
	else if (span_has(detail, INSTANCES))
		fix_limit(d, INSTANCES);
	else if (span_has(detail, "max_watches"))
		check_fix(d, "raise the max_watches setting, then %s",
			  d->restart);
	else if (span_has(detail, "fanotify"))
		check_fix(d, "skilltrail setup --fanotify --yes");
	else
		check_fix(d, "%s", d->restart);
}

static void check_watches(struct doctor *d)
{
	d->name = "watches";
	if (d->settings.backend == BACKEND_POLL) {
		check_add(d, CHECK_NOTE, "all is polled, as the settings ask");
		return;
	}
	EACH (note, d->status.coverage)
		if (d->watcher.running && str_eq(note->cause, "degraded"))
			check_degraded(d, span_of(note->detail));
	/* Other programs count towards the limits, so only a try tells. */
	if (!d->watcher.running) {
		int fd = inotify_init1(IN_CLOEXEC);

		if (fd < 0 || (inotify_add_watch(fd, "/", IN_DELETE_SELF) < 0 &&
			       errno == ENOSPC)) {
			const char *name = fd < 0 ? INSTANCES : WATCHES;

			check_add(d, CHECK_PROBLEM,
				  "a watcher would have to poll: fs.inotify.%s "
				  "reached",
				  name);
			fix_limit(d, name);
		}
		file_close(fd);
	}
	check_pass(d, "no limit is reached");
}

/* A copy lies in a folder for its skill, in a folder for its operation. */
#define COPY_DEPTH 3

static void check_copy(struct doctor *d, const struct revocations *list,
		       const struct quarantined_copy *copy, const char *dir)
{
	const struct revocation *r =
		revocations_find(list, copy->op->revocation);
	long long id = copy->op->revocation;
	struct resolution now = { 0 };
	struct version v = { 0 };

	if (!revocation_in_force(r) &&
	    version_get(d->store, copy->part->skill, copy->part->prior_version,
			&v))
		resolve_version(d->store, list, &v, &now);
	if (now.state == RESOLVE_REFUSED)
		r = now.revocation;
	if (revocation_in_force(r)) {
		id = r->id;
		check_add(d, CHECK_NOTE,
			  "'%s' is held at '%s' under revocation %lld (%s)",
			  copy->part->path, dir, id, revocation_label(r));
	} else {
		check_add(d, CHECK_PROBLEM,
			  "'%s' is still held at '%s', though revocation %lld "
			  "is no longer in force",
			  copy->part->path, dir, id);
	}
	check_fix(d, "skilltrail revoke --undo %lld", id);
	version_release(&v);
}

/* Walks the quarantine. `known` maps folders to the copies on record. */
static void check_quarantine_folder(struct doctor *d,
				    const struct revocations *list,
				    const struct table *known, const char *path,
				    int depth)
{
	const struct quarantined_copy *copy = table_get(known, span_of(path));
	struct listing names = { 0 };
	int dir = -1;

	if (copy) {
		check_copy(d, list, copy, path);
	} else if (depth == COPY_DEPTH ||
		   ((dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) <
			    0 &&
		    errno == ENOTDIR)) {
		check_add(d, CHECK_PROBLEM,
			  "'%s' is in quarantine, but the record does not say "
			  "why, or where it came from",
			  path);
		check_fix(d, "look it over, then move it back by hand or "
			     "delete it");
	} else if (dir < 0 ? errno != ENOENT : listing_read(&names, dir) < 0) {
		check_add(d, CHECK_BLIND, "cannot list '%s': %s", path,
			  strerror(errno));
	}
	file_close(dir);
	EACH (name, names) {
		char *below = path_join(path, name->name);

		check_quarantine_folder(d, list, known, below, depth + 1);
		free(below);
	}
	listing_release(&names);
}

/* Lists files that an undo set aside, since others had taken their place. */
static void check_set_aside(struct doctor *d, const struct operation *op,
			    const char *dir)
{
	struct stat st;

	EACH (part, op->parts)
		EACH (step, part->steps) {
			if (!op->revocation || !step->to ||
			    !path_below(step->to, dir) ||
			    lstat(step->to, &st) < 0)
				continue;
			check_add(d, CHECK_NOTE,
				  "files of '%s' were set aside at '%s' when "
				  "revocation %lld let them out, since others "
				  "lay in their place",
				  part->path, step->to,
				  (long long)op->revocation);
			check_fix(d, "copy back what you need, and delete the "
				     "rest");
		}
}

/* What is still in quarantine, and how does it come back? */
static void check_quarantine(struct doctor *d)
{
	char *state_dir = path_real(d->settings.state_dir);
	char *quarantine = path_join(state_dir, QUARANTINE_AREA);
	char *aside = path_join(state_dir, DISPLACED_AREA);
	struct revocations list = { 0 };
	struct table known = { 0 };
	size_t before = d->checks->n;
	struct quarantined_copies copies;

	d->name = "quarantine";
	revocations_get(d->store, &list);
	quarantined_copies_get(d->store, &copies);
	EACH (copy, copies) {
		char *dir = quarantined_copy_folder(copy);

		table_put(&known, span_of(dir), copy);
		free(dir);
	}
	check_quarantine_folder(d, &list, &known, quarantine, 0);
	EACH (op, copies.operations)
		check_set_aside(d, op, aside);
	if (d->checks->n == before)
		check_pass(d, "nothing is held");
	table_release(&known, NULL);
	quarantined_copies_release(&copies);
	revocations_release(&list);
	free(aside);
	free(quarantine);
	free(state_dir);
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
	EACH (config, d->hooks)
		if (hook_config_in_use(config))
			check_hook(d, config);
	check_store(d);
	check_machine(d);
	check_keys(d);
	check_credentials(d);
	check_delivery(d);
	check_roots(d);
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
	profiles_release(&d->profiles);
	settings_release(&d->settings);
	return 0;
}

void checks_release(struct checks *checks)
{
	EACH (check, *checks) {
		free(check->harness);
		free(check->detail);
		free(check->fix);
	}
	free(checks->v);
}
