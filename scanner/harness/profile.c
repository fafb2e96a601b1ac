#include "scanner/harness/profile.h"

#include <fnmatch.h>

#include "scanner/base/document.h"
#include "scanner/base/path.h"
#include "scanner/base/rules.h"
#include "scanner/harness/reader.h"
#include "scanner/tree/frontmatter.h"

#define LAYOUT_KEYS                                                \
	"min_depth max_depth search flat hidden nested gitignore " \
	"linked_folder linked_file any_case"
#define SEARCHES "cwd top repository parents all"

/* Leaves the value alone if the key is absent. */
static int read_number(const struct yaml *map, const char *key, int64_t *value)
{
	return yaml_number(map, key, 0, INT32_MAX, value);
}

static int read_list(const struct yaml *map, const char *key,
		     struct strings *value)
{
	return yaml_strings(yaml_get(map, key), value);
}

static int read_faults(const struct yaml *map, const char *key, unsigned *value)
{
	struct strings names = { 0 };
	int rc = read_list(map, key, &names);

	EACH (name, names)
		if (frontmatter_fault_named(*name) < FAULTS)
			*value |= 1U << frontmatter_fault_named(*name);
		else
			rc = yaml_fault(yaml_get(map, key),
					"there is no fault '%s'", *name);
	strings_release(&names);
	return rc;
}

static int read_layout(struct layout *l, const struct yaml *map)
{
	return read_number(map, "min_depth", &l->min_depth) ||
	       read_number(map, "max_depth", &l->max_depth) ||
	       yaml_choice(map, "search", SEARCHES, &l->search) ||
	       yaml_choice(map, "flat", "ignored unlisted listed command",
			   &l->flat) ||
	       yaml_flag(map, "hidden", &l->hidden) ||
	       yaml_flag(map, "nested", &l->nested) ||
	       yaml_flag(map, "gitignore", &l->gitignore) ||
	       yaml_flag(map, "linked_folder", &l->linked_folder) ||
	       yaml_flag(map, "linked_file", &l->linked_file) ||
	       yaml_flag(map, "any_case", &l->any_case);
}

static void loading_add_root(struct loading *l, const char *path)
{
	PUSH(l->roots, (struct load_root){ xstrdup(path), l->layout });
}

static int read_root(struct loading *l, const struct yaml *node)
{
	const char *pattern = node->text;
	char *path;

	if (!pattern && (yaml_check_keys(node, "path " LAYOUT_KEYS) < 0 ||
			 yaml_text(node, "path", &pattern) < 0))
		return -1;
	path = is_one_of(pattern[0], "$~/") ? path_expand(NULL, pattern)
					    : xstrdup(pattern);
	if (!path)
		return 0;
	loading_add_root(l, path);
	free(path);
	return read_layout(&l->roots.v[l->roots.n - 1].layout, node);
}

static int read_disable_rule(struct loading *l, const struct yaml *node)
{
	static const char *const tests[] = { [TEST_IS] = "is",
					     [TEST_IS_NOT] = "is_not",
					     [TEST_HAS] = "has",
					     [TEST_LACKS] = "lacks" };
	const struct yaml *item = yaml_get(node, "item");
	struct disable_rule *rule;
	const char *in, *key;

	if (yaml_check_keys(node, "in key is is_not has lacks item effect") <
		    0 ||
	    yaml_text(node, "in", &in) < 0 || yaml_text(node, "key", &key) < 0)
		return -1;
	PUSH(l->off,
	     (struct disable_rule){ .in = xstrdup(in), .key = xstrdup(key) });
	rule = &l->off.v[l->off.n - 1];
	for (enum test test = TEST_IS; test < LEN(tests); test++)
		if (yaml_get(node, tests[test])) {
			rule->test = test;
			if (read_list(node, tests[test], &rule->values) < 0)
				return -1;
		}
	for (size_t i = 0; item && i < item->items.n; i++) {
		const struct yaml *pair = &item->items.v[i];

		if (!pair->key || !pair->text)
			return yaml_fault(pair,
					  "'item' takes 'key: value' pairs");
		rule->test = TEST_ITEM;
		strings_add(&rule->values, pair->key);
		strings_add(&rule->values, pair->text);
	}
	return yaml_choice(node, "effect", "off user-only refused",
			   &rule->effect);
}

