#include "scanner/pack/record_rule.h"

#include "scanner/base/digest.h"
#include "scanner/base/rules.h"

/* In the order of enum record_key, and of enum record_place. */
#define TEMPLATE_KEYS                                                      \
	"name market scope source market_source also revision commit ref " \
	"hash stamp written folder only versions upstream skill unless"
#define PLACE_KEYS "file in_project in_skill"

static const struct yaml *member(const struct yaml *map, struct span key)
{
	char *name = span_dup(key);
	const struct yaml *node = yaml_get(map, name);

	free(name);
	return node;
}

static int read_join(struct record_join *join, const struct yaml *node)
{
	join->name = xstrdup(node->key);
	if (yaml_check_keys(node, "file entries entry") < 0 ||
	    yaml_copy(node, "entries", &join->entries) < 0 ||
	    pack_templates_parse(&join->file, yaml_get(node, "file")) < 0 ||
	    pack_templates_parse(&join->entry, yaml_get(node, "entry")) < 0)
		return -1;
	return join->file.n
		       ? 0
		       : yaml_fault(node, "'%s' needs a 'file'", node->key);
}

static int read_joins(struct record_rule *rule, const struct yaml *with)
{
	if (!with)
		return 0;
	if (with->type != YAML_MAP)
		return yaml_fault(with, "'with' must be a map");
	EACH (item, with->items) {
		PUSH(rule->joins, (struct record_join){ 0 });
		if (read_join(&rule->joins.v[rule->joins.n - 1], item) < 0)
			return -1;
	}
	return 0;
}

static int read_place(struct record_rule *rule, const struct yaml *node)
{
	struct span keys = span_of(PLACE_KEYS), key;
	int found = 0;

	for (enum record_place i = 0; span_cut(&keys, ' ', &key); i++) {
		if (!member(node, key))
			continue;
		found++;
		rule->place = i;
		if (pack_templates_parse(&rule->files, member(node, key)) < 0)
			return -1;
	}
	if (found != 1)
		return yaml_fault(node, "a record needs exactly one of 'file', "
					"'in_project' and 'in_skill'");
	EACH (file, rule->files)
		if (rule->place == RECORD_FIXED &&
		    !is_one_of(*file->text, "/~$"))
			return yaml_fault(node, "'%s' is not an absolute path",
					  file->text);
	return 0;
}

static int read_rule(struct record_rule *rule, const struct yaml *node)
{
	struct span keys = span_of(TEMPLATE_KEYS), key;
	const char *installer;

	if (yaml_check_keys(node, "installer entries with " PLACE_KEYS
				  " " TEMPLATE_KEYS) < 0 ||
	    yaml_text(node, "installer", &installer) < 0 ||
	    yaml_copy(node, "entries", &rule->entries) < 0 ||
	    read_place(rule, node) < 0 ||
	    read_joins(rule, yaml_get(node, "with")) < 0)
		return -1;
	rule->installer = xstrdup(installer);
	for (enum record_key i = 0; span_cut(&keys, ' ', &key); i++)
		if (pack_templates_parse(&rule->keys[i], member(node, key)) < 0)
			return -1;
	if (!*installer || str_eq(installer, "git") ||
	    installer[span_word(span_of(installer), "._-").n])
		return yaml_fault(node, "an installer's name is one word, and "
					"not 'git'");
	if (!rule->keys[RECORD_SOURCE].n && !rule->keys[RECORD_NAME].n)
		return yaml_fault(node,
				  "a record needs a 'source' or a 'name'");
	if (rule->place != RECORD_IN_SKILL &&
	    !rule->keys[RECORD_SKILL].n == !rule->keys[RECORD_FOLDER].n)
		return yaml_fault(node, "a record needs either a 'skill' or a "
					"'folder'");
	return 0;
}

static void add_texts(struct buf *out, const struct yaml *node)
{
	buf_addf(out, "%s:%s\n", node->key ? node->key : "",
		 node->text ? node->text : "");
	EACH (item, node->items)
		add_texts(out, item);
}

/* Puts the file's rules before those of earlier files. */
static int read_file(void *context, const struct yaml *root)
{
	const struct yaml *list = yaml_get(root, "records");
	struct record_rules *rules = context, all = { 0 };
	int rc = yaml_check_keys(root, "records");
	struct buf texts = { 0 };
	struct digest digest;

	if (rc < 0 || !list || list->type == YAML_NULL)
		return rc;
	if (list->type != YAML_LIST)
		return yaml_fault(list, "'records' must be a list");
	for (size_t i = 0; i < list->items.n && rc == 0; i++) {
		PUSH(all, (struct record_rule){ 0 });
		rc = read_rule(&all.v[i], &list->items.v[i]);
	}
	EACH (rule, *rules)
		PUSH(all, *rule);
	add_texts(&texts, list);
	digest = digest_of(buf_span(&texts));
	all.hash = rules->hash + (uint64_t)digest_short(&digest);
	buf_release(&texts);
	free(rules->v);
	*rules = all;
	return rc;
}

int record_rules_load(struct record_rules *rules, const char *user_dir)
{
	*rules = (struct record_rules){ 0 };
	return rules_load(user_dir, "packs.yaml", read_file, rules);
}

void record_rules_release(struct record_rules *rules)
{
	EACH (rule, *rules) {
		free(rule->installer);
		free(rule->entries);
		pack_templates_release(&rule->files);
		EACH (join, rule->joins) {
			free(join->name);
			free(join->entries);
			pack_templates_release(&join->file);
			pack_templates_release(&join->entry);
		}
		free(rule->joins.v);
		for (enum record_key i = 0; i < RECORD_KEYS; i++)
			pack_templates_release(&rule->keys[i]);
	}
	free(rules->v);
	*rules = (struct record_rules){ 0 };
}
