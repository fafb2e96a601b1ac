#include "agent/setup/hook.h"

#include "agent/setup/config_file.h"
#include "agent/setup/plugin.h"
#include "scanner/base/error.h"

#define GATE_FLAG " --gate"

/*
 * Where a hook is in the settings. `entry` is an item of the event's list,
 * `entries`. In YAML the entry is the hook; in JSON it has a `group` of hooks.
 */
struct hook_position {
	const struct yaml *entries, *entry;
	const struct yaml *group, *hook;
	const struct yaml *command;
};

/* What follows the program in the hook's command. The caller frees it. */
static char *arguments_for(const struct hook_trigger *t)
{
	return xformat(" %s%s%s", t->harness, t->gate ? GATE_FLAG : "",
		       t->gate && t->fails_closed ? " || true" : "");
}

/*
 * The hook's command, quoted for sh(1) or a program that splits words as sh
 * does. Some harnesses expand $NAME or ${NAME} first, whatever the quotes, so
 * each '$' is parted from what follows it.
 */
static char *command_for(const struct hook_trigger *t, const char *program)
{
	char *arguments = arguments_for(t);
	struct buf out = { 0 };

	buf_addc(&out, '\'');
	for (const char *p = program; *p; p++) {
		buf_addc(&out, *p);
		buf_adds(&out, *p == '\'' ? "\\''" : *p == '$' ? "''" : "");
	}
	buf_addf(&out, "'%s", arguments);
	free(arguments);
	return buf_detach(&out);
}

/* Did command_for() write this command, for the program in any folder? */
static bool is_ours(const struct hook_trigger *t, const char *command)
{
	char *arguments = arguments_for(t);
	char *tail = xformat("/" HOOK_NAME "'%s", arguments);
	bool ours = span_starts(span_of(command), "'/") &&
		    span_ends(span_of(command), tail);

	free(arguments);
	free(tail);
	return ours;
}

