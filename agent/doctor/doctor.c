#include "agent/doctor/doctor.h"
#include "agent/doctor/quarantine.h"
#include "agent/doctor/sandbox.h"

#include <sys/stat.h>
#include <unistd.h>

#include "agent/revoke/resolve.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/signer.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/reach/keywords.h"
#include "scanner/rule/rulebook.h"
#include "scanner/shell/shell.h"
#include "scanner/tree/ignore.h"

PRINTF(1, 0) static char *format(const char *fmt, va_list ap)
{
	struct buf text = { 0 };

	buf_vaddf(&text, fmt, ap);
	return buf_detach(&text);
}

static void add(struct doctor *c, enum check_state state, char *detail)
{
	PUSH(c->checks,
	     (struct check){ c->name, c->harness ? xstrdup(c->harness) : NULL,
			     state, detail, NULL });
}

void check_add(struct doctor *c, enum check_state state, const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	add(c, state, format(fmt, ap));
	va_end(ap);
}

void check_pass(struct doctor *c, const char *fmt, ...)
{
	va_list ap;

	EACH (check, c->checks)
		if (check->state > CHECK_NOTE && str_eq(check->name, c->name) &&
		    str_eq(check->harness, c->harness))
			return;
	va_start(ap, fmt);
	add(c, CHECK_OK, format(fmt, ap));
	va_end(ap);
}

void check_fix(struct doctor *c, const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	c->checks.v[c->checks.n - 1].fix = format(fmt, ap);
	va_end(ap);
}

void check_fix_on(struct doctor *c, const char *command, const char *path)
{
	struct buf word = { 0 };

	shell_quote(&word, span_of(path));
	check_fix(c, "%s %s", command, buf_str(&word));
	buf_release(&word);
}

void check_add_error(struct doctor *c, enum check_state state)
{
	char *message = error_take_message();

	check_add(c, state, "%s", message);
	free(message);
}

void check_loaded(struct doctor *c, int rc)
{
	if (rc == 0)
		return;
	check_add_error(c, CHECK_PROBLEM);
	check_fix(c, "correct that, or remove it; see skilltrail-config(5) and "
		     "skilltrail-rules(5)");
}

static void check_rules(struct doctor *c)
{
	const char *dir = c->settings.rules_dir;
	struct rulebook book;
	struct ignore ignore;
	struct keywords keywords;
	int rc = profiles_load(&c->profiles, dir);

	check_loaded(c, rc);
	if (rc < 0) {
		profiles_release(&c->profiles);
		profiles_load(&c->profiles, NULL);
	}
	check_loaded(c, ignore_load(&ignore, dir));
	check_loaded(c, rulebook_load(&book, dir));
	check_loaded(c, keywords_load(&keywords, dir));
	if (rc == 0) /* it reads the profiles too */
		check_hook_rules(c);
	ignore_release(&ignore);
	rulebook_release(&book);
	keywords_release(&keywords);
}

/* A watcher reads these once. */
static void check_fresh(struct doctor *c)
{
	static const char *const names[] = { "config.yaml", "rules/ignore.yaml",
					     "rules/anchors.yaml",
					     "rules/harnesses/*.yaml" };
	struct strings files = { 0 };
	struct stat st;

	for (size_t i = 0; i < LEN(names); i++) {
		char *pattern = path_join(c->settings.config_dir, names[i]);

		path_glob(pattern, &files);
		free(pattern);
	}
	EACH (file, files)
		if (c->watcher.since && stat(*file, &st) == 0 &&
		    clock_ms(st.st_ctim) > c->watcher.since) {
			check_add(c, CHECK_PROBLEM,
				  "'%s' has changed since the watcher read it",
				  *file);
			check_fix(c, "%s", c->restart);
		}
	strings_release(&files);
}

static void check_private(struct doctor *c, const char *path,
			  const char *command)
{
	struct stat st;

	if (stat(path, &st) < 0 || !(st.st_mode & (S_IRWXG | S_IRWXO)))
		return;
	check_add(c, CHECK_PROBLEM, "'%s' is open to other users", path);
	check_fix_on(c, command, path);
}

