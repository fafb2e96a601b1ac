#include "scanner/load/load_places.h"

#include "scanner/base/path.h"

/* Returns false if the list has had the path. A kind's files are one list. */
static bool is_new(struct load_places *p, size_t list, const char *path)
{
	struct span key = span_of(path);

	return !(p->above && table_get(&p->above->added[list], key)) &&
	       table_add(&p->added[list], key);
}

/*
 * Does the path need a name that a folder above the home directory lacks, as
 * /home/CLAUDE.md may? To wait for it, we would watch a shared folder.
 */
static bool is_missing_above_home(const struct project *project,
				  const char *path)
{
	const char *home = path_home(), *below = NULL;
	struct span rest, first;
	size_t i = 0;
	char *top;
	bool missing;

	while (i < project->dirs.n &&
	       !(below = path_below(path, project->dirs.v[i])))
		i++;
	if (!below || !home || path_below(path, home) ||
	    !path_below(home, project->dirs.v[i]))
		return false;
	rest = span_of(below);
	span_cut(&rest, '/', &first);
	top = span_dup((struct span){ path, (size_t)(below - path) + first.n });
	missing = documents_lack(project->documents, top);
	free(top);
	return missing;
}

static void add_root(struct load_places *p, const struct project *project,
		     const char *path)
{
	if (is_new(p, LIST_ROOTS, path) &&
	    !is_missing_above_home(project, path))
		strings_add(&p->roots, path);
}

static void add_files(struct load_places *p, const struct project *project,
		      enum item_kind kind, const char *pattern)
{
	if (is_new(p, kind, pattern) &&
	    !is_missing_above_home(project, pattern))
		file_patterns_add(&p->files, kind, pattern);
}

/* A loose NAME.md that loads as a skill is, to the record, a command. */
static void add_harness_root(struct load_places *p,
			     const struct project *project,
			     const struct harness_root *root)
{
	enum flat flat = root->layout.flat;

	/* A plugin's commands are among the patterns already. */
	if (root->owner && flat == FLAT_COMMAND)
		return;
	if (root->file) {
		add_files(p, project, KIND_COMMAND, root->path);
		return;
	}
	if (span_ends(span_of(root->only), ".md") &&
	    !span_ends(span_of(root->only), SKILL_FILE)) {
		char *loose = path_join(root->path, root->only);

		add_files(p, project, KIND_COMMAND, loose);
		free(loose);
		return;
	}
	if (flat != FLAT_COMMAND)
		add_root(p, project, root->path);
	if (flat != FLAT_COMMAND && is_new(p, LIST_LOADED, root->path))
		strings_add(&p->loaded, root->path);
	if (flat != FLAT_IGNORED && !root->only) {
		char *loose = path_join(
			root->path, flat == FLAT_COMMAND ? "**/*.md" : "*.md");

		add_files(p, project, KIND_COMMAND, loose);
		free(loose);
	}
}

static void add_harness(struct load_places *p, const struct project *project,
			const struct profile *profile)
{
	struct harness_config h;

	harness_config_init(&h, project, profile);
	EACH (root, h.roots)
		add_harness_root(p, project, root);
	EACH (pattern, h.patterns)
		add_files(p, project, pattern->kind, pattern->path);
	EACH (path, h.inputs)
		if (is_new(p, LIST_INPUTS, *path) &&
		    !is_missing_above_home(project, *path))
			strings_add(&p->inputs, *path);
	EACH (error, h.errors)
		if (is_new(p, LIST_ERRORS, *error))
			strings_add(&p->errors, *error);
	harness_config_release(&h);
}

/* A profile's `roots` are recorded whether or not its harness loads them. */
static void add_profile_roots(struct load_places *p,
			      const struct project *project,
			      const struct profile *profile)
{
	if (project->scope == FOR_USER) {
		EACH (path, profile->roots)
			add_root(p, project, *path);
		return;
	}
	EACH (pattern, profile->project_roots) {
		char *path = path_join(project->dirs.v[0], *pattern);

		add_root(p, project, path);
		free(path);
	}
}

void load_places_find(struct load_places *p, const struct profiles *profiles,
		      const char *cwd, struct documents *documents)
{
	struct project project;

	project_init(&project, cwd ? cwd : "/", cwd ? FOR_PROJECT : FOR_USER,
		     documents);
	EACH (profile, *profiles)
		add_profile_roots(p, &project, profile);
	EACH (profile, *profiles)
		add_harness(p, &project, profile);
	project_release(&project);
}

void load_places_find_all(struct load_places *p,
			  const struct profiles *profiles, const char *cwd)
{
	struct documents documents = { 0 };
	char *dir = xstrdup(cwd ? cwd : "/");

	load_places_find(p, profiles, NULL, &documents);
	do
		load_places_find(p, profiles, dir, &documents);
	while (path_up(dir));
	documents_release(&documents);
	free(dir);
}

void load_places_merge(struct load_places *p, const struct load_places *other)
{
	const struct project anywhere = { 0 };

	EACH (path, other->roots)
		add_root(p, &anywhere, *path);
	EACH (pattern, other->files)
		add_files(p, &anywhere, pattern->kind, pattern->path);
}

void load_places_seal(struct load_places *p)
{
	for (size_t i = 0; i < LISTS; i++)
		table_release(&p->added[i], NULL);
}

bool load_places_equal(const struct load_places *a, const struct load_places *b)
{
	bool equal = strings_equal(&a->roots, &b->roots) &&
		     strings_equal(&a->loaded, &b->loaded) &&
		     strings_equal(&a->errors, &b->errors) &&
		     a->files.n == b->files.n;

	for (size_t i = 0; equal && i < a->files.n; i++)
		equal = a->files.v[i].kind == b->files.v[i].kind &&
			str_eq(a->files.v[i].path, b->files.v[i].path);
	return equal;
}

void load_places_release(struct load_places *p)
{
	strings_release(&p->roots);
	strings_release(&p->loaded);
	file_patterns_release(&p->files);
	strings_release(&p->inputs);
	strings_release(&p->errors);
	load_places_seal(p);
}
