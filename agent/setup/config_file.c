#include "agent/setup/config_file.h"

#include "scanner/base/utf8.h"
#include "scanner/text/plain.h"

int config_file_load(struct config_tree *tree, enum config_syntax syntax,
		     const char *file, struct span bytes)
{
	*tree = (struct config_tree){ .file = file, .syntax = syntax };
	buf_add(&tree->text, utf8_skip_bom(bytes));
	if (config_tree_parse(tree) < 0)
		return -1;
	if (tree->root.type != YAML_MAP && tree->root.type != YAML_NULL)
		return config_tree_fault(tree, tree->root.start,
					 "expected 'key: value' lines");
	return 0;
}

void config_file_save(struct edit *e, const struct config_tree *tree)
{
	struct buf text = { 0 };

	plain_encode(&text, buf_span(&tree->text), buf_span(&e->before));
	edit_plan(e, buf_span(&text));
	buf_release(&text);
}

void config_file_restore(struct edit *e, const struct config_tree *old,
			 bool has_backup)
{
	config_file_save(e, old);
	e->action = has_backup ? EDIT_MODIFY : EDIT_REMOVE;
	e->backup = BACKUP_DROP;
}

const struct yaml *config_file_get(const struct config_tree *tree,
				   struct span key)
{
	const struct yaml *node = &tree->root;
	struct span part;

	while (node && key.n && span_cut(&key, '.', &part)) {
		char *name = span_dup(part);

		node = yaml_get(node, name);
		free(name);
	}
	return node;
}

struct span config_key_parent(struct span key)
{
	return span_take(key,
			 span_has(key, ".") ? span_find_last(key, ".") : 0);
}

int config_file_check(const struct config_tree *tree, struct span key,
		      enum yaml_type type)
{
	struct span parent = config_key_parent(key);
	const struct yaml *node = config_file_get(tree, key);

	if (parent.n && config_file_check(tree, parent, YAML_MAP) < 0)
		return -1;
	if (!node)
		return 0;
	EACH (item, config_file_get(tree, parent)->items)
		if (item != node && str_eq(item->key, node->key))
			return config_tree_fault(tree, item->start,
						 "'%s' is given twice",
						 node->key);
	if (node->type == YAML_ALIAS)
		return config_tree_fault(tree, node->start,
					 "'%s' has an anchor or is an alias; "
					 "add the hook by hand",
					 node->key);
	if (node->type != type && node->type != YAML_NULL)
		return config_tree_fault(tree, node->start, "'%s' must be a %s",
					 node->key,
					 type == YAML_MAP ? "map" : "list");
	return 0;
}

int config_file_add(struct config_tree *tree, struct span key,
		    json_object *value)
{
	const struct yaml *node;
	int rc;

	while (!(node = config_file_get(tree, key))) {
		struct span parent = config_key_parent(key);
		char *name = span_dup(span_skip(key, parent.n + !!parent.n));
		json_object *outer = json_object_new_object();

		json_set(outer, name, value);
		free(name);
		value = outer;
		key = parent;
	}
	rc = config_edit_append(
		tree,
		key.n ? config_file_get(tree, config_key_parent(key)) : NULL,
		node, value);
	json_object_put(value);
	return rc;
}

static struct span value_text(const struct config_tree *tree,
			      const struct yaml *node)
{
	return span_skip(span_take(buf_span(&tree->text), node->end),
			 node->value);
}

/* Does the node hold nothing, not even a comment? */
static bool is_empty(const struct config_tree *tree, const struct yaml *node)
{
	return !node->items.n &&
	       (!node->bracketed ||
		span_trim(span_skip(value_text(tree, node), 1)).n == 1);
}

int config_file_prune(struct config_tree *tree, const struct config_tree *old,
		      struct span key)
{
	for (; key.n; key = config_key_parent(key)) {
		const struct yaml *node = config_file_get(tree, key);
		const struct yaml *was = config_file_get(old, key);
		const struct yaml *map =
			config_file_get(tree, config_key_parent(key));

		if (!node || !is_empty(tree, node) || (was && was->items.n))
			continue;
		if (was ? config_edit_replace(tree, node, value_text(old, was))
			: config_edit_remove(tree, map, node))
			return -1;
	}
	if (tree->root.bracketed && is_empty(tree, &tree->root))
		return config_edit_replace(tree, &tree->root, span_of("{}"));
	return 0;
}