static int read_each(struct loading *l, const struct yaml *node,
		     int (*read)(struct loading *, const struct yaml *))
{
	if (node && node->type != YAML_LIST)
		return yaml_fault(node, "'%s' must be a list", node->key);
	for (size_t i = 0; node && i < node->items.n; i++)
		if (read(l, &node->items.v[i]))
			return -1;
	return 0;
}

static int read_plugins(struct loading *l, const struct yaml *map)
{
	return map && (yaml_check_keys(map, "folders index prefix bare") ||
		       yaml_copy(map, "folders", &l->plugins.folders) ||
		       yaml_copy(map, "index", &l->plugins.index) ||
		       yaml_flag(map, "prefix", &l->plugins.prefix) ||
		       yaml_flag(map, "bare", &l->plugins.bare));
}

static int read_instructions(struct instructions *in, const struct yaml *map)
{
	return map &&
	       (yaml_check_keys(
			map,
			"user project fallback named_by first_only search") ||
		yaml_copy(map, "named_by", &in->named_by) ||
		read_list(map, "user", &in->user) ||
		read_list(map, "project", &in->project) ||
		read_list(map, "fallback", &in->fallback) ||
		yaml_flag(map, "first_only", &in->first_only) ||
		yaml_choice(map, "search", SEARCHES, &in->search));
}

/* `map` may be NULL. Release the result either way. */
static int loading_read(struct loading *l, const struct yaml *map)
{
	unsigned by_folder = 0;

	*l = (struct loading){
		.layout = { .min_depth = 1,
			    .max_depth = 1,
			    .search = SEARCH_REPOSITORY,
			    .linked_folder = true,
			    .linked_file = true },
		.instructions.search = SEARCH_REPOSITORY,
	};
	if (!map) {
		strings_add(&l->instructions.project, "AGENTS.md");
		return 0;
	}
	if (yaml_check_keys(
		    map, "order skip skip_in_skill name alias replace max_name "
			 "max_size budget max_description fatal disregard "
			 "duplicates project_overrides bundled settings "
			 "disable more_roots trusted plugins "
			 "instructions " LAYOUT_KEYS) ||
	    read_layout(&l->layout, map) ||
	    read_each(l, yaml_get(map, "order"), read_root) ||
	    yaml_choice(map, "name", "declared folder", &by_folder) ||
	    yaml_flag(map, "alias", &l->alias) ||
	    yaml_copy(map, "replace", &l->replace) ||
	    read_number(map, "max_name", &l->max_name) ||
	    yaml_choice(map, "duplicates", "first neither vary",
			&l->duplicates) ||
	    yaml_flag(map, "project_overrides", &l->project_overrides) ||
	    read_list(map, "bundled", &l->bundled) ||
	    read_list(map, "skip", &l->skip) ||
	    read_list(map, "skip_in_skill", &l->skip_in_skill) ||
	    read_number(map, "max_size", &l->max_size) ||
	    read_number(map, "budget", &l->budget) ||
	    read_number(map, "max_description", &l->max_description) ||
	    read_faults(map, "fatal", &l->fatal) ||
	    read_faults(map, "disregard", &l->disregard) ||
	    read_list(map, "settings", &l->settings) ||
	    read_each(l, yaml_get(map, "disable"), read_disable_rule) ||
	    yaml_copy(map, "more_roots", &l->more_roots) ||
	    yaml_copy(map, "trusted", &l->trusted) ||
	    read_plugins(l, yaml_get(map, "plugins")) ||
	    read_instructions(&l->instructions, yaml_get(map, "instructions")))
		return -1;
	l->by_folder = by_folder;
	return 0;
}

