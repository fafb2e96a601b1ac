#include "scanner/load/trust.h"

#include "scanner/base/path.h"
#include "scanner/load/path_rule.h"

/* Each of these returns the reason for distrust, or NULL. */

static char *check_list(struct harness_config *h, const struct project *project,
			char *key)
{
	struct path_rule rule = { .setting = key, .tilde = true };
	struct strings dirs = { 0 };
	bool trusted = false;

	path_rule_expand(h, project, &rule, SEARCH_CWD, &dirs);
	EACH (dir, dirs) {
		char *real = path_real(*dir);

		trusted |= project->top < project->dirs.n &&
			   str_eq(real, project->dirs.v[project->top]);
		free(real);
	}
	strings_release(&dirs);
	return trusted ? NULL
		       : xformat("the project is not listed in %s's %s",
				 h->profile->name, key);
}

/* Of the entries that cover the folder, the longest decides. */
static char *check_levels(struct harness_config *h, const char *cwd,
			  const char *file)
{
	const struct trust_rules *rules = &h->profile->loading.trust;
	json_object *levels = harness_config_read(h, file);
	struct buf reason = { 0 };
	size_t longest = 0;
	bool distrusted = false;

	JSON_FIELDS (it, levels) {
		const char *level = json_str(it.val, "");
		char *dir = path_absolute(NULL, it.key), *real;

		if (!dir)
			continue;
		if (level && str_eq(level, rules->parent))
			path_up(dir);
		real = path_real(dir);
		if (path_below(cwd, real) && strlen(it.key) > longest) {
			longest = strlen(it.key);
			distrusted = str_eq(level, rules->distrust);
		}
		free(real);
		free(dir);
	}
	json_object_put(levels);
	if (distrusted) {
		buf_adds(&reason, "the folder is marked as not trusted in ");
		path_abbreviate(&reason, file);
	}
	return reason.p;
}

/* A project has no say in this. */
static bool is_enabled(const struct harness_config *h)
{
	const struct trust_rules *rules = &h->profile->loading.trust;
	bool enabled = rules->enabled;

	EACH (file, h->files)
		if (rules->enabled_by && !file->project &&
		    json_get(file->root, rules->enabled_by))
			enabled = json_true(file->root, rules->enabled_by);
	return enabled;
}

/* A folder that no entry covers counts as trusted, since the harness asks. */
static char *check_file(struct harness_config *h, const char *cwd)
{
	const struct trust_rules *rules = &h->profile->loading.trust;
	char *word = variables_expand(rules->overridden_by);
	char *file = NULL, *reason = NULL;

	EACH (pattern, rules->files)
		if (!file)
			file = path_expand(NULL, *pattern);
	if (str_eq(word, "false"))
		reason = xformat("%s says that the folder is not trusted",
				 rules->overridden_by);
	else if (file && !str_eq(word, "true") && is_enabled(h))
		reason = check_levels(h, cwd, file);
	free(file);
	free(word);
	return reason;
}

static void drop_project_settings(struct harness_config *h)
{
	size_t n = 0;

	EACH (file, h->files)
		if (file->project)
			settings_file_release(file);
		else
			h->files.v[n++] = *file;
	h->files.n = n;
}

void trust_apply(struct harness_config *h, const struct project *project)
{
	const struct trust_rules *rules = &h->profile->loading.trust;

	if (project->scope != FOR_SESSION)
		return;
	if (rules->listed_in)
		h->distrust = check_list(h, project, rules->listed_in);
	else if ((h->distrust = check_file(h, project->dirs.v[0])))
		drop_project_settings(h);
	if (rules->spares_roots)
		str_set(&h->distrust, NULL);
}
