#include "agent/setup/hook.h"

#include "agent/setup/config_edit.h"
#include "agent/setup/template.h"
#include "scanner/base/error.h"
#include "scanner/base/utf8.h"
#include "scanner/text/plain.h"

#define GATE_FLAG " --gate"
#define GATE_ON "const GATE = true;"

/* Where a hook is. In JSON it lies within a group, which is the entry. */
struct hook_position {
	const struct yaml *entries, *entry;
	const struct yaml *group, *hook;
	const struct yaml *command;
};

/*
 * For sh(1), or a program that splits words as it does. Some harnesses
 * expand $NAME or ${NAME} first, whatever the quotes, so none is left whole.
 */
static char *command_for(const struct trigger *t, const char *program)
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

/* Did command_for() write it, for a program here or elsewhere? */
static bool is_ours(const struct trigger *t, const char *command)
{
	char *tail = xformat("/" HOOK_NAME "' %s%s", t->harness,
			     t->gate ? GATE_FLAG : "");
	bool ours = span_starts(span_of(command), "'/") &&
		    span_ends(span_of(command), tail);

	free(tail);
	return ours;
}

static bool runs_hook(const struct trigger *t, struct hook_position *at,
		      bool ours)
{
	const char *text;

	at->command = yaml_get(at->hook, "command");
	text = at->command ? at->command->text : NULL;
	return text && (ours ? is_ours(t, text) : !!strstr(text, HOOK_NAME));
}

