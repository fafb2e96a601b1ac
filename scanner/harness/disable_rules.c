#include "scanner/harness/disable_rules.h"

/* Adds a map's keys and values in turn. `map` may be NULL. */
static int read_pairs(const struct yaml *map, struct strings *out)
{
	for (size_t i = 0; map && i < map->items.n; i++) {
		const struct yaml *pair = &map->items.v[i];

		if (!pair->key || !pair->text)
			return yaml_fault(pair, "'%s' takes 'key: value' pairs",
					  map->key);
		strings_add(out, pair->key);
		strings_add(out, pair->text);
	}
	return 0;
}

static int read_rule(void *out, const struct yaml *node)
{
	static const char *const tests[] = {
		[TEST_IS] = "is",	  [TEST_IS_NOT] = "is_not",
		[TEST_HAS] = "has",	  [TEST_LACKS] = "lacks",
		[TEST_BEYOND] = "beyond", [TEST_OMITS] = "omits"
	};
	const struct yaml *item = yaml_get(node, "item");
	struct disable_rules *rules = out;
	struct disable_rule *rule;
	const char *in, *key;

	if (yaml_check_keys(node,
			    "in key is is_not has lacks beyond item select "
			    "omits filters needs also_in name_in unless "
			    "files roots exact any_case effect") < 0 ||
	    yaml_text(node, "in", &in) < 0 || yaml_text(node, "key", &key) < 0)
		return -1;
	PUSH(*rules,
	     (struct disable_rule){ .in = xstrdup(in), .key = xstrdup(key) });
	rule = &rules->v[rules->n - 1];
	for (enum test test = TEST_IS; test < LEN(tests); test++)
		if (yaml_get(node, tests[test])) {
			rule->test = test;
			if (yaml_list(node, tests[test], &rule->values) < 0)
				return -1;
		}
	if (item && item->items.n)
		rule->test = TEST_ITEM;
	if (read_pairs(item, &rule->values) ||
	    read_pairs(yaml_get(node, "select"), &rule->select) ||
	    yaml_list(node, "files", &rule->files) ||
	    yaml_list(node, "roots", &rule->roots) ||
	    yaml_flag(node, "exact", &rule->exact) ||
	    yaml_flag(node, "any_case", &rule->any_case) ||
	    yaml_choice(node, "filters", "signs globs", &rule->selects) ||
	    yaml_choice(node, "needs",
			"programs any-program variables settings",
			&rule->needs) ||
	    yaml_list(node, "also_in", &rule->also_in) ||
	    yaml_copy(node, "name_in", &rule->name_in) ||
	    disable_rules_read(&rule->unless, yaml_get(node, "unless")))
		return -1;
	if (yaml_get(node, "filters"))
		rule->test = TEST_FILTERS;
	if (yaml_get(node, "needs"))
		rule->test = TEST_NEEDS;
	return yaml_choice(node, "effect", "off user-only refused",
			   &rule->effect);
}

int disable_rules_read(struct disable_rules *rules, const struct yaml *list)
{
	return yaml_each(list, read_rule, rules);
}

void disable_rules_release(struct disable_rules *rules)
{
	EACH (rule, *rules) {
		free(rule->in);
		free(rule->key);
		strings_release(&rule->values);
		strings_release(&rule->select);
		strings_release(&rule->files);
		strings_release(&rule->roots);
		strings_release(&rule->also_in);
		free(rule->name_in);
		disable_rules_release(&rule->unless);
	}
	free(rules->v);
}
