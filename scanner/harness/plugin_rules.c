#include "scanner/harness/plugin_rules.h"

int plugin_rules_read(struct plugin_rules *rules, const struct yaml *map)
{
	return map && (yaml_check_keys(map, "folders index prefix bare") ||
		       yaml_copy(map, "folders", &rules->folders) ||
		       yaml_copy(map, "index", &rules->index) ||
		       yaml_flag(map, "prefix", &rules->prefix) ||
		       yaml_flag(map, "bare", &rules->bare));
}

void plugin_rules_release(struct plugin_rules *rules)
{
	free(rules->folders);
	free(rules->index);
}
