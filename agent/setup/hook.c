#include "agent/setup/hook.h"

#include "agent/setup/template.h"
#include "scanner/base/error.h"
#include "scanner/base/utf8.h"
#include "scanner/text/plain.h"

#define GATE_FLAG " --gate"
#define GATE_ON "const GATE = true;"

/*
 * Where a hook is in the settings. `entry` is an item of the event's list,
 * `entries`. In YAML the entry is the hook; in JSON it has a `group` of hooks.
 */
struct hook_position {
	const struct yaml *entries, *entry;
	const struct yaml *group, *hook;
	const struct yaml *command;
};

/*
 * The hook's command, quoted for sh(1) or a program that splits words as sh
 * does. Some harnesses expand $NAME or ${NAME} first, whatever the quotes, so
 * each '$' is parted from what follows it.
 */
static char *command_for(const struct hook_trigger *t, const char *program)
{
	struct buf out = { 0 };

	buf_addc(&out, '\'');
	for (const char *p = program; *p; p++) {
		buf_addc(&out, *p);
		buf_adds(&out, *p == '\'' ? "\\''" : *p == '$' ? "''" : "");
	}
	buf_addf(&out, "' %s%s", t->harness, t->gate ? GATE_FLAG : "");
	return buf_detach(&out);
}

/* Did command_for() write this command, for the program in any folder? */
static bool is_ours(const struct hook_trigger *t, const char *command)
{
	char *tail = xformat("/" HOOK_NAME "' %s%s", t->harness,
			     t->gate ? GATE_FLAG : "");
	bool ours = span_starts(span_of(command), "'/") &&
		    span_ends(span_of(command), tail);

	free(tail);
	return ours;
}

static bool runs_hook(const struct hook_trigger *t, struct hook_position *at,
		      bool ours)
{
	const char *text;

	at->command = yaml_get(at->hook, "command");
	text = at->command ? at->command->text : NULL;
	return text && (ours ? is_ours(t, text) : !!strstr(text, HOOK_NAME));
}

/* Finds a hook that we added or, without `ours`, the user's own as well. */
static bool find_hook(const struct config_tree *tree,
		      const struct hook_trigger *t, bool ours,
		      struct hook_position *at)
{
	at->entries = yaml_get(yaml_get(&tree->root, "hooks"), t->event);
	if (!at->entries || at->entries->type != YAML_LIST)
		return false;
	EACH (entry, at->entries->items) {
		at->entry = at->hook = entry;
		at->group = yaml_get(entry, "hooks");
		if (t->syntax == SYNTAX_YAML && runs_hook(t, at, ours))
			return true;
		if (t->syntax == SYNTAX_YAML || !at->group)
			continue;
		EACH (hook, at->group->items) {
			at->hook = hook;
			if (runs_hook(t, at, ours))
				return true;
		}
	}
	return false;
}

static int check_member(const struct config_tree *tree, const struct yaml *map,
			const char *key, enum yaml_type type)
{
	const struct yaml *node = yaml_get(map, key);

	if (!node)
		return 0;
	EACH (item, map->items)
		if (item != node && str_eq(item->key, key))
			return config_tree_fault(tree, item->start,
						 "'%s' is given twice", key);
	if (node->type == YAML_ALIAS)
		return config_tree_fault(
			tree, node->start,
			"'%s' has an anchor or is an alias; add "
			"the hook by hand",
			key);
	if (node->type != type && node->type != YAML_NULL)
		return config_tree_fault(tree, node->start, "'%s' must be a %s",
					 key,
					 type == YAML_MAP ? "map" : "list");
	return 0;
}

static int load_settings(struct config_tree *tree,
			 const struct hook_config *config, const char *file,
			 struct span bytes)
{
	*tree = (struct config_tree){ .file = file,
				      .syntax = config->triggers.v[0].syntax };
	buf_add(&tree->text, utf8_skip_bom(bytes));
	if (config_tree_parse(tree) < 0)
		return -1;
	if (tree->root.type != YAML_MAP && tree->root.type != YAML_NULL)
		return config_tree_fault(tree, tree->root.start,
					 "expected 'key: value' lines");
	if (check_member(tree, &tree->root, "hooks", YAML_MAP) < 0)
		return -1;
	EACH (t, config->triggers)
		if (check_member(tree, yaml_get(&tree->root, "hooks"), t->event,
				 YAML_LIST) < 0)
			return -1;
	return 0;
}

/* Plans for the file to hold the tree's text, with any byte order mark kept. */
static void plan_save(struct edit *e, const struct config_tree *tree)
{
	struct buf text = { 0 };

	plain_encode(&text, buf_span(&tree->text), buf_span(&e->before));
	edit_plan(e, buf_span(&text));
	buf_release(&text);
}

