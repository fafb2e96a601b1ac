#include "scanner/harness/loading.h"

#define LAYOUT_KEYS                                                \
	"min_depth max_depth search flat hidden nested gitignore " \
	"linked_folder linked_file any_case"

/* Leaves the value alone if the key is absent. */
static int read_number(const struct yaml *map, const char *key, int64_t *value)
{
	return yaml_number(map, key, 0, INT32_MAX, value);
}

static int read_faults(const struct yaml *map, const char *key, unsigned *value)
{
	struct strings names = { 0 };
	int rc = yaml_list(map, key, &names);

	EACH (name, names)
		if (frontmatter_fault_named(*name) < FAULTS)
			*value |= 1U << frontmatter_fault_named(*name);
		else
			rc = yaml_fault(yaml_get(map, key),
					"there is no fault '%s'", *name);
	strings_release(&names);
	return rc;
}

static int read_follow(const struct yaml *map, const char *key,
		       enum follow *value)
{
	const struct yaml *node = yaml_get(map, key);
	bool all = *value;

	if (node && str_eq(node->text, "inside"))
		*value = FOLLOW_INSIDE;
	else if (yaml_flag(map, key, &all) < 0)
		return -1;
	else if (node)
		*value = all ? FOLLOW_ALL : FOLLOW_NONE;
	return 0;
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
	       read_follow(map, "linked_folder", &l->linked_folder) ||
	       read_follow(map, "linked_file", &l->linked_file) ||
	       yaml_flag(map, "any_case", &l->any_case);
}

static struct load_root *new_root(struct loading *l)
{
	PUSH(l->roots, (struct load_root){ .layout = l->layout });
	return &l->roots.v[l->roots.n - 1];
}

void loading_add_root(struct loading *l, const char *path)
{
	new_root(l)->where.path = xstrdup(path);
}

static int read_root(void *loading, const struct yaml *node)
{
	struct load_root *root = new_root(loading);
	struct layout *layout = &root->layout;

	if ((!node->text &&
	     yaml_check_keys(node, PATH_RULE_KEYS
			     " off_by group skip " LAYOUT_KEYS)) ||
	    path_rule_read(&root->where, node) ||
	    yaml_list(node, "off_by", &root->off_by))
		return -1;
	return read_layout(layout, node) ||
	       yaml_copy(node, "group", &layout->group) ||
	       yaml_list(node, "skip", &layout->skip);
}

int loading_read(struct loading *l, const struct yaml *map)
{
	unsigned by_folder = 0;

	*l = (struct loading){
		.known = true,
		.layout = { .min_depth = 1,
			    .max_depth = 1,
			    .search = SEARCH_REPOSITORY,
			    .linked_folder = FOLLOW_ALL,
			    .linked_file = FOLLOW_ALL },
		.more_roots.where.tilde = true,
		.link_targets = { .from_cwd = true, .tilde = true },
	};
	if (!map)
		return file_rules_read(&l->files, NULL);
	if (yaml_check_keys(
		    map, "order skip skip_in_skill name alias replace max_name "
			 "max_size budget max_description fatal disregard "
			 "duplicates project_overrides bundled settings "
			 "user_only_yields front_matter choices markers "
			 "disable more_roots trusted plugins "
			 "trust homes agents link_targets last_wins "
			 "ignore_files bad_names description_limit "
			 "known built_in instructions files " LAYOUT_KEYS) ||
	    yaml_flag(map, "known", &l->known) ||
	    read_layout(&l->layout, map) ||
	    yaml_each(yaml_get(map, "order"), read_root, l) ||
	    yaml_choice(map, "name", "declared folder", &by_folder) ||
	    yaml_flag(map, "alias", &l->alias) ||
	    yaml_copy(map, "replace", &l->replace) ||
	    read_number(map, "max_name", &l->max_name) ||
	    yaml_choice(map, "duplicates", "first neither vary",
			&l->duplicates) ||
	    yaml_flag(map, "project_overrides", &l->project_overrides) ||
	    yaml_flag(map, "user_only_yields", &l->user_only_yields) ||
	    yaml_list(map, "bundled", &l->bundled) ||
	    yaml_list(map, "built_in", &l->built_in) ||
	    yaml_list(map, "skip", &l->skip) ||
	    yaml_list(map, "skip_in_skill", &l->skip_in_skill) ||
	    read_number(map, "max_size", &l->max_size) ||
	    read_number(map, "budget", &l->budget) ||
	    read_number(map, "max_description", &l->max_description) ||
	    dialect_read(&l->dialect, yaml_get(map, "front_matter")) ||
	    read_faults(map, "fatal", &l->fatal) ||
	    read_faults(map, "disregard", &l->disregard) ||
	    settings_rules_read(&l->settings, map) ||
	    disable_rules_read(&l->off, yaml_get(map, "disable")) ||
	    yaml_copy(map, "more_roots", &l->more_roots.where.setting) ||
	    trust_rules_read(&l->trust, map) ||
	    home_rules_read(&l->homes, yaml_get(map, "homes")) ||
	    agent_rules_read(&l->agents, yaml_get(map, "agents")) ||
	    yaml_copy(map, "link_targets", &l->link_targets.setting) ||
	    yaml_flag(map, "last_wins", &l->last_wins) ||
	    yaml_list(map, "ignore_files", &l->ignore_files) ||
	    yaml_list(map, "bad_names", &l->bad_names) ||
	    read_number(map, "description_limit", &l->description_limit) ||
	    plugin_rules_read(&l->plugins, yaml_get(map, "plugins")) ||
	    file_rules_read(&l->files, map))
		return -1;
	l->more_roots.layout = l->layout;
	l->by_folder = by_folder;
	return 0;
}

void loading_release(struct loading *l)
{
	struct strings *lists[] = { &l->skip,	   &l->skip_in_skill,
				    &l->bundled,   &l->ignore_files,
				    &l->bad_names, &l->built_in };

	EACH (root, l->roots) {
		path_rule_release(&root->where);
		strings_release(&root->off_by);
		free(root->layout.group);
		strings_release(&root->layout.skip);
	}
	for (size_t i = 0; i < LEN(lists); i++)
		strings_release(lists[i]);
	free(l->roots.v);
	dialect_release(&l->dialect);
	settings_rules_release(&l->settings);
	disable_rules_release(&l->off);
	free(l->replace);
	trust_rules_release(&l->trust);
	home_rules_release(&l->homes);
	agent_rules_release(&l->agents);
	path_rule_release(&l->more_roots.where);
	path_rule_release(&l->link_targets);
	plugin_rules_release(&l->plugins);
	file_rules_release(&l->files);
}