/* Finds a hook that we added or, without `ours`, the user's own as well. */
static bool find(const struct config_tree *o, const struct trigger *t,
		 bool ours, struct hook_position *at)
{
	at->entries = yaml_get(yaml_get(&o->root, "hooks"), t->event);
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

static int check_member(const struct config_tree *o, const struct yaml *map,
			const char *key, enum yaml_type type)
{
	const struct yaml *node = yaml_get(map, key);

	if (!node)
		return 0;
	EACH (item, map->items)
		if (item != node && str_eq(item->key, key))
			return config_tree_fault(o, item->start,
						 "'%s' is given twice", key);
	if (node->type == YAML_ALIAS)
		return config_tree_fault(
			o, node->start,
			"'%s' has an anchor or is an alias; add "
			"the hook by hand",
			key);
	if (node->type != type && node->type != YAML_NULL)
		return config_tree_fault(o, node->start, "'%s' must be a %s",
					 key,
					 type == YAML_MAP ? "map" : "list");
	return 0;
}

static int load(struct config_tree *o, const struct hook_site *site,
		const char *file, struct span bytes)
{
	*o = (struct config_tree){ .file = file,
				   .syntax = site->triggers.v[0].syntax };
	buf_add(&o->text, utf8_unmarked(bytes));
	if (config_tree_parse(o) < 0)
		return -1;
	if (o->root.type != YAML_MAP && o->root.type != YAML_NULL)
		return config_tree_fault(o, o->root.start,
					 "expected 'key: value' lines");
	if (check_member(o, &o->root, "hooks", YAML_MAP) < 0)
		return -1;
	EACH (t, site->triggers)
		if (check_member(o, yaml_get(&o->root, "hooks"), t->event,
				 YAML_LIST) < 0)
			return -1;
	return 0;
}

/* Plans for the file to hold the tree, after any mark that it began with. */
static void save(struct edit *e, const struct config_tree *o)
{
	struct buf text = { 0 };

	plain_encode(&text, buf_span(&o->text), buf_span(&e->before));
	edit_plan(e, buf_span(&text));
	buf_release(&text);
}

/* Settings that have the hook and nothing else. */
static json_object *settings_for(const struct trigger *t, const char *command)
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

/* Follows the way to the hook as far as the file has it, and adds the rest. */
static int add(struct config_tree *o, const struct trigger *t,
	       const char *command)
{
	const char *way[] = { "hooks", t->event };
	const struct yaml *parent = NULL, *node = &o->root;
	json_object *settings = settings_for(t, command), *rest = settings;
	int rc;

	for (size_t i = 0; i < LEN(way) && yaml_get(node, way[i]); i++) {
		parent = node;
		node = yaml_get(node, way[i]);
		rest = json_object_object_get(rest, way[i]);
	}
	rc = config_edit_append(o, parent, node, rest);
	json_object_put(settings);
	return rc;
}

static int update(struct config_tree *o, const struct yaml *old,
		  const char *command)
{
	json_object *text = json_string(span_of(command));
	int rc = config_edit_replace(o, old, json_dump(text));

	json_object_put(text);
	return rc;
}

static int plan_add(struct edit *e, struct config_tree *o,
		    const struct trigger *t, const char *command, bool fresh)
{
	struct hook_position at;
	int rc;

	if (find(o, t, true, &at)) {
		if (str_eq(at.command->text, command))
			return 0;
		rc = update(o, at.command, command);
	} else if (find(o, t, false, &at)) {
		return 0;
	} else {
		if (fresh)
			e->backup = BACKUP_MAKE;
		rc = add(o, t, command);
	}
	if (rc < 0 || !find(o, t, true, &at) ||
	    !str_eq(at.command->text, command))
		return error_invalid(
			"cannot add the hook to '%s' as it is laid "
			"out; add this command by hand: %s",
			e->path, command);
	save(e, o);
	return 0;
}

static bool has_ours(const struct config_tree *o, const struct hook_site *site,
		     bool gate_only)
{
	struct hook_position at;

	EACH (t, site->triggers)
		if ((t->gate || !gate_only) && find(o, t, true, &at))
			return true;
	return false;
}

static int plan_adds(struct edit *e, struct config_tree *o,
		     const struct hook_site *site, const char *program,
		     bool gate)
{
	/* The backup stays that of the file without any hook of ours. */
	bool fresh = !has_ours(o, site, false);
	int rc = 0;

	gate |= has_ours(o, site, true);
	EACH (t, site->triggers) {
		char *command = command_for(t, program);

		if (rc == 0 && (gate || !t->gate))
			rc = plan_add(e, o, t, command, fresh);
		free(command);
	}
	return rc;
}

static struct span value_text(const struct config_tree *o,
			      const struct yaml *node)
{
	return span_skip(span_take(buf_span(&o->text), node->end), node->value);
}

/* Does it hold nothing, not even a comment? */
static bool is_bare(const struct config_tree *o, const struct yaml *node)
{
	return !node->items.n &&
	       (!node->bracketed ||
		span_trim(span_skip(value_text(o, node), 1)).n == 1);
}

/* A bare member goes if `old` lacked it, and is else spelt as it was there. */
static int prune(struct config_tree *o, const struct yaml *map,
		 const struct config_tree *old, const struct yaml *old_map,
		 const char *key)
{
	const struct yaml *node = yaml_get(map, key);
	const struct yaml *was = yaml_get(old_map, key);

	if (!node || !is_bare(o, node))
		return 0;
	if (!was)
		return config_edit_remove(o, map, node);
	return was->items.n
		       ? 0
		       : config_edit_replace(o, node, value_text(old, was));
}

static int take_out(struct config_tree *o, const struct config_tree *old,
		    const struct trigger *t)
{
	struct hook_position at;

	if (!find(o, t, true, &at))
		return 0;
	while (find(o, t, true, &at)) {
		bool shared = at.hook != at.entry && at.group->items.n > 1;

		if (config_edit_remove(o, shared ? at.group : at.entries,
				       shared ? at.hook : at.entry) < 0)
			return -1;
	}
	if (prune(o, yaml_get(&o->root, "hooks"), old,
		  yaml_get(&old->root, "hooks"), t->event) < 0)
		return -1;
	if (prune(o, &o->root, old, &old->root, "hooks") < 0)
		return -1;
	if (o->root.bracketed && is_bare(o, &o->root))
		return config_edit_replace(o, &o->root, span_of("{}"));
	return 0;
}

static int take_all_out(struct config_tree *o, const struct config_tree *old,
			const struct hook_site *site, bool gate_only)
{
	for (size_t i = site->triggers.n; i > (gate_only ? 1 : 0); i--)
		if (take_out(o, old, &site->triggers.v[i - 1]) < 0)
			return -1;
	return 0;
}

/* Is the file just what adding our commands to `backup` would make? */
static bool is_untouched(const struct config_tree *o,
			 const struct hook_site *site, struct span backup)
{
	struct config_tree again;
	bool same = load(&again, site, o->file, backup) == 0;
	struct hook_position at;

	EACH (t, site->triggers)
		if (same && find(o, t, true, &at))
			same = add(&again, t, at.command->text) == 0;
	same = same && span_eq(buf_span(&again.text), buf_span(&o->text));
	config_tree_release(&again);
	return same;
}

static int plan_undo(struct edit *e, struct config_tree *o,
		     const struct hook_site *site, bool gate_only)
{
	struct buf backup = { 0 };
	struct config_tree old = { 0 };
	int found, rc = -1;

	if (!has_ours(o, site, gate_only))
		return 0;
	found = edit_read_backup(e, &backup);
	if (found < 0 ||
	    load(&old, site, e->backup_path, buf_span(&backup)) < 0)
		goto out;
	if (!gate_only && (found || !e->linked) &&
	    is_untouched(o, site, buf_span(&backup))) {
		save(e, &old);
		e->action = found ? EDIT_MODIFY : EDIT_REMOVE;
		e->backup = BACKUP_DROP;
	} else if (take_all_out(o, &old, site, gate_only) == 0) {
		save(e, o);
	} else {
		error_invalid(
			"cannot take the hook out of '%s' as it is laid out; "
			"remove it by hand",
			e->path);
		goto out;
	}
	rc = 0;
out:
	config_tree_release(&old);
	buf_release(&backup);
	return rc;
}

/* Every plugin starts with the same prelude, which asks the hook. */
static void fill_plugin(struct buf *out, const struct hook_site *site,
			const char *program, bool gate)
{
	json_object *path = json_string(span_of(program));
	const struct blank blanks[] = { { "\"@HOOK@\"", json_dump(path).p },
					{ "@HARNESS@", site->harness },
					{ "\"@GATE@\"",
					  gate ? "true" : "false" } };

	template_fill(out, "prelude.mjs", blanks, LEN(blanks));
	buf_addc(out, '\n');
	template_fill(out, site->plugin, blanks, LEN(blanks));
	json_object_put(path);
}

static int plan_plugin(struct edit *e, const struct hook_site *site,
		       const char *program, bool undo, bool gate)
{
	bool had = span_has(buf_span(&e->before), GATE_ON);
	struct buf as_it_was = { 0 }, text = { 0 };
	int rc = 0;

	fill_plugin(&as_it_was, site, program, had);
	fill_plugin(&text, site, program, gate ? !undo : had);
	if (!undo || !gate || had)
		rc = edit_plan_whole(e, buf_span(&text), undo && !gate);
	/* Turning the gate on or off replaces no work of the user's. */
	if (span_eq(buf_span(&as_it_was), buf_span(&e->before)))
		e->backup = BACKUP_LEAVE;
	buf_release(&as_it_was);
	buf_release(&text);
	return rc;
}

int hook_plan(struct edit *e, const struct hook_site *site, const char *program,
	      bool undo, bool gate)
{
	struct config_tree o;
	int rc;

	if (edit_open(e, site->file) < 0)
		return -1;
	if (site->plugin)
		return plan_plugin(e, site, program, undo, gate);
	if (undo && !span_has(buf_span(&e->before), HOOK_NAME))
		return 0;
	rc = load(&o, site, e->path, buf_span(&e->before));
	if (rc == 0)
		rc = undo ? plan_undo(e, &o, site, gate)
			  : plan_adds(e, &o, site, program, gate);
	config_tree_release(&o);
	return rc;
}

static void find_in_plugin(struct span text, struct hook_entry *found)
{
	struct span value = span_between(text, "\nconst HOOK = ", ";\n");
	char *member = xformat("{\"path\":%.*s}", (int)value.n, value.p);
	json_object *o = json_parse(span_of(member), NULL);

	str_set(&found->command, json_str(o, "path"));
	found->ours = true;
	found->gate = span_has(text, GATE_ON);
	json_object_put(o);
	free(member);
}

static int find_in_settings(const struct edit *e, const struct hook_site *site,
			    struct hook_entry *found)
{
	struct config_tree o;
	struct hook_position at;
	int rc = load(&o, site, e->path, buf_span(&e->before));

	if (rc == 0 && find(&o, site->triggers.v, false, &at)) {
		found->command = xstrdup(at.command->text);
		found->group = (size_t)(at.entry - at.entries->items.v);
		if (at.hook != at.entry)
			found->index = (size_t)(at.hook - at.group->items.v);
		found->ours = is_ours(site->triggers.v, found->command);
		found->gate = has_ours(&o, site, true);
	}
	config_tree_release(&o);
	return rc;
}

int hook_find(const struct hook_site *site, struct hook_entry *found)
{
	struct edit e;
	int rc = edit_open(&e, site->file);

	*found = (struct hook_entry){ 0 };
	if (rc == 0 && site->plugin)
		find_in_plugin(buf_span(&e.before), found);
	else if (rc == 0)
		rc = find_in_settings(&e, site, found);
	edit_release(&e);
	return rc;
}
