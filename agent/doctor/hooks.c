/* Will each harness run the hook? */
#include "agent/doctor/check.h"

#include <errno.h>
#include <regex.h>
#include <unistd.h>
#include <wordexp.h>

#include "agent/doctor/hook_probe.h"
#include "agent/setup/declined.h"
#include "agent/setup/plugin.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"

static void fix_by_setup(struct doctor *d, const char *first, bool gate)
{
	check_fix(d, "%sskilltrail setup --yes --no-service%s --harness %s",
		  first, gate ? " --gate" : "", d->harness);
}

/* The path by which a command runs the hook, or NULL if that is unclear. */
static char *hook_program(const char *command)
{
	struct span whole = span_of(command);
	char *first = span_dup(span_take(whole, span_find(whole, " || ")));
	char *program = NULL;
	wordexp_t words;
	int rc = wordexp(first, &words, WRDE_NOCMD);

	free(first);
	if (rc != 0)
		return NULL;
	for (size_t i = 0; i < words.we_wordc && !program; i++) {
		const char *word = words.we_wordv[i];

		if (str_eq(word, HOOK_NAME))
			program = program_on_path(word);
		if (!program && str_eq(path_base(word), HOOK_NAME))
			program = xstrdup(word);
	}
	wordfree(&words);
	return program;
}

/* Returns false if it has found a fault. */
static bool check_program(struct doctor *d, const struct hook_probe *p,
			  const struct hook_entry *e)
{
	char *program =
		e->trigger ? hook_program(e->command) : xstrdup(e->command);
	bool runs = program && access(program, X_OK) == 0;

	if (!program) {
		check_add(d, CHECK_BLIND,
			  "cannot tell what this command in '%s' runs: %s",
			  p->config->file, e->command);
	} else if (!runs) {
		check_add(d, CHECK_PROBLEM, "'%s' cannot run '%s': %s",
			  p->config->file, program, strerror(errno));
		fix_by_setup(d,
			     e->ours ? ""
				     : "correct that command, or remove it and "
				       "run: ",
			     false);
	}
	free(program);
	return runs;
}

/* A matcher that is not a POSIX pattern is given the benefit of the doubt. */
static bool matches(const char *matcher, struct span tool)
{
	char *pattern = xformat("^(%s)$", matcher), *name = span_dup(tool);
	bool found = true;
	regex_t regex;

	if (*matcher && !str_eq(matcher, "*") &&
	    regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) == 0) {
		found = regexec(&regex, name, 0, NULL, 0) == 0;
		regfree(&regex);
	}
	free(pattern);
	free(name);
	return found;
}

/* Does a part of the gate run for every tool that it should? */
static void check_gate_part(struct doctor *d, const struct hook_probe *p,
			    const struct hook_entry *e)
{
	struct span tools = span_of(e->trigger->matcher), tool;

	if (!e->command) {
		check_add(d, CHECK_PROBLEM,
			  "the gate in '%s' is not installed for %s",
			  p->config->file, e->trigger->event);
		fix_by_setup(d, "", true);
		return;
	}
	while (e->matcher && span_cut(&tools, '|', &tool))
		if (tool.n && !matches(e->matcher, tool)) {
			check_add(d, CHECK_PROBLEM,
				  "the gate in '%s' does not run for %.*s",
				  p->config->file, (int)tool.n, tool.p);
			check_fix(d, "set its matcher to %s",
				  e->trigger->matcher);
			return;
		}
}

/* The hooks that share a fault, so that it is reported once. */
struct faulty_hooks {
	struct buf events;
	size_t n;
};

static void affect(struct faulty_hooks *a, const struct hook_entry *e)
{
	if (e->trigger)
		buf_addf(&a->events, "%s%s%s", a->n ? ", " : " for ",
			 e->trigger->event, e->trigger->gate ? " (gate)" : "");
	a->n++;
}

static void check_switch(struct doctor *d, const struct hook_probe *p,
			 const struct hook_switch *s, bool policy)
{
	/* The user sees only the part after any placeholder. */
	const char *key = strstr(s->key, "}."), *file = NULL, *off;
	struct faulty_hooks a = { 0 };
	bool some_run = false;

	EACH (e, p->entries) {
		if (!e->command)
			continue;
		if ((off = hook_switched_off(p, e, s, policy))) {
			file = off;
			affect(&a, e);
		}
		some_run |= !off;
	}
	if (file) {
		check_add(d, CHECK_PROBLEM, "switched off%s by '%s' in '%s'",
			  some_run ? buf_str(&a.events) : "",
			  key ? key + 2 : s->key, file);
		check_fix(d,
			  policy ? "ask the administrator to add the hook there"
				 : "take that setting out");
	}
	buf_release(&a.events);
}

static void report_variable(struct doctor *d, const char *name)
{
	check_add(d, CHECK_PROBLEM, "switched off by %s", name);
	check_fix(d, "unset %s", name);
}

static void check_switches(struct doctor *d, const struct hook_probe *p)
{
	const char *disable = getenv("SKILLTRAIL_DISABLE");

	EACH (s, p->config->switches)
		check_switch(d, p, s, false);
	EACH (s, p->config->policy_switches)
		check_switch(d, p, s, true);
	EACH (name, p->config->variables)
		if (variable_is_true(*name))
			report_variable(d, *name);
	if (disable && *disable && !str_eq(disable, "0"))
		report_variable(d, "SKILLTRAIL_DISABLE");
}

