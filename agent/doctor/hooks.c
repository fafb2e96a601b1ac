/* Will each harness that is in use run the hook? */
#include <errno.h>
#include <unistd.h>
#include <wordexp.h>

#include "agent/doctor/doctor.h"
#include "agent/setup/hook.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/reach/harness_config.h"

struct hook_probe {
	const struct hook_site *site;
	struct hook_entry entry;
	struct harness_config here; /* the harness in this directory */
};

static void fix_by_setup(struct doctor *c, const struct hook_probe *p)
{
	check_fix(c, "%sskilltrail setup --yes --no-service --harness %s",
		  p->entry.command && !p->entry.ours
			  ? "correct that command, or remove it and run: "
			  : "",
		  p->site->harness);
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

/* NULL if the command is more than a list of words. */
static char *program_of(const char *command)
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

static void check_program(struct doctor *c, const struct hook_probe *p)
{
	char *program = p->site->plugin ? xstrdup(p->entry.command)
					: program_of(p->entry.command);

	if (!program) {
		check_add(c, CHECK_BLIND,
			  "cannot tell what this command in '%s' runs: %s",
			  p->site->file, p->entry.command);
	} else if (access(program, X_OK) < 0) {
		check_add(c, CHECK_PROBLEM, "'%s' cannot run '%s': %s",
			  p->site->file, program, strerror(errno));
		fix_by_setup(c, p);
	}
	free(program);
}

static void read_settings(struct doctor *c, struct hook_probe *p)
{
	const struct profile *profile =
		profile_named(&c->profiles, p->site->harness);
	char *cwd = getcwd(NULL, 0);
	struct project site;

	project_init(&site, cwd ? cwd : "/", false);
	if (profile)
		harness_config_init(&p->here, &site, profile);
	EACH (trouble, p->here.errors) {
		check_add(c, CHECK_BLIND, "cannot read %s", *trouble);
		check_fix(c, "mend that file");
	}
	project_release(&site);
	free(cwd);
}

/* The blanks are filled after the key is split, since a path has dots. */
static json_object *follow(const struct hook_probe *p, json_object *o,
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

/* The value that counts, and its file; or NULL. */
static json_object *value_of(const struct hook_probe *p, const char *key,
			     const char **where)
{
	char *real = path_real_dir(p->site->file);
	json_object *value = NULL;

	for (size_t i = p->here.files.n; i > 0 && !value; i--) {
		const struct settings_file *l = &p->here.files.v[i - 1];

		value = follow(p, l->root, key, p->site->file);
		value = value ? value : follow(p, l->root, key, real);
		*where = l->path;
	}
	free(real);
	return value;
}

static bool holds(json_object *value, const char *text)
{
	JSON_EACH (item, value)
		if (json_is(item.v, "", text))
			return true;
	return str_eq(json_object_get_string(value), text);
}

static void check_switches(struct doctor *c, const struct hook_probe *p)
{
	const char *variable = getenv("SKILLTRAIL_DISABLE"), *where = "";

	EACH (s, p->site->switches)
		if (holds(value_of(p, s->key, &where),
			  str_eq(s->off, "{command}") ? p->entry.command
						      : s->off)) {
			/* What follows any blank is what the user sees. */
			const char *key = strstr(s->key, "}.");

			key = key ? key + 2 : s->key;

			check_add(c, CHECK_PROBLEM,
				  "switched off by '%s' in '%s'", key, where);
			check_fix(c, "take that setting out");
		}
	if (variable && *variable && !str_eq(variable, "0")) {
		check_add(c, CHECK_PROBLEM,
			  "switched off by SKILLTRAIL_DISABLE");
		check_fix(c, "unset SKILLTRAIL_DISABLE");
	}
}

static bool is_trusted(const struct hook_probe *p)
{
	const struct hook_site *site = p->site;
	bool trusted = !site->trusted_by && !site->trusted_in;
	struct buf list = { 0 };
	const char *where;

	if (site->trusted_by) {
		json_object *value = value_of(p, site->trusted_by, &where);

		trusted = value && !holds(value, "false");
	}
	if (site->trusted_in && file_read(site->trusted_in, &list, MIB) == 0)
		trusted |= span_has(buf_span(&list), HOOK_NAME);
	buf_release(&list);
	return trusted;
}

static void check_hook(struct doctor *c, const struct hook_site *site)
{
	struct hook_probe p = { .site = site };

	if (hook_find(site, &p.entry) < 0) {
		check_add_error(c, CHECK_PROBLEM);
		check_fix(c, "mend that file");
	} else if (!p.entry.command) {
		check_add(c, CHECK_PROBLEM, "not installed");
		fix_by_setup(c, &p);
	} else {
		check_program(c, &p);
		read_settings(c, &p);
		check_switches(c, &p);
		if (!is_trusted(&p)) {
			check_add(c, CHECK_PROBLEM, "not trusted yet");
			check_fix(c, "%s",
				  site->needs ? site->needs : "trust it there");
		}
	}
	check_pass(c, "in %s%s", site->file,
		   p.entry.gate ? ", with the gate" : "");
	harness_config_release(&p.here);
	free(p.entry.command);
}

void check_hook_rules(struct doctor *c)
{
	struct hook_sites all;

	check_loaded(c, sites_load(&all, c->settings.rules_dir));
	sites_release(&all);
}

void check_hooks(struct doctor *c)
{
	struct hook_sites all;

	if (sites_load(&all, c->settings.rules_dir) < 0) {
		error_clear(); /* check_hook_rules() has reported it */
		sites_release(&all);
		sites_load(&all, NULL);
	}
	c->name = "hook";
	EACH (site, all) {
		c->harness = site->harness;
		if (site->folder && access(site->folder, F_OK) == 0)
			check_hook(c, site);
	}
	c->harness = NULL;
	sites_release(&all);
}