static void loading_release(struct loading *l)
{
	struct strings *lists[] = { &l->skip,
				    &l->skip_in_skill,
				    &l->bundled,
				    &l->settings,
				    &l->instructions.user,
				    &l->instructions.project,
				    &l->instructions.fallback };

	EACH (root, l->roots)
		free(root->path);
	EACH (rule, l->off) {
		free(rule->in);
		free(rule->key);
		strings_release(&rule->values);
	}
	for (size_t i = 0; i < LEN(lists); i++)
		strings_release(lists[i]);
	free(l->roots.v);
	free(l->off.v);
	free(l->replace);
	free(l->more_roots);
	free(l->trusted);
	free(l->plugins.folders);
	free(l->plugins.index);
	free(l->instructions.named_by);
}

static void profile_release(struct profile *p)
{
	free(p->name);
	free(p->checked);
	free(p->home);
	free(p->session_variable);
	loading_release(&p->loading);
	strings_release(&p->roots);
	strings_release(&p->project_roots);
	strings_release(&p->version_folders);
	EACH (kind, p->transcripts) {
		free(kind->reader);
		free(kind->folder);
		free(kind->files);
		strings_release(&kind->skip);
		strings_release(&kind->rows);
	}
	free(p->transcripts.v);
	*p = (struct profile){ 0 };
}

static int copy_required(const struct yaml *map, const char *key, char **to)
{
	const char *text;

	if (yaml_text(map, key, &text) < 0)
		return -1;
	*to = xstrdup(text);
	return 0;
}

/* A root whose variable is not set does not exist here, which is no fault. */
static int add_roots(struct strings *roots, const struct yaml *list)
{
	struct strings patterns = { 0 };
	int rc = yaml_strings(list, &patterns);

	EACH (pattern, patterns) {
		char *path = path_expand(NULL, *pattern);

		if (path)
			PUSH(*roots, path);
		else if (!is_one_of(**pattern, "$~"))
			rc = yaml_fault(list, "'%s' is not an absolute path",
					*pattern);
	}
	strings_release(&patterns);
	return rc;
}

/* Expands `files` that is a variable, naming one file in any folder. */
static void expand_file(struct transcript_kind *kind)
{
	char *path = path_expand(kind->folder, kind->files);

	free(kind->folder);
	kind->folder = path;
	if (path) {
		str_set(&kind->files, path_base(path));
		path_up(path);
	}
}

/* Reads `folder`: a path, or the key of a path in a harness's settings file. */
static int read_folder(const struct yaml *map, char **folder)
{
	const struct yaml *node = yaml_get(map, "folder");
	struct document settings = { 0 };
	const char *path, *key;
	char *file;

	if (!node || node->type != YAML_MAP) {
		if (yaml_text(map, "folder", &path) < 0)
			return -1;
		*folder = path_expand(NULL, path);
		return 0;
	}
	if (yaml_check_keys(node, "in key") < 0 ||
	    yaml_text(node, "in", &path) < 0 ||
	    yaml_text(node, "key", &key) < 0)
		return -1;
	file = path_expand(NULL, path);
	if (file)
		settings = document_read(file);
	path = json_str(settings.root, key);
	*folder = path ? path_absolute(NULL, path) : NULL;
	json_object_put(settings.root);
	free(file);
	return 0;
}

