#include "scanner/harness/settings_rules.h"

static int read_layer(void *out, const struct yaml *node)
{
	struct settings_rules *rules = out;
	const char *path = node->text;
	struct settings_layer *layer;

	if (!path &&
	    (yaml_check_keys(node, "path group trust search strict include") <
		     0 ||
	     yaml_text(node, "path", &path) < 0))
		return -1;
	PUSH(rules->layers,
	     (struct settings_layer){ .path = xstrdup(path),
				      .search = SEARCH_REPOSITORY });
	layer = &rules->layers.v[rules->layers.n - 1];
	if (yaml_copy(node, "group", &layer->group) ||
	    yaml_copy(node, "trust", &layer->trust) ||
	    yaml_copy(node, "include", &layer->include) ||
	    yaml_choice(node, "search", SEARCHES, &layer->search) ||
	    yaml_flag(node, "strict", &layer->strict))
		return -1;
	return 0;
}

static int read_choices(struct settings_rules *rules, const struct yaml *map)
{
	if (map->type != YAML_MAP)
		return yaml_fault(map, "'%s' must be a map", map->key);
	EACH (item, map->items) {
		struct settings_choice choice = { .key = xstrdup(item->key) };
		int rc = yaml_strings(item, &choice.values);

		PUSH(rules->choices, choice);
		if (rc < 0)
			return -1;
	}
	return 0;
}

int settings_rules_read(struct settings_rules *rules,
			const struct yaml *loading)
{
	const struct yaml *choices = yaml_get(loading, "choices");

	if (yaml_each(yaml_get(loading, "settings"), read_layer, rules) ||
	    (choices && read_choices(rules, choices)))
		return -1;
	return yaml_copy(loading, "markers", &rules->markers);
}

void settings_rules_release(struct settings_rules *rules)
{
	EACH (layer, rules->layers) {
		free(layer->path);
		free(layer->group);
		free(layer->trust);
		free(layer->include);
	}
	EACH (choice, rules->choices) {
		free(choice->key);
		strings_release(&choice->values);
	}
	free(rules->layers.v);
	free(rules->choices.v);
	free(rules->markers);
}
