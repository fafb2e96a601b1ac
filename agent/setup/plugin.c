#include "agent/setup/plugin.h"

#include "agent/setup/config_file.h"
#include "agent/setup/template.h"
#include "scanner/base/error.h"

bool plugin_has_gate(struct span text)
{
	return span_has(text, "const GATE = true;");
}

char *plugin_program(struct span text)
{
	struct span value = span_between(text, "\nconst HOOK = ", ";\n");
	char *member = xformat("{\"path\":%.*s}", (int)value.n, value.p);
	json_object *parsed = json_parse(span_of(member), NULL);
	char *program = NULL;

	str_set(&program, json_str(parsed, "path"));
	json_object_put(parsed);
	free(member);
	return program;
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

int plugin_plan(struct edit *e, const struct hook_config *config,
		const char *program, bool undo, enum gate_change gate)
{
	struct buf unedited = { 0 }, text = { 0 };
	bool had_gate;
	int rc = 0;

	if (edit_open(e, config->file) < 0)
		return -1;
	had_gate = plugin_has_gate(buf_span(&e->before));
	fill_plugin(&unedited, config, program, had_gate);
	fill_plugin(&text, config, program,
		    gate == GATE_KEEP ? had_gate : gate == GATE_ADD);
	if (!undo || gate == GATE_KEEP || had_gate)
		rc = edit_plan_generated(e, buf_span(&text),
					 undo && gate == GATE_KEEP);
	/* Turning the gate on or off replaces no work of the user's. */
	if (span_eq(buf_span(&unedited), buf_span(&e->before)))
		e->backup = BACKUP_LEAVE;
	buf_release(&unedited);
	buf_release(&text);
	return rc;
}

int plugin_plan_manifest(struct edit *e, const struct hook_config *config,
			 bool undo)
{
	if (edit_open(e, config->manifest_file) < 0)
		return -1;
	return edit_plan_generated(e, template_named(config->manifest), undo);
}

const char *plugin_name(const struct plugin_settings *s)
{
	const char *dot = strrchr(s->entry, '.');

	return dot ? dot + 1 : s->entry;
}

static const struct yaml *item_named(const struct yaml *list, const char *name)
{
	for (size_t i = 0; list && i < list->items.n; i++)
		if (str_eq(list->items.v[i].text, name))
			return &list->items.v[i];
	return NULL;
}

/* NULL unless the settings allow only certain plugins. */
static const struct yaml *allow_list(const struct config_tree *tree,
				     const struct plugin_settings *s)
{
	const struct yaml *list =
		s->allowed ? config_file_get(tree, span_of(s->allowed)) : NULL;

	return list && list->type == YAML_LIST && list->items.n ? list : NULL;
}

/* A flag that the user has set, even to false, is left alone. */
static int enable(struct config_tree *tree, const struct plugin_settings *s)
{
	const struct yaml *list;
	json_object *names;
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < s->flags.n; i++) {
		char *text = xformat("%s.%s", s->entry, s->flags.v[i]);
		struct span key = span_of(text);

		rc = config_file_check(tree, config_key_parent(key), YAML_MAP);
		if (rc == 0 && !config_file_get(tree, key))
			rc = config_file_add(tree, key,
					     json_object_new_boolean(true));
		free(text);
	}
	if (rc < 0 || !(list = allow_list(tree, s)) ||
	    item_named(list, plugin_name(s)))
		return rc;
	names = json_object_new_array();
	json_add_str(names, plugin_name(s));
	return config_file_add(tree, span_of(s->allowed), names);
}

static int disable(struct config_tree *tree, const struct config_tree *old,
		   const struct plugin_settings *s)
{
	struct span key = span_of(s->entry), parent = config_key_parent(key);
	const struct yaml *list = allow_list(tree, s);
	const struct yaml *item = item_named(list, plugin_name(s));

	/* An empty list would allow every plugin. */
	if (item && list->items.n > 1 &&
	    config_edit_remove(tree, list, item) < 0)
		return -1;
	if (config_edit_remove(tree, config_file_get(tree, parent),
			       config_file_get(tree, key)) < 0)
		return -1;
	return config_file_prune(tree, old, parent);
}

/* Is the file just what enabling the plugin in `old` would make? */
static bool is_untouched(const struct config_tree *tree,
			 const struct config_tree *old,
			 const struct plugin_settings *s)
{
	struct config_tree again;
	bool same = config_file_load(&again, old->syntax, old->file,
				     buf_span(&old->text)) == 0 &&
		    enable(&again, s) == 0 &&
		    span_eq(buf_span(&again.text), buf_span(&tree->text));

	config_tree_release(&again);
	return same;
}

static int plan_undo(struct edit *e, struct config_tree *tree,
		     const struct plugin_settings *s)
{
	struct buf backup = { 0 };
	struct config_tree old = { 0 };
	int has_backup = edit_read_backup(e, &backup), rc = -1;

	if (has_backup < 0 ||
	    config_file_load(&old, tree->syntax, e->backup_path,
			     buf_span(&backup)) < 0)
		goto out;
	rc = 0;
	if ((has_backup || !e->linked) && is_untouched(tree, &old, s))
		config_file_restore(e, &old, has_backup);
	else if ((rc = disable(tree, &old, s)) == 0)
		config_file_save(e, tree);
out:
	config_tree_release(&old);
	buf_release(&backup);
	return rc;
}

/* A key beside an include can stop the harness from saving its settings. */
static bool is_included(const struct config_tree *tree,
			const struct plugin_settings *s)
{
	for (struct span key = span_of(s->entry); s->include;
	     key = config_key_parent(key)) {
		if (yaml_get(config_file_get(tree, key), s->include))
			return true;
		if (!key.n)
			break;
	}
	return false;
}

int plugin_plan_settings(struct edit *e, const struct hook_config *config,
			 bool undo)
{
	const struct plugin_settings *s = &config->enable;
	struct config_tree tree;
	bool has_entry;
	int rc;

	if (edit_open(e, s->file) < 0)
		return -1;
	if (undo && !span_has(buf_span(&e->before), plugin_name(s)))
		return 0;
	rc = config_file_load(&tree, SYNTAX_JSON5, e->path,
			      buf_span(&e->before));
	has_entry = rc == 0 && config_file_get(&tree, span_of(s->entry));
	if (rc < 0 || undo) {
		rc = has_entry ? plan_undo(e, &tree, s) : rc;
	} else if (!has_entry && is_included(&tree, s)) {
		rc = 1;
	} else if ((rc = enable(&tree, s)) == 0) {
		/* The backup must stay a copy of the file without our entry. */
		e->backup = has_entry ? BACKUP_LEAVE : BACKUP_MAKE;
		config_file_save(e, &tree);
	}
	config_tree_release(&tree);
	return rc;
}

char *plugin_settings_by_hand(const struct hook_config *config)
{
	const struct plugin_settings *s = &config->enable;
	struct buf text = { 0 };

	buf_addf(&text, "in the file that %s names, under %s, set", s->include,
		 s->entry);
	EACH (flag, s->flags)
		buf_addf(&text, "%s %s", flag > s->flags.v ? " and" : "",
			 *flag);
	buf_adds(&text, " to true");
	if (s->allowed)
		buf_addf(&text, "; add %s to %s unless that is empty",
			 plugin_name(s), s->allowed);
	return buf_detach(&text);
}
