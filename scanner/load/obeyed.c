#include "scanner/load/obeyed.h"

#include <errno.h>

#include "scanner/base/path.h"
#include "scanner/text/url.h"

/* The instruction files, as the settings name them. */
struct instruction_names {
	struct strings user, project;
};

static void add_all(struct strings *list, const struct strings *more)
{
	EACH (name, *more)
		strings_add_once(list, *name);
}

static void add_text(struct harness_config *h, const char *key,
		     json_object *value, struct strings *out)
{
	const char *text = json_str(value, "");

	/* An entry that starts with one of these is a filter. */
	if (text && *text && !is_one_of(*text, "!-+") &&
	    !harness_config_lists_too_many(h, key, out->n))
		strings_add(out, text);
}

/* Lists the text under a key in every settings file. `key` may be NULL. */
static void list_setting(struct harness_config *h, const char *key,
			 struct strings *out)
{
	for (size_t i = 0; key && i < h->files.n; i++) {
		json_object *value = json_get(h->files.v[i].root, key);

		add_text(h, key, value, out);
		for (size_t j = 0;
		     j < MIN(json_count(value), SETTING_PATHS_MAX + 1); j++)
			add_text(h, key, json_at(value, j), out);
	}
}

static void find_names(struct harness_config *h,
		       struct instruction_names *names)
{
	const struct instructions *in = &h->profile->loading.files.instructions;

	list_setting(h, in->named_by, &names->project);
	EACH (name, names->project)
		if (in->named_in)
			PUSH(names->user, path_join(in->named_in, *name));
	if (!names->user.n || in->named_adds)
		add_all(&names->user, &in->user);
	if (!names->project.n || in->named_adds)
		add_all(&names->project, &in->project);
}

/* Returns whether `dir` has any of the files. An unreadable name counts. */
static bool add_instructions(struct harness_config *h, const char *dir,
			     const struct strings *names)
{
	size_t before = h->instructions.n;

	EACH (name, *names) {
		char *path = path_expand(dir, *name);

		if (path &&
		    !(h->profile->loading.files.instructions.first_only &&
		      h->instructions.n > before))
			path_glob_last(path, &h->instructions);
		free(path);
	}
	return h->instructions.n > before;
}

/* Lists the instruction files that a session reads, the outermost first. */
static void find_instructions(struct harness_config *h,
			      const struct project *project,
			      const struct instruction_names *names)
{
	const struct instructions *in = &h->profile->loading.files.instructions;
	size_t first, end = project_searched(project, in->search, &first);

	if (project->scope != FOR_REPOSITORY)
		add_instructions(h, NULL, &names->user);
	for (; end > first; end--)
		if (!add_instructions(h, project->dirs.v[end - 1],
				      &names->project))
			add_instructions(h, project->dirs.v[end - 1],
					 &in->fallback);
}

static void add_patterns(struct harness_config *h,
			 const struct project *project,
			 const struct file_rule *rule, const char *pattern)
{
	struct strings paths = { 0 };

	project_paths(project, pattern, rule->search, &paths);
	EACH (path, paths)
		if (harness_config_may_expand(h, *path))
			file_patterns_add(&h->patterns, rule->kind, *path);
	strings_release(&paths);
}

static void add_rule(struct harness_config *h, const struct project *project,
		     const struct file_rule *rule)
{
	struct strings values = { 0 };

	if (!rule->setting && (is_project_path(rule->path) ||
			       !harness_config_omits_user(h, project)))
		add_patterns(h, project, rule, rule->path);
	list_setting(h, rule->setting, &values);
	EACH (value, values) {
		char *pattern = path_join(*value, rule->path ? rule->path : "");

		if (!url_is(*value))
			add_patterns(h, project, rule, pattern);
		free(pattern);
	}
	strings_release(&values);
}

/* One that another hides today is recorded too, since that one may go. */
static void add_candidates(struct harness_config *h,
			   const struct project *project,
			   const struct instruction_names *names)
{
	const struct instructions *in = &h->profile->loading.files.instructions;
	const struct strings *lists[] = { &names->user, &names->project,
					  &in->fallback };
	struct file_rule rule = { KIND_INSTRUCTIONS, .search = in->search };

	for (size_t i = 0; i < LEN(lists); i++)
		EACH (name, *lists[i])
			add_patterns(h, project, &rule, *name);
}

static void on_match(void *context, const char *path, struct node *file,
		     int error)
{
	struct harness_config *h = context;

	if (file)
		strings_add(&h->instructions, path);
	else
		PUSH(h->errors,
		     xformat("%s: %s", path,
			     error == E2BIG ? "it has too many files to search"
					    : strerror(error)));
}

/* Lists the files that fit the patterns from the `first` on. */
static void find_matches(struct harness_config *h, struct mirror *m,
			 size_t first)
{
	struct pattern_search search = { m, on_match, h };

	for (size_t i = first; i < h->patterns.n; i++)
		pattern_expand(&search, h->patterns.v[i].path);
}

void obeyed_find(struct harness_config *h, const struct project *project)
{
	static const struct ignore nothing;
	const struct file_rules *rules = &h->profile->loading.files;
	bool for_routes = project->scope == FOR_SESSION ||
			  project->scope == FOR_REPOSITORY;
	struct instruction_names names = { 0 };
	struct mirror m = { 0 };

	find_names(h, &names);
	/* A project's settings can name the user's files too. */
	if (harness_config_omits_user(h, project) &&
	    !rules->instructions.named_in)
		strings_release(&names.user);
	add_candidates(h, project, &names);
	if (for_routes) {
		find_instructions(h, project, &names);
		mirror_init(&m, &nothing, NULL);
	}
	EACH (rule, rules->others) {
		size_t first = h->patterns.n;

		add_rule(h, project, rule);
		if (for_routes && rule->routes)
			find_matches(h, &m, first);
	}
	mirror_release(&m);
	strings_release(&names.user);
	strings_release(&names.project);
}