/* Settings that have the hook and nothing else. */
static json_object *settings_for(const struct hook_trigger *t,
				 const char *command)
{
	json_object *root = json_object_new_object();
	json_object *hooks = json_set_object(root, "hooks");
	json_object *list = json_set_array(hooks, t->event);
	json_object *hook = json_add_object(list);

	if (t->matcher)
		json_set_str(hook, "matcher", t->matcher);
	if (t->syntax == SYNTAX_JSON) {
		list = json_set_array(hook, "hooks");
		hook = json_add_object(list);
		json_set_str(hook, "type", "command");
	}
	json_set_str(hook, "command", command);
	return root;
}

/* Follows the hook's keys as far as the file has them, and adds the rest. */
static int add_hook(struct config_tree *tree, const struct hook_trigger *t,
		    const char *command)
{
	const char *keys[] = { "hooks", t->event };
	const struct yaml *parent = NULL, *node = &tree->root;
	json_object *settings = settings_for(t, command), *rest = settings;
	int rc;

	for (size_t i = 0; i < LEN(keys) && yaml_get(node, keys[i]); i++) {
		parent = node;
		node = yaml_get(node, keys[i]);
		rest = json_object_object_get(rest, keys[i]);
	}
	rc = config_edit_append(tree, parent, node, rest);
	json_object_put(settings);
	return rc;
}

/* Adds or updates one trigger's hook. `fresh` asks for a backup. */
static int plan_add(struct edit *e, struct config_tree *tree,
		    const struct hook_trigger *t, const char *command,
		    bool fresh)
{
	struct hook_position at;
	json_object *text;
	int rc;

	if (find_hook(tree, t, true, &at)) {
		if (str_eq(at.command->text, command))
			return 0;
		text = json_string(span_of(command));
		rc = config_edit_replace(tree, at.command, json_dump(text));
		json_object_put(text);
	} else if (find_hook(tree, t, false, &at)) {
		return 0;
	} else {
		if (fresh)
			e->backup = BACKUP_MAKE;
		rc = add_hook(tree, t, command);
	}
	if (rc < 0 || !find_hook(tree, t, true, &at) ||
	    !str_eq(at.command->text, command))
		return error_invalid(
			"cannot add the hook to '%s' as it is laid "
			"out; add this command by hand: %s",
			e->path, command);
	plan_save(e, tree);
	return 0;
}

static bool has_ours(const struct config_tree *tree,
		     const struct hook_config *config, bool gate_only)
{
	struct hook_position at;

	EACH (t, config->triggers)
		if ((t->gate || !gate_only) && find_hook(tree, t, true, &at))
			return true;
	return false;
}