static int add_kind(struct profile *p, const struct yaml *map)
{
	struct transcript_kind *kind;

	PUSH(p->transcripts, (struct transcript_kind){ 0 });
	kind = &p->transcripts.v[p->transcripts.n - 1];
	if (yaml_check_keys(map, "reader folder files depth skip rows") < 0 ||
	    copy_required(map, "reader", &kind->reader) < 0 ||
	    copy_required(map, "files", &kind->files) < 0 ||
	    read_folder(map, &kind->folder) < 0 ||
	    yaml_number(map, "depth", 0, 16, &kind->depth) < 0)
		return -1;
	if (!reader_named(kind->reader))
		return yaml_fault(yaml_get(map, "reader"),
				  "there is no reader '%s'", kind->reader);
	if (kind->files[0] == '$')
		expand_file(kind);
	if (yaml_strings(yaml_get(map, "rows"), &kind->rows) < 0)
		return -1;
	/* The same format in another place need not repeat its queries. */
	if (!kind->rows.n && kind > p->transcripts.v &&
	    str_eq(kind[-1].reader, kind->reader))
		EACH (query, kind[-1].rows)
			strings_add(&kind->rows, *query);
	return yaml_strings(yaml_get(map, "skip"), &kind->skip);
}

struct profile *profile_named(const struct profiles *all, const char *name)
{
	EACH (p, *all)
		if (str_eq(p->name, name))
			return p;
	return NULL;
}

static int add_profile(void *context, const struct yaml *root)
{
	const struct yaml *roots = yaml_get(root, "roots");
	const struct yaml *transcripts = yaml_get(root, "transcripts");
	const char *name, *home = NULL;
	struct profiles *all = context;
	struct profile *p;

	/* The last four keys are read where they are used: see profile.h. */
	if (yaml_check_keys(root, "name checked home session_variable roots "
				  "loading transcripts calls "
				  "hook notice gate installers") < 0 ||
	    yaml_text(root, "name", &name) < 0 ||
	    read_list(root, "calls", &all->calls) < 0)
		return -1;
	if ((p = profile_named(all, name))) {
		profile_release(p);
	} else {
		PUSH(*all, (struct profile){ 0 });
		p = &all->v[all->n - 1];
	}
	p->name = xstrdup(name);
	if (yaml_copy(root, "checked", &p->checked) < 0 ||
	    yaml_copy(root, "session_variable", &p->session_variable) < 0)
		return -1;
	if (roots &&
	    (yaml_check_keys(roots, "user plugin versions project") < 0 ||
	     add_roots(&p->roots, yaml_get(roots, "user")) < 0 ||
	     add_roots(&p->roots, yaml_get(roots, "plugin")) < 0 ||
	     add_roots(&p->version_folders, yaml_get(roots, "versions")) < 0 ||
	     read_list(roots, "project", &p->project_roots) < 0))
		return -1;
	if ((yaml_get(root, "home") && yaml_text(root, "home", &home) < 0) ||
	    loading_read(&p->loading, yaml_get(root, "loading")) < 0)
		return -1;
	p->home = home ? path_expand(NULL, home) : NULL;
	/* With no `order`, a project's roots load before the user's. */
	if (!p->loading.roots.n) {
		EACH (path, p->project_roots)
			loading_add_root(&p->loading, *path);
		EACH (path, p->roots)
			loading_add_root(&p->loading, *path);
	}
	if (!transcripts)
		return 0;
	if (transcripts->type != YAML_LIST)
		return add_kind(p, transcripts);
	EACH (map, transcripts->items)
		if (add_kind(p, map) < 0)
			return -1;
	return 0;
}

int profiles_load(struct profiles *all, const char *user_dir)
{
	*all = (struct profiles){ 0 };
	return rules_load(user_dir, "harnesses/*.yaml", add_profile, all);
}

void profiles_release(struct profiles *all)
{
	EACH (p, *all)
		profile_release(p);
	free(all->v);
	strings_release(&all->calls);
	*all = (struct profiles){ 0 };
}

const struct transcript_kind *profile_transcript(const struct profile *p,
						 const char *path)
{
	EACH (kind, p->transcripts)
		if (fnmatch(kind->files, path_base(path), 0) == 0)
			return kind;
	return p->transcripts.v;
}
