/* Will each harness run the hook? */
#include "agent/doctor/check.h"

#include <errno.h>
#include <unistd.h>
#include <wordexp.h>

#include "agent/setup/hook.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/reach/harness_config.h"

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
	struct documents documents = { 0 };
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
	project_init(&project, cwd ? cwd : "/", FOR_SESSION, &documents);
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
	documents_release(&documents);
	free(cwd);
	free(program);
}

void check_hook(struct doctor *d, const struct hook_config *config)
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