static void check_standing(struct doctor *d, struct hook_probe *p,
			   enum hook_standing standing, const char *fault)
{
	const struct hook_config *config = p->config;
	struct faulty_hooks a = { 0 };

	EACH (e, p->entries)
		if (e->command && hook_standing(p, e) == standing)
			affect(&a, e);
	if (a.n) {
		check_add(d, CHECK_PROBLEM, "%s, so it does not run%s in '%s'",
			  fault, buf_str(&a.events), config->file);
		check_fix(d, "%s",
			  config->needs ? config->needs : "trust it there");
	}
	buf_release(&a.events);
}

/* The user chose not to trust the folder, so this is no fault to mend. */
static void check_folder(struct doctor *d, const struct hook_probe *p)
{
	if (p->config->needs_trusted_folder && p->harness.distrust)
		check_add(d, CHECK_NOTE,
			  "no hook runs in '%s' until that folder is trusted",
			  p->project.dirs.v[0]);
}

/* Reports a plugin's file that `setup` would change. Releases the edit. */
static void check_planned(struct doctor *d, struct edit *e, int rc)
{
	if (rc < 0) {
		check_add_error(d, CHECK_PROBLEM);
		check_fix(d, "mend that file");
	} else if (e->action != EDIT_NONE) {
		check_add(d, CHECK_PROBLEM,
			  "'%s' lacks what the plugin needs to run", e->path);
		fix_by_setup(d, "", false);
	}
	edit_release(e);
}

static void check_plugin(struct doctor *d, const struct hook_probe *p)
{
	const struct hook_config *config = p->config;
	struct edit e;
	int rc;

	if (config->manifest) {
		rc = plugin_plan_manifest(&e, config, false);
		check_planned(d, &e, rc);
	}
	if (!config->enable.file)
		return;
	rc = plugin_plan_settings(&e, config, false);
	if (rc > 0 && !hook_plugin_is_enabled(p)) {
		char *fix = plugin_settings_by_hand(config);

		check_add(
			d, CHECK_PROBLEM,
			"neither '%s' nor what it includes enables the plugin",
			e.path);
		check_fix(d, "%s", fix);
		free(fix);
	}
	check_planned(d, &e, rc);
}

/* Until something is revoked, a gate would have nothing to deny. */
static void check_gate_absent(struct doctor *d, const struct hook_probe *p)
{
	bool declined = gate_is_declined(&d->settings, d->harness);

	if (declined && !d->revoked)
		return;
	check_add(d, d->revoked && !declined ? CHECK_PROBLEM : CHECK_NOTE,
		  "the gate %s '%s', so a revoked skill that returns can load "
		  "until the watcher takes it out",
		  declined ? "was declined for" : "is not installed in",
		  p->config->file);
	fix_by_setup(d, "", true);
}

static void check_installed(struct doctor *d, struct hook_probe *p)
{
	bool runs = true;

	EACH (e, p->entries) {
		if (e->command && runs)
			runs = check_program(d, p, e);
		if (e->trigger && e->trigger->gate && p->entries.gate)
			check_gate_part(d, p, e);
	}
	if (!p->entries.gate && hook_config_has_gate(p->config))
		check_gate_absent(d, p);
	hook_probe_read(p, profile_named(&d->profiles, d->harness));
	EACH (error, p->harness.errors) {
		check_add(d, CHECK_BLIND, "cannot read %s", *error);
		check_fix(d, "mend that file");
	}
	EACH (file, p->harness.ignored)
		if (str_eq(file->path, p->config->file)) {
			check_add(d, CHECK_PROBLEM,
				  "all of '%s' is ignored, since %s",
				  file->path, file->reason);
			check_fix(d, "mend that file");
		}
	check_plugin(d, p);
	check_switches(d, p);
	check_standing(d, p, HOOK_UNTRUSTED, "not trusted yet");
	check_standing(d, p, HOOK_CHANGED, "changed since it was trusted");
	check_folder(d, p);
}

void check_hook(struct doctor *d, const struct hook_config *config)
{
	struct hook_probe p = { .config = config };
	size_t first = d->checks->n;
	bool passed = true;

	d->name = "hook";
	d->harness = config->harness;
	if (hook_find(config, &p.entries) < 0) {
		check_add_error(d, CHECK_PROBLEM);
		check_fix(d, "mend that file");
	} else if (!p.entries.v[0].command) {
		check_add(d, CHECK_PROBLEM, "not installed in %s",
			  config->file);
		fix_by_setup(d, "", false);
	} else {
		check_installed(d, &p);
	}
	/* Each of a harness's folders passes or fails on its own. */
	for (size_t i = first; i < d->checks->n; i++)
		passed &= d->checks->v[i].state <= CHECK_NOTE;
	if (passed)
		check_add(d, CHECK_OK, "in %s%s", config->file,
			  p.entries.gate ? ", with the gate"
					 : ", without the gate");
	d->harness = NULL;
	hook_probe_release(&p);
}
