#include "scanner/load/skill_roots.h"

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/load/path_rule.h"

static bool is_project_root(const struct load_root *root)
{
	return !root->where.setting && is_project_path(root->where.path);
}

/* Has the ${NAME} a value that is not false, nor its default? */
static bool is_switched_on(const char *reference)
{
	struct span text = span_between(span_of(reference), ":-", "}");
	char *value = variables_expand(reference), *usual = span_dup(text);
	char *path = value ? path_absolute("/", value) : NULL;
	char *usual_path = path_absolute("/", usual);
	bool on =
		value && !str_in(value, "0 false") && !str_eq(path, usual_path);

	free(value);
	free(usual);
	free(path);
	free(usual_path);
	return on;
}

static bool is_folder(const char *path)
{
	struct stat st;

	return file_stat(path, &st) == 0 && S_ISDIR(st.st_mode);
}

/* A setting may name one skill by its file. */
static void add_listed(struct harness_config *h, const struct project *project,
		       struct harness_root root)
{
	if (str_eq(path_base(root.path), SKILL_FILE))
		path_up(root.path);
	else if (root.layout.flat && span_ends(span_of(root.path), ".md"))
		root.file = !is_folder(root.path);
	root.layout.gitignore &= !root.file;
	if ((project->scope != FOR_REPOSITORY ||
	     path_below(root.path, project->dirs.v[project->top])) &&
	    harness_config_may_search(h, root.path))
		harness_config_add_root(h, root);
}

/* A search upwards reaches the home directory, whose roots are no project's. */
static void add_root(struct harness_config *h, const struct project *project,
		     const struct load_root *root, const struct strings *users)
{
	struct harness_root added = { .layout = root->layout,
				      .project = is_project_root(root) };
	bool reversed = root->where.setting && h->profile->loading.last_wins;
	struct strings paths = { 0 };

	added.untrusted = added.project && h->distrust;
	EACH (reference, root->off_by)
		if (is_switched_on(*reference))
			added.off_by = *reference;
	path_rule_expand(h, project, &root->where, root->layout.search, &paths);
	for (size_t i = 0; i < paths.n; i++) {
		added.path = paths.v[reversed ? paths.n - 1 - i : i];
		if (root->where.setting)
			add_listed(h, project, added);
		else if (!added.project || !strings_has(users, added.path))
			harness_config_add_root(h, added);
	}
	strings_release(&paths);
}

void skill_roots_find(struct harness_config *h, const struct project *project)
{
	const struct loading *l = &h->profile->loading;
	struct strings users = { 0 };

	EACH (root, l->roots)
		if (!root->where.setting && !is_project_root(root))
			path_rule_expand(h, project, &root->where, SEARCH_CWD,
					 &users);
	EACH (root, l->roots)
		add_root(h, project, root, &users);
	if (l->more_roots.where.setting)
		add_root(h, project, &l->more_roots, &users);
	strings_release(&users);
	if (l->link_targets.setting && project->scope == FOR_SESSION)
		path_rule_expand(h, project, &l->link_targets, SEARCH_CWD,
				 &h->link_targets);
}
