#include "agent/setup/service.h"

#include <unistd.h>

#include "agent/setup/template.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/rules.h"
#include "scanner/os/child.h"
#include "scanner/shell/shell.h"

/* The XDG variables to copy into a unit. The others change with each login. */
static const char *const xdg_folders[] = { "XDG_CACHE_HOME", "XDG_CONFIG_HOME",
					   "XDG_DATA_HOME", "XDG_STATE_HOME" };

/* Asks systemctl a question, which it answers by its exit status. */
static bool systemctl_ask(enum service_kind kind, const char *verb,
			  const char *unit)
{
	const char *manager = kind == SERVICE_SYSTEM ? "--system" : "--user";
	const char *const argv[] = { "systemctl", manager, verb, unit, NULL };
	struct child c;

	child_init(&c, argv);
	c.out = c.err = CHILD_NULL;
	return child_run(&c) == 0;
}

static int run_command(const char *const *argv, int input)
{
	struct buf command = { 0 };
	struct child c;

	child_init(&c, argv);
	c.in = input;
	c.out = CHILD_NULL;
	if (child_run(&c) == 0)
		return 0;
	for (; *argv; argv++)
		buf_addf(&command, "%s%s", command.n ? " " : "", *argv);
	error_invalid("'%s' failed", buf_str(&command));
	buf_release(&command);
	return -1;
}

/* `unit` may be NULL. */
static int systemctl(enum service_kind kind, const char *verb, const char *unit)
{
	return run_command(
		kind == SERVICE_SYSTEM
			? ARGV("sudo", "systemctl", "--quiet", verb, unit)
			: ARGV("systemctl", "--user", "--quiet", verb, unit),
		CHILD_INHERIT);
}

bool service_usable(enum service_kind kind)
{
	return systemctl_ask(kind, "show-environment", NULL);
}

/* Quotes by systemd.syntax(7). A character in `doubled` is written twice. */
static void add_quoted(struct buf *out, const char *text, const char *doubled)
{
	buf_addc(out, '"');
	for (; *text; text++) {
		if ((unsigned char)*text < ' ')
			buf_addf(out, "\\x%02x", *text);
		else if (is_one_of(*text, "\"\\"))
			buf_addf(out, "\\%c", *text);
		else if (is_one_of(*text, doubled))
			buf_addf(out, "%c%c", *text, *text);
		else
			buf_addc(out, *text);
	}
	buf_addc(out, '"');
}

static void add_variable(struct buf *out, const char *name, const char *value)
{
	char *both;

	if (!value || !*value)
		return;
	both = xformat("%s=%s", name, value);
	buf_adds(out, "Environment=");
	add_quoted(out, both, "%");
	buf_addc(out, '\n');
	free(both);
}

/* Gathers the NAME of each ${NAME} in a rule file. */
static int gather_names(void *names, const struct yaml *node)
{
	struct span rest = span_of(node->text);

	while (span_has(rest, "${")) {
		char *name;

		rest = span_skip(rest, span_find(rest, "${") + 2);
		name = span_dup(span_take(rest, strcspn(rest.p, ":}")));
		strings_add_once(names, name);
		free(name);
	}
	EACH (item, node->items)
		gather_names(names, item);
	return 0;
}

/* Copies variables into the unit: systemd reads no shell start-up files. */
static int add_environment(struct buf *out, const char *rules_dir)
{
	struct strings names = { 0 }, roots = { 0 };
	struct buf list = { 0 };
	int rc;

	for (size_t i = 0; i < LEN(xdg_folders); i++)
		strings_add(&names, xdg_folders[i]);
	rc = rules_load(rules_dir, "harnesses/*.yaml", gather_names, &names);
	EACH (name, names)
		add_variable(out, *name, getenv(*name));
	/* The service starts in another directory, so roots go in absolute. */
	path_split_list(getenv("SKILLTRAIL_ROOTS"), &roots);
	EACH (root, roots)
		buf_addf(&list, "%s%s", list.n ? ":" : "", *root);
	add_variable(out, "SKILLTRAIL_ROOTS", buf_str(&list));
	buf_release(&list);
	strings_release(&roots);
	strings_release(&names);
	return rc;
}

/*
 * The user's own rules could name LD_PRELOAD, so they have no say in a unit
 * that starts with a privilege.
 */
static int write_unit(struct buf *out, enum service_kind kind,
		      const struct settings *s, const char *program,
		      const char *name)
{
	bool privileged = kind == SERVICE_SYSTEM;
	struct buf start = { 0 }, variables = { 0 }, home = { 0 };
	char *uid = xformat("%u", getuid());
	int rc = add_environment(&variables, privileged ? NULL : s->rules_dir);

	if (privileged)
		add_variable(&variables, "HOME", path_home());
	add_quoted(&home, path_home() ? path_home() : "/", "%");
	/* systemd takes these characters in an argument, not in a program. */
	if (strpbrk(program, "\"'\\$"))
		buf_adds(&start, "/bin/sh -c 'exec \"$$@\"' sh ");
	add_quoted(&start, program, "%$");

	const struct placeholder placeholders[] = {
		{ "@PROGRAM@", buf_str(&start) },
		{ "@ENVIRONMENT@\n", buf_str(&variables) },
		{ "@HOME@", buf_str(&home) },
		{ "@NAME@", name },
		{ "@UID@", uid },
	};

	template_fill(out, privileged ? "fanotify.service" : name, placeholders,
		      LEN(placeholders));
	buf_release(&start);
	buf_release(&variables);
	buf_release(&home);
	free(uid);
	return rc;
}

