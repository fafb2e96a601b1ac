#include "agent/setup/service.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/setup/template.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/base/rules.h"

/* Not every XDG variable: some change with each login. */
static const char *const xdg_folders[] = { "XDG_CACHE_HOME", "XDG_CONFIG_HOME",
					   "XDG_DATA_HOME", "XDG_STATE_HOME" };

/* Runs "systemctl --user" with at most three words; the rest are NULL. */
static bool run_systemctl(const char *const words[3], bool quiet)
{
	const char *argv[] = { "systemctl", "--user", words[0],
			       words[1],    words[2], NULL };
	posix_spawn_file_actions_t actions;
	int error, status = -1;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null",
					 O_WRONLY, 0);
	if (quiet)
		posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO,
						 STDERR_FILENO);
	error = posix_spawnp(&pid, argv[0], &actions, NULL, (char **)argv,
			     environ);
	posix_spawn_file_actions_destroy(&actions);
	while (!error && waitpid(pid, &status, 0) < 0 && errno == EINTR)
		continue;
	return status == 0;
}

static int systemctl(const char *verb, const char *unit)
{
	const char *words[] = { "--quiet", verb, unit };

	if (run_systemctl(words, false))
		return 0;
	return log_error("'systemctl --user %s%s%s' failed", verb,
			 unit ? " " : "", unit ? unit : "");
}

bool service_usable(void)
{
	const char *words[3] = { "show-environment" };

	return run_systemctl(words, true);
}

/* By systemd.syntax(7). Each of `doubled` stands for itself only in pairs. */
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

/* systemd takes these characters in an argument, but not in a program. */
static void add_program(struct buf *out, const char *program)
{
	if (strpbrk(program, "\"'\\$"))
		buf_adds(out, "/bin/sh -c 'exec \"$$@\"' sh ");
	add_quoted(out, program, "%$");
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

/* The service does not start in this directory, so none may be relative. */
static void add_roots(struct buf *out)
{
	struct span rest = span_of(getenv("SKILLTRAIL_ROOTS")), item;
	struct buf roots = { 0 };
	char *cwd = getcwd(NULL, 0);

	while (span_cut(&rest, ':', &item)) {
		char *given = span_dup(item);
		char *path = *given ? path_absolute(cwd, given) : NULL;

		if (path)
			buf_addf(&roots, "%s%s", roots.n ? ":" : "", path);
		free(path);
		free(given);
	}
	add_variable(out, "SKILLTRAIL_ROOTS", buf_str(&roots));
	buf_release(&roots);
	free(cwd);
}

/* Gathers the NAME of each ${NAME} in a rule file. */
static int gather_names(void *names, const struct yaml *node)
{
	struct span rest = span_of(node->text);

	while (span_has(rest, "${")) {
		char *name;

		rest = span_skip(rest, span_find(rest, "${") + 2);
		name = span_dup(span_take(rest, strcspn(rest.p, ":}")));
		if (!strings_has(names, name))
			strings_add(names, name);
		free(name);
	}
	EACH (item, node->items)
		gather_names(names, item);
	return 0;
}

/* The manager has not read the shell's start-up files. */
static int add_environment(struct buf *out, const struct settings *s)
{
	struct strings names = { 0 };
	int rc;

	for (size_t i = 0; i < LEN(xdg_folders); i++)
		strings_add(&names, xdg_folders[i]);
	rc = rules_load(s->rules_dir, "harnesses/*.yaml", gather_names, &names);
	EACH (name, names)
		add_variable(out, *name, getenv(*name));
	add_roots(out);
	strings_release(&names);
	return rc;
}

static int write_unit(struct buf *out, const struct settings *s,
		      const char *program)
{
	struct buf start = { 0 }, variables = { 0 };
	struct blank blanks[] = { { "@PROGRAM@", NULL },
				  { "@ENVIRONMENT@\n", NULL } };
	int rc = add_environment(&variables, s);

	add_program(&start, program);
	blanks[0].value = buf_str(&start);
	blanks[1].value = buf_str(&variables);
	template_fill(out, SERVICE_NAME, blanks, LEN(blanks));
	buf_release(&start);
	buf_release(&variables);
	return rc;
}

int service_plan(struct edit *e, const struct settings *s, const char *program,
		 bool undo)
{
	char *base = xstrdup(s->config_dir), *path;
	struct buf unit = { 0 };
	int rc = -1;

	path_up(base);
	path = path_join(base, "systemd/user/" SERVICE_NAME);
	if (edit_open(e, path) == 0 && write_unit(&unit, s, program) == 0)
		rc = edit_plan_whole(e, buf_span(&unit), undo);
	buf_release(&unit);
	free(path);
	free(base);
	return rc;
}

/* Enabled by its path, since the manager may have another XDG_CONFIG_HOME. */
int service_start(const struct edit *e)
{
	if (edit_apply(e) < 0 || systemctl("daemon-reload", NULL) < 0 ||
	    systemctl("enable", e->path) < 0)
		return -1;
	return systemctl(e->action == EDIT_NONE ? "start" : "restart",
			 SERVICE_NAME);
}

/* The file goes even if the manager never loaded it. */
int service_stop(const struct edit *e)
{
	int rc;

	if (e->action == EDIT_NONE)
		return 0;
	rc = systemctl("stop", SERVICE_NAME);
	if (systemctl("disable", SERVICE_NAME) < 0)
		rc = -1;
	if (edit_apply(e) < 0 || systemctl("daemon-reload", NULL) < 0)
		rc = -1;
	return rc;
}