static int plan_adds(struct edit *e, struct config_tree *tree,
		     const struct hook_config *config, const char *program,
		     bool gate)
{
	/* The backup must stay a copy of the file without any hook of ours. */
	bool fresh = !has_ours(tree, config, false);
	int rc = 0;

	gate |= has_ours(tree, config, true);
	EACH (t, config->triggers) {
		char *command = command_for(t, program);

		if (rc == 0 && (gate || !t->gate))
			rc = plan_add(e, tree, t, command, fresh);
		free(command);
	}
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

/*
 * Removes a member that has become empty, if the backup `old` lacks it. If the
 * backup has it empty too, restores that spelling.
 */
static int prune_member(struct config_tree *tree, const struct yaml *map,
			const struct config_tree *old,
			const struct yaml *old_map, const char *key)
{
	const struct yaml *node = yaml_get(map, key);
	const struct yaml *was = yaml_get(old_map, key);

	if (!node || !is_empty(tree, node))
		return 0;
	if (!was)
		return config_edit_remove(tree, map, node);
	return was->items.n
		       ? 0
		       : config_edit_replace(tree, node, value_text(old, was));
}

static int remove_hook(struct config_tree *tree, const struct config_tree *old,
		       const struct hook_trigger *t)
{
	struct hook_position at;

	if (!find_hook(tree, t, true, &at))
		return 0;
	while (find_hook(tree, t, true, &at)) {
		bool shared = at.hook != at.entry && at.group->items.n > 1;

		if (config_edit_remove(tree, shared ? at.group : at.entries,
				       shared ? at.hook : at.entry) < 0)
			return -1;
	}
	if (prune_member(tree, yaml_get(&tree->root, "hooks"), old,
			 yaml_get(&old->root, "hooks"), t->event) < 0)
		return -1;
	if (prune_member(tree, &tree->root, old, &old->root, "hooks") < 0)
		return -1;
	if (tree->root.bracketed && is_empty(tree, &tree->root))
		return config_edit_replace(tree, &tree->root, span_of("{}"));
	return 0;
}

/* Is the file just what adding our commands to `backup` would make? */
static bool is_untouched(const struct config_tree *tree,
			 const struct hook_config *config, struct span backup)
{
	struct config_tree again;
	bool same = load_settings(&again, config, tree->file, backup) == 0;
	struct hook_position at;

	EACH (t, config->triggers)
		if (same && find_hook(tree, t, true, &at))
			same = add_hook(&again, t, at.command->text) == 0;
	same = same && span_eq(buf_span(&again.text), buf_span(&tree->text));
	config_tree_release(&again);
	return same;
}

static int plan_undo(struct edit *e, struct config_tree *tree,
		     const struct hook_config *config, bool gate_only)
{
	struct buf backup = { 0 };
	struct config_tree old = { 0 };
	int has_backup, rc = -1;

	if (!has_ours(tree, config, gate_only))
		return 0;
	has_backup = edit_read_backup(e, &backup);
	if (has_backup < 0 ||
	    load_settings(&old, config, e->backup_path, buf_span(&backup)) < 0)
		goto out;
	rc = 0;
	if (!gate_only && (has_backup || !e->linked) &&
	    is_untouched(tree, config, buf_span(&backup))) {
		plan_save(e, &old);
		e->action = has_backup ? EDIT_MODIFY : EDIT_REMOVE;
		e->backup = BACKUP_DROP;
		goto out;
	}
	for (size_t i = config->triggers.n; !rc && i > (gate_only ? 1 : 0); i--)
		rc = remove_hook(tree, &old, &config->triggers.v[i - 1]);
	if (rc == 0)
		plan_save(e, tree);
	else
		error_invalid(
			"cannot take the hook out of '%s' as it is laid out; "
			"remove it by hand",
			e->path);
out:
	config_tree_release(&old);
	buf_release(&backup);
	return rc;
}

/* Every plugin starts with the same prelude, which runs the hook. */
static void fill_plugin(struct buf *out, const struct hook_config *config,
			const char *program, bool gate)
{
	json_object *path = json_string(span_of(program));
	const struct placeholder placeholders[] = {
		{ "\"@HOOK@\"", json_dump(path).p },
		{ "@HARNESS@", config->harness },
		{ "\"@GATE@\"", gate ? "true" : "false" }
	};

	template_fill(out, "prelude.mjs", placeholders, LEN(placeholders));
	buf_addc(out, '\n');
	template_fill(out, config->plugin, placeholders, LEN(placeholders));
	json_object_put(path);
}

static int plan_plugin(struct edit *e, const struct hook_config *config,
		       const char *program, bool undo, bool gate)
{
	bool had_gate = span_has(buf_span(&e->before), GATE_ON);
	struct buf unedited = { 0 }, text = { 0 };
	int rc = 0;

	fill_plugin(&unedited, config, program, had_gate);
	fill_plugin(&text, config, program, gate ? !undo : had_gate);
	if (!undo || !gate || had_gate)
		rc = edit_plan_generated(e, buf_span(&text), undo && !gate);
	/* Turning the gate on or off replaces no work of the user's. */
	if (span_eq(buf_span(&unedited), buf_span(&e->before)))
		e->backup = BACKUP_LEAVE;
	buf_release(&unedited);
	buf_release(&text);
	return rc;
}

int hook_plan(struct edit *e, const struct hook_config *config,
	      const char *program, bool undo, bool gate)
{
	struct config_tree tree;
	int rc;

	if (edit_open(e, config->file) < 0)
		return -1;
	if (config->plugin)
		return plan_plugin(e, config, program, undo, gate);
	if (undo && !span_has(buf_span(&e->before), HOOK_NAME))
		return 0;
	rc = load_settings(&tree, config, e->path, buf_span(&e->before));
	if (rc == 0)
		rc = undo ? plan_undo(e, &tree, config, gate)
			  : plan_adds(e, &tree, config, program, gate);
	config_tree_release(&tree);
	return rc;
}

static void find_in_plugin(struct span text, struct hook_entry *entry)
{
	struct span value = span_between(text, "\nconst HOOK = ", ";\n");
	char *member = xformat("{\"path\":%.*s}", (int)value.n, value.p);
	json_object *parsed = json_parse(span_of(member), NULL);

	str_set(&entry->command, json_str(parsed, "path"));
	entry->ours = true;
	entry->gate = span_has(text, GATE_ON);
	json_object_put(parsed);
	free(member);
}

int hook_find(const struct hook_config *config, struct hook_entry *entry)
{
	const struct hook_trigger *start = config->triggers.v;
	struct config_tree tree = { 0 };
	struct hook_position at;
	struct edit e;
	int rc = edit_open(&e, config->file);

	*entry = (struct hook_entry){ 0 };
	if (rc == 0 && config->plugin)
		find_in_plugin(buf_span(&e.before), entry);
	else if (rc == 0)
		rc = load_settings(&tree, config, e.path, buf_span(&e.before));
	if (rc == 0 && !config->plugin && find_hook(&tree, start, false, &at)) {
		entry->command = xstrdup(at.command->text);
		entry->group = (size_t)(at.entry - at.entries->items.v);
		if (at.hook != at.entry)
			entry->index = (size_t)(at.hook - at.group->items.v);
		entry->ours = is_ours(start, entry->command);
		entry->gate = has_ours(&tree, config, true);
	}
	config_tree_release(&tree);
	edit_release(&e);
	return rc;
}
