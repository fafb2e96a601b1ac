#include "scanner/load/homes.h"

#include "scanner/base/file.h"
#include "scanner/base/path.h"

#define ACTIVE_FILE_MAX 4096

static void find_others(struct harness_config *h, const char *pattern,
			struct strings *out)
{
	struct strings paths = { 0 };
	struct stat st;

	harness_config_depend(h, pattern);
	path_glob_last(pattern, &paths);
	EACH (path, paths)
		if (file_stat(*path, &st) == 0 && S_ISDIR(st.st_mode))
			strings_add(out, *path);
	strings_release(&paths);
}

/* The name that the user has chosen, or NULL. */
static char *active_name(struct harness_config *h)
{
	const struct home_rules *rules = &h->profile->loading.homes;
	struct buf text = { 0 };
	char *file, *name = NULL;

	if (rules->active && !span_of(variable_get(rules->variable)).n)
		return variables_expand(rules->active);
	if (!rules->active_in || !(file = path_expand(NULL, rules->active_in)))
		return NULL;
	harness_config_depend(h, file);
	if (file_read(file, &text, ACTIVE_FILE_MAX) == 0)
		name = span_dup(span_trim(buf_span(&text)));
	buf_release(&text);
	free(file);
	return name;
}

/* An agent's session runs in its workspace, which shows whose agent it is. */
static bool holds_workspace(const struct harness_config *h,
			    const struct project *project, const char *home)
{
	char *real =
		h->profile->loading.agents.implicit ? path_real(home) : NULL;
	bool holds = real && path_below(project->dirs.v[0], real);

	free(real);
	return holds;
}

static char *find_active(struct harness_config *h,
			 const struct project *project, const char *pattern)
{
	struct strings all = { 0 };
	char *name = active_name(h), *active = NULL;

	find_others(h, pattern, &all);
	EACH (home, all)
		if (str_eq(*home + strlen(pattern) - 1, name) ||
		    (!name && holds_workspace(h, project, *home)))
			str_set(&active, *home);
	strings_release(&all);
	free(name);
	return active;
}

void homes_find(struct harness_config *h, const struct project *project,
		struct strings *out)
{
	const char *others = h->profile->loading.homes.others;
	char *pattern = others ? path_expand(NULL, others) : NULL;
	char *active = NULL;

	if (pattern && project->scope == FOR_USER)
		find_others(h, pattern, out);
	else if (pattern && project->scope == FOR_SESSION)
		active = find_active(h, project, pattern);
	PUSH(*out, active);
	free(pattern);
}
