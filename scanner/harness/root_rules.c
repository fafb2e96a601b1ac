#include "scanner/harness/root_rules.h"

#include "scanner/base/span.h"

int path_rule_read(struct path_rule *rule, const struct yaml *node)
{
	unsigned from_cwd = 0;
	const char *path;

	*rule = (struct path_rule){ .tilde = true };
	if (node->text) {
		rule->path = xstrdup(node->text);
		return 0;
	}
	if ((!yaml_get(node, "setting") && yaml_text(node, "path", &path)) ||
	    yaml_copy(node, "path", &rule->path) ||
	    yaml_copy(node, "setting", &rule->setting) ||
	    yaml_copy(node, "in", &rule->group) ||
	    yaml_choice(node, "from", "file cwd", &from_cwd) ||
	    yaml_flag(node, "replaces", &rule->replaces) ||
	    yaml_flag(node, "tilde", &rule->tilde))
		return -1;
	rule->from_cwd = from_cwd;
	return 0;
}

void path_rule_release(struct path_rule *rule)
{
	free(rule->path);
	free(rule->setting);
	free(rule->group);
}

int home_rules_read(struct home_rules *rules, const struct yaml *map)
{
	const char *variable, *others;

	if (!map)
		return 0;
	if (yaml_check_keys(map, "variable others active active_in") ||
	    yaml_text(map, "variable", &variable) ||
	    yaml_text(map, "others", &others) ||
	    yaml_copy(map, "active", &rules->active) ||
	    yaml_copy(map, "active_in", &rules->active_in))
		return -1;
	if (!span_ends(span_of(others), "*"))
		return yaml_fault(map, "'others' must end in '*'");
	rules->variable = xstrdup(variable);
	rules->others = xstrdup(others);
	return 0;
}

void home_rules_release(struct home_rules *rules)
{
	free(rules->variable);
	free(rules->others);
	free(rules->active);
	free(rules->active_in);
}

static int read_workspace(void *out, const struct yaml *node)
{
	struct agent_rules *rules = out;
	struct workspace_rule *rule;

	if (!node->text && yaml_check_keys(node, "default " PATH_RULE_KEYS) < 0)
		return -1;
	PUSH(rules->workspaces, (struct workspace_rule){ 0 });
	rule = &rules->workspaces.v[rules->workspaces.n - 1];
	return path_rule_read(&rule->where, node) ||
	       yaml_flag(node, "default", &rule->default_only);
}

int agent_rules_read(struct agent_rules *rules, const struct yaml *map)
{
	const struct yaml *list = yaml_get(map, "workspace");
	const char *implicit;

	if (!map)
		return 0;
	if (yaml_check_keys(map, "listed_in implicit marker workspace") ||
	    yaml_text(map, "implicit", &implicit) ||
	    yaml_list(map, "listed_in", &rules->listed_in) ||
	    yaml_copy(map, "marker", &rules->marker))
		return -1;
	rules->implicit = xstrdup(implicit);
	if (!list)
		return yaml_fault(map, "'agents' needs 'workspace'");
	return yaml_each(list, read_workspace, rules);
}

void agent_rules_release(struct agent_rules *rules)
{
	EACH (rule, rules->workspaces)
		path_rule_release(&rule->where);
	free(rules->workspaces.v);
	strings_release(&rules->listed_in);
	free(rules->implicit);
	free(rules->marker);
}
