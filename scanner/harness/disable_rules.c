#include "scanner/harness/disable_rules.h"

static int read_rule(struct disable_rules *rules, const struct yaml *node)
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
	PUSH(*rules,
	     (struct disable_rule){ .in = xstrdup(in), .key = xstrdup(key) });
	rule = &rules->v[rules->n - 1];
	for (enum test test = TEST_IS; test < LEN(tests); test++)
		if (yaml_get(node, tests[test])) {
			rule->test = test;
			if (yaml_strings(yaml_get(node, tests[test]),
					 &rule->values) < 0)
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

int disable_rules_read(struct disable_rules *rules, const struct yaml *list)
{
	if (list && list->type != YAML_LIST)
		return yaml_fault(list, "'%s' must be a list", list->key);
	for (size_t i = 0; list && i < list->items.n; i++)
		if (read_rule(rules, &list->items.v[i]))
			return -1;
	return 0;
}

void disable_rules_release(struct disable_rules *rules)
{
	EACH (rule, *rules) {
		free(rule->in);
		free(rule->key);
		strings_release(&rule->values);
	}
	free(rules->v);
}