static bool runs_hook(const struct hook_trigger *t, struct hook_position *at,
		      bool ours)
{
	const char *text;

	at->command = yaml_get(at->hook, "command");
	text = at->command ? at->command->text : NULL;
	if (!text || ours)
		return text && is_ours(t, text);
	return strstr(text, HOOK_NAME) && t->gate == !!strstr(text, GATE_FLAG);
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

/* The caller frees the key of the trigger's list. */
static char *key_of(const struct hook_trigger *t)
{
	return xformat("hooks.%s", t->event);
}

static int load_settings(struct config_tree *tree,
			 const struct hook_config *config, const char *file,
			 struct span bytes)
{
	int rc = config_file_load(tree, config->triggers.v[0].syntax, file,
				  bytes);

	for (size_t i = 0; rc == 0 && i < config->triggers.n; i++) {
		char *key = key_of(&config->triggers.v[i]);

		rc = config_file_check(tree, span_of(key), YAML_LIST);
		free(key);
	}
	return rc;
}

static int add_hook(struct config_tree *tree, const struct hook_trigger *t,
		    const char *command)
{
	json_object *entries = json_object_new_array();
	json_object *hook = json_add_object(entries);
	char *key = key_of(t);
	int rc;

	if (t->matcher)
		json_set_str(hook, "matcher", t->matcher);
	if (t->syntax == SYNTAX_JSON) {
		hook = json_add_object(json_set_array(hook, "hooks"));
		json_set_str(hook, "type", "command");
	}
	json_set_str(hook, "command", command);
	rc = config_file_add(tree, span_of(key), entries);
	free(key);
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
	config_file_save(e, tree);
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

static int remove_hook(struct config_tree *tree, const struct config_tree *old,
		       const struct hook_trigger *t)
{
	struct hook_position at;
	char *key;
	int rc;

	if (!find_hook(tree, t, true, &at))
		return 0;
	while (find_hook(tree, t, true, &at)) {
		bool shared = at.hook != at.entry && at.group->items.n > 1;

		if (config_edit_remove(tree, shared ? at.group : at.entries,
				       shared ? at.hook : at.entry) < 0)
			return -1;
	}
	key = key_of(t);
	rc = config_file_prune(tree, old, span_of(key));
	free(key);
	return rc;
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
		config_file_restore(e, &old, has_backup);
		goto out;
	}
	for (size_t i = config->triggers.n; !rc && i > (gate_only ? 1 : 0); i--)
		rc = remove_hook(tree, &old, &config->triggers.v[i - 1]);
	if (rc == 0)
		config_file_save(e, tree);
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

int hook_plan(struct edit *e, const struct hook_config *config,
	      const char *program, bool undo, enum gate_change gate)
{
	struct config_tree tree;
	int rc;

	if (config->plugin)
		return plugin_plan(e, config, program, undo, gate);
	if (edit_open(e, config->file) < 0)
		return -1;
	if (undo && !span_has(buf_span(&e->before), HOOK_NAME))
		return 0;
	rc = load_settings(&tree, config, e->path, buf_span(&e->before));
	if (rc == 0 && !undo)
		rc = plan_adds(e, &tree, config, program, gate == GATE_ADD);
	if (rc == 0 && (undo || gate == GATE_REMOVE))
		rc = plan_undo(e, &tree, config, gate == GATE_REMOVE);
	config_tree_release(&tree);
	return rc;
}

static void add_plugin_entry(struct hook_entries *found, struct span text)
{
	char *program = plugin_program(text);

	found->gate = program && plugin_has_gate(text);
	PUSH(*found, (struct hook_entry){ .command = program, .ours = true });
}

/* Anything but a whole number or a boolean is taken as a string. */
static json_object *scalar_of(const struct config_tree *tree,
			      const struct yaml *node)
{
	int64_t number;

	if (buf_str(&tree->text)[node->value] == '"')
		return json_string(span_of(node->text));
	if (span_number(span_of(node->text), &number))
		return json_object_new_int64(number);
	if (str_in(node->text, "true false"))
		return json_object_new_boolean(*node->text == 't');
	return json_string(span_of(node->text));
}

static void add_entry(struct hook_entries *found,
		      const struct config_tree *tree,
		      const struct hook_trigger *t)
{
	struct hook_entry entry = { .trigger = t };
	const struct yaml *matcher;
	struct hook_position at;

	if (find_hook(tree, t, false, &at)) {
		entry.command = xstrdup(at.command->text);
		entry.group = (size_t)(at.entry - at.entries->items.v);
		if (at.hook != at.entry)
			entry.index = (size_t)(at.hook - at.group->items.v);
		entry.ours = is_ours(t, entry.command);
		matcher = yaml_get(at.entry, "matcher");
		if (matcher && matcher->type == YAML_TEXT)
			entry.matcher = xstrdup(matcher->text);
		entry.members = json_object_new_object();
		EACH (item, at.hook->items)
			if (item->key && item->type == YAML_TEXT)
				json_set(entry.members, item->key,
					 scalar_of(tree, item));
		found->gate |= t->gate;
	}
	PUSH(*found, entry);
}

int hook_find(const struct hook_config *config, struct hook_entries *found)
{
	struct config_tree tree = { 0 };
	struct edit e;
	int rc = edit_open(&e, config->file);

	*found = (struct hook_entries){ 0 };
	if (rc == 0 && config->plugin)
		add_plugin_entry(found, buf_span(&e.before));
	else if (rc == 0)
		rc = load_settings(&tree, config, e.path, buf_span(&e.before));
	for (size_t i = 0; rc == 0 && i < config->triggers.n; i++)
		add_entry(found, &tree, &config->triggers.v[i]);
	config_tree_release(&tree);
	edit_release(&e);
	return rc;
}

void hook_entries_release(struct hook_entries *found)
{
	EACH (entry, *found) {
		free(entry->command);
		free(entry->matcher);
		json_object_put(entry->members);
	}
	free(found->v);
}