static void check_store(struct doctor *c)
{
	const char *dir = c->settings.state_dir;
	struct revocation_status r = { 0 };

	c->name = "store";
	c->store = store_open_reader(dir);
	if (c->store) {
		status_get(&c->status, c->store);
		revocation_status_get(&r, c->store);
	}
	if (!c->store || store_failed(c->store)) {
		check_add_error(c, CHECK_PROBLEM);
		check_fix(c, "see RECOVERY in skilltrail(7)");
		store_close(c->store);
		c->store = store_open_empty(dir);
	} else if (!store_exists(c->store)) {
		check_add(c, CHECK_BLIND, "nothing has been recorded yet");
		check_fix(c, "skilltrail sync");
	} else if (store_outdated(c->store) && c->watcher.running) {
		check_add(c, CHECK_PROBLEM,
			  "the watcher is of an earlier release, and keeps "
			  "the store in an older format");
		check_fix(c, "%s", c->restart);
	} else if (access(dir, W_OK) < 0) {
		check_add(c, CHECK_PROBLEM, "'%s' cannot be written", dir);
		check_fix_on(c, "chmod 700", dir);
	}
	check_private(c, dir, "chmod 700");
	if (r.unfinished.id) {
		check_add(c, CHECK_PROBLEM, "%s %s has not ended",
			  r.unfinished.action, r.unfinished.subject);
		check_fix(c, "skilltrail sync");
	}
	check_pass(c, "%s opens; 'skilltrail verify' checks all of it", dir);
	revocation_status_release(&r);
}

static void check_key(struct doctor *c, const char *name, const char *fault)
{
	char *path = path_join(c->settings.state_dir, name);

	if (fault) {
		check_add(c, CHECK_PROBLEM, "'%s' is %s", path, fault);
		check_fix(c, "put it back from a backup, or have 'skilltrail "
			     "sync' start a new one");
	}
	check_private(c, path, "chmod 600");
	free(path);
}

static void check_pinned(struct doctor *c)
{
	struct public_keys had = { 0 };
	bool pinned = !c->settings.public_keys.n;

	signer_history(c->store, &had);
	EACH (key, had)
		EACH (pin, c->settings.public_keys)
			pinned |= public_key_eq(key, pin);
	if (!pinned) {
		check_add(c, CHECK_PROBLEM,
			  "the public_keys setting has no key of this record");
		check_fix(c, "if you started this record yourself, add what "
			     "'skilltrail checkpoint --public-key' prints");
	}
	free(had.v);
}

static void check_keys(struct doctor *c)
{
	struct public_key public;

	c->name = "keys";
	if (!signer_public(c->store, &public))
		return;
	check_key(c, KEY_FILE, key_check(c->store));
	check_key(c, SIGNER_FILE, signer_check(c->store));
	check_pinned(c);
	check_pass(c, "the fingerprint and signing keys are those on record");
}

static int examine(struct doctor *c)
{
	int rc = settings_load(&c->settings);

	if (!c->settings.rules_dir)
		return -1;
	c->name = "settings";
	check_loaded(c, rc);
	check_rules(c);
	c->watcher = client_wait(&c->settings);
	check_service(c);
	c->name = "settings";
	check_fresh(c);
	check_pass(c, "nothing wrong in %s", c->settings.config_dir);
	check_hooks(c);
	check_store(c);
	check_machine(c);
	check_keys(c);
	check_credentials(c);
	check_delivery(c);
	check_roots(c);
	check_readers(c);
	check_watches(c);
	check_quarantine(c);
	check_sandbox(c);
	return 0;
}

int doctor_run(struct doctor *c)
{
	int rc;

	*c = (struct doctor){ 0 };
	rc = examine(c);
	/* Each error that matters has become a check. */
	if (rc == 0)
		error_clear();
	return rc;
}

void doctor_release(struct doctor *c)
{
	EACH (check, c->checks) {
		free(check->harness);
		free(check->detail);
		free(check->fix);
	}
	free(c->checks.v);
	free(c->restart);
	status_release(&c->status);
	store_close(c->store);
	profiles_release(&c->profiles);
	settings_release(&c->settings);
}
