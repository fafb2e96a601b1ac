#include "scanner/harness/file_rules.h"

static int read_instructions(struct instructions *in, const struct yaml *map)
{
	return map &&
	       (yaml_check_keys(map, "user project fallback named_by named_in "
				     "named_adds first_only search") ||
		yaml_copy(map, "named_by", &in->named_by) ||
		yaml_copy(map, "named_in", &in->named_in) ||
		yaml_flag(map, "named_adds", &in->named_adds) ||
		yaml_list(map, "user", &in->user) ||
		yaml_list(map, "project", &in->project) ||
		yaml_list(map, "fallback", &in->fallback) ||
		yaml_flag(map, "first_only", &in->first_only) ||
		yaml_choice(map, "search", SEARCHES, &in->search));
}

static int read_file_rule(void *out, const struct yaml *map)
{
	struct file_rules *rules = out;
	struct file_rule *rule;
	const char *kind;

	PUSH(rules->others, (struct file_rule){ .search = SEARCH_REPOSITORY });
	rule = &rules->others.v[rules->others.n - 1];
	if (yaml_check_keys(map, "kind path setting search routes") ||
	    yaml_text(map, "kind", &kind) ||
	    yaml_copy(map, "path", &rule->path) ||
	    yaml_copy(map, "setting", &rule->setting) ||
	    yaml_choice(map, "search", SEARCHES, &rule->search))
		return -1;
	rule->kind = item_kind_named(kind);
	if (rule->kind == KIND_SKILL || rule->kind == KINDS)
		return yaml_fault(yaml_get(map, "kind"),
				  "'kind' must be instructions, rule, command, "
				  "subagent or memory");
	if (!rule->path && !rule->setting)
		return yaml_fault(map, "a file needs 'path' or 'setting'");
	rule->routes = rule->kind != KIND_COMMAND && rule->kind != KIND_MEMORY;
	return yaml_flag(map, "routes", &rule->routes);
}

int file_rules_read(struct file_rules *rules, const struct yaml *loading)
{
	*rules =
		(struct file_rules){ .instructions.search = SEARCH_REPOSITORY };
	if (!loading) {
		strings_add(&rules->instructions.project, "AGENTS.md");
		return 0;
	}
	if (yaml_each(yaml_get(loading, "files"), read_file_rule, rules))
		return -1;
	return read_instructions(&rules->instructions,
				 yaml_get(loading, "instructions"));
}

void file_rules_release(struct file_rules *rules)
{
	strings_release(&rules->instructions.user);
	strings_release(&rules->instructions.project);
	strings_release(&rules->instructions.fallback);
	free(rules->instructions.named_by);
	free(rules->instructions.named_in);
	EACH (rule, rules->others) {
		free(rule->path);
		free(rule->setting);
	}
	free(rules->others.v);
}