static char *unit_path(enum service_kind kind, const struct settings *s)
{
	char *base, *path;

	if (kind == SERVICE_SYSTEM)
		return xformat("/etc/systemd/system/skilltrail-%u.service",
			       getuid());
	base = xstrdup(s->config_dir);
	path_up(base);
	path = path_join(base, "systemd/user/skilltrail.service");
	free(base);
	return path;
}

bool service_installed(enum service_kind kind, const struct settings *s)
{
	char *path = unit_path(kind, s);
	bool exists = access(path, F_OK) == 0;

	free(path);
	return exists;
}

bool service_enabled(enum service_kind kind, const struct settings *s)
{
	char *path = unit_path(kind, s);
	bool enabled = systemctl_ask(kind, "is-enabled", path_base(path));

	free(path);
	return enabled;
}

char *service_restart_command(enum service_kind kind, const struct settings *s)
{
	char *path = unit_path(kind, s);
	char *command = xformat("%s restart %s",
				kind == SERVICE_SYSTEM ? "sudo systemctl"
						       : "systemctl --user",
				path_base(path));

	free(path);
	return command;
}

char *service_by_hand(const char *program)
{
	struct buf text = { 0 };

	buf_adds(&text, "nohup ");
	shell_quote(&text, span_of(program));
	buf_adds(&text, " watch >/dev/null 2>&1 &");
	return buf_detach(&text);
}

/* In a sticky folder, only root can move what root owns. */
static bool only_root_can_change(const char *path)
{
	struct stat st;

	return lstat(path, &st) == 0 && st.st_uid == 0 &&
	       (!(st.st_mode & (S_IWGRP | S_IWOTH)) ||
		(S_ISDIR(st.st_mode) && (st.st_mode & S_ISVTX)));
}

/* An agent that could replace the program could make itself root. */
static int check_privileged(const char *program)
{
	char *at = xstrdup(program);
	int rc = 0;

	if (getuid() == 0)
		rc = error_invalid(
			"run this as the user whose skills are to be "
			"watched; it calls sudo itself, and root's own "
			"watcher needs no other service");
	while (rc == 0 && only_root_can_change(at) && path_up(at))
		continue;
	if (rc == 0 && !only_root_can_change(at))
		rc = error_invalid(
			"others than root can change '%s', and would "
			"get the privilege; install skilltrail and "
			"skilltrail-hook as root, as in /usr/local/bin, "
			"and run setup from there",
			at);
	free(at);
	return rc;
}

int service_plan(struct edit *e, enum service_kind kind,
		 const struct settings *s, const char *program, bool undo)
{
	char *path = unit_path(kind, s);
	struct buf unit = { 0 };
	int rc = -1;

	if (edit_open(e, path) == 0 &&
	    (kind == SERVICE_USER || undo || check_privileged(program) == 0) &&
	    write_unit(&unit, kind, s, program, path_base(path)) == 0)
		rc = edit_plan_generated(e, buf_span(&unit), undo);
	buf_release(&unit);
	free(path);
	return rc;
}

/* Uses no temporary file, which the user's other processes could change. */
static int install_as_root(const char *path, struct span text)
{
	int fd = child_input(text), rc;

	if (fd < 0)
		rc = error_errno("cannot write '%s'", path);
	else
		rc = run_command(ARGV("sudo", "install", "-m", "644",
				      "/dev/stdin", path),
				 fd);
	file_close(fd);
	return rc;
}

int service_apply(const struct edit *e, enum service_kind kind)
{
	if (kind == SERVICE_USER || e->action == EDIT_NONE)
		return edit_apply(e);
	if (e->backup == BACKUP_MAKE &&
	    install_as_root(e->backup_path, buf_span(&e->before)) < 0)
		return -1;
	if (e->action == EDIT_REMOVE)
		return run_command(ARGV("sudo", "rm", e->path), CHILD_INHERIT);
	return install_as_root(e->path, buf_span(&e->after));
}

/* Enables the unit by path: the manager may have another XDG_CONFIG_HOME. */
int service_start(const struct edit *e, enum service_kind kind)
{
	if (service_apply(e, kind) < 0 ||
	    systemctl(kind, "daemon-reload", NULL) < 0 ||
	    systemctl(kind, "enable", e->path) < 0)
		return -1;
	return systemctl(kind, e->action == EDIT_NONE ? "start" : "restart",
			 path_base(e->path));
}

/* Removes the unit file even if the manager never loaded it. */
int service_stop(const struct edit *e, enum service_kind kind)
{
	int rc;

	if (e->action == EDIT_NONE)
		return 0;
	rc = systemctl(kind, "stop", path_base(e->path));
	if (systemctl(kind, "disable", path_base(e->path)) < 0)
		rc = -1;
	if (service_apply(e, kind) < 0 ||
	    systemctl(kind, "daemon-reload", NULL) < 0)
		rc = -1;
	return rc;
}
