#include "scanner/harness/trust_rules.h"

int trust_rules_read(struct trust_rules *rules, const struct yaml *loading)
{
	const struct yaml *map = yaml_get(loading, "trust");
	const char *distrust;

	rules->enabled = true;
	if (yaml_copy(loading, "trusted", &rules->listed_in) < 0)
		return -1;
	if (!map)
		return 0;
	if (yaml_check_keys(map, "file distrust parent enabled enabled_by "
				 "overridden_by spares_roots") ||
	    yaml_list(map, "file", &rules->files) ||
	    yaml_text(map, "distrust", &distrust) ||
	    yaml_copy(map, "parent", &rules->parent) ||
	    yaml_flag(map, "enabled", &rules->enabled) ||
	    yaml_copy(map, "enabled_by", &rules->enabled_by) ||
	    yaml_copy(map, "overridden_by", &rules->overridden_by) ||
	    yaml_flag(map, "spares_roots", &rules->spares_roots))
		return -1;
	rules->distrust = xstrdup(distrust);
	return 0;
}

void trust_rules_release(struct trust_rules *rules)
{
	strings_release(&rules->files);
	free(rules->listed_in);
	free(rules->distrust);
	free(rules->parent);
	free(rules->enabled_by);
	free(rules->overridden_by);
}
