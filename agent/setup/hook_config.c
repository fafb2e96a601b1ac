#include "agent/setup/hook_config.h"

#include <unistd.h>

#include "agent/setup/template.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/base/rules.h"

static void hook_config_release(struct hook_config *config)
{
	free(config->harness);
	free(config->folder);
	free(config->file);
	free(config->needs);
	free(config->plugin);
	free(config->ungated);
	EACH (t, config->triggers) {
		free(t->event);
		free(t->matcher);
	}
	free(config->triggers.v);
	EACH (s, config->switches) {
		free(s->key);
		free(s->off);
	}
	free(config->switches.v);
	free(config->trusted_by);
	free(config->trusted_in);
	*config = (struct hook_config){ 0 };
}

/* Returns an empty entry, which replaces any earlier one for the harness. */
static struct hook_config *slot_for(struct hook_configs *all,
				    const char *harness)
{
	EACH (config, *all)
		if (str_eq(config->harness, harness)) {
			hook_config_release(config);
			return config;
		}
	PUSH(*all, (struct hook_config){ 0 });
	return &all->v[all->n - 1];
}

/* Requires a name that needs no quotes in any file that `setup` writes. */
static int check_name(const struct yaml *node, const char *name)
{
	if (*name && !name[span_word(span_of(name), "-_").n])
		return 0;
	return yaml_fault(node, "'%s' must be letters, digits, '-' and '_'",
			  name);
}

static int read_gate(struct hook_config *config, const struct yaml *map)
{
	if (!map)
		return 0;
	if (map->type != YAML_MAP)
		return yaml_fault(map, "'gate' must map events to matchers");
	EACH (item, map->items) {
		struct hook_trigger t = config->triggers.v[0];

		if (check_name(item, item->key) < 0)
			return -1;
		if (item->type != YAML_TEXT || str_eq(item->key, t.event))
			return yaml_fault(item,
					  "expected another event, with a "
					  "matcher or ''");
		t.event = xstrdup(item->key);
		t.matcher = *item->text ? xstrdup(item->text) : NULL;
		t.gate = true;
		PUSH(config->triggers, t);
	}
	return 0;
}

static int read_kind(struct hook_config *config, const struct yaml *map)
{
	const char *kind, *text;

	if (yaml_text(map, "kind", &kind) < 0)
		return -1;
	if (str_eq(kind, "plugin")) {
		if (yaml_text(map, "template", &text) < 0)
			return -1;
		config->plugin = xstrdup(text);
		return template_named(text).n
			       ? 0
			       : yaml_fault(map, "there is no template '%s'",
					    text);
	}
	if (!str_in(kind, "json yaml"))
		return yaml_fault(map, "'kind' must be json, yaml or plugin");
	if (yaml_text(map, "event", &text) < 0)
		return -1;
	PUSH(config->triggers,
	     (struct hook_trigger){
		     .harness = config->harness,
		     .syntax = str_eq(kind, "json") ? SYNTAX_JSON : SYNTAX_YAML,
		     .event = xstrdup(text) });
	if (check_name(map, text) < 0)
		return -1;
	return read_gate(config, yaml_get(map, "gate"));
}

static int read_switches(struct hook_config *config, const struct yaml *map)
{
	if (!map)
		return 0;
	if (map->type != YAML_MAP)
		return yaml_fault(map, "'%s' must map keys to values",
				  map->key);
	EACH (item, map->items) {
		if (item->type != YAML_TEXT)
			return yaml_fault(item, "expected one value");
		PUSH(config->switches,
		     (struct hook_switch){ xstrdup(item->key),
					   xstrdup(item->text) });
	}
	return 0;
}

/* `folder` is used if the map has no such key. It may be NULL. */
static int read_config(struct hook_configs *all, const char *harness,
		       const char *folder, const struct yaml *map)
{
	struct hook_config *config = slot_for(all, harness);
	const char *file;
	char *trust_file = NULL;

	config->harness = xstrdup(harness);
	if (check_name(map, harness) < 0 ||
	    yaml_check_keys(map,
			    "folder file kind event template needs gate "
			    "ungated disabled_by trusted_by trusted_in") < 0 ||
	    ((!folder || yaml_get(map, "folder")) &&
	     yaml_text(map, "folder", &folder) < 0) ||
	    yaml_text(map, "file", &file) < 0 ||
	    read_switches(config, yaml_get(map, "disabled_by")) < 0 ||
	    yaml_copy(map, "needs", &config->needs) < 0 ||
	    yaml_copy(map, "ungated", &config->ungated) < 0 ||
	    yaml_copy(map, "trusted_by", &config->trusted_by) < 0 ||
	    yaml_copy(map, "trusted_in", &trust_file) < 0)
		return -1;
	/* A variable that is unset or relative leads to no folder. */
	config->folder = path_expand(NULL, folder);
	config->file = config->folder ? path_join(config->folder, file) : NULL;
	if (config->folder && trust_file)
		config->trusted_in = path_join(config->folder, trust_file);
	free(trust_file);
	return read_kind(config, map);
}

static int add_profile(void *context, const struct yaml *root)
{
	const struct yaml *hook = yaml_get(root, "hook");
	const struct yaml *home = yaml_get(root, "home");
	const char *name;

	if (!hook)
		return 0;
	if (yaml_text(root, "name", &name) < 0)
		return -1;
	return read_config(context, name, home ? home->text : NULL, hook);
}

static int add_hooks_file(void *context, const struct yaml *root)
{
	EACH (map, root->items)
		if (read_config(context, map->key, NULL, map) < 0)
			return -1;
	return 0;
}

int hook_configs_load(struct hook_configs *all, const char *user_dir)
{
	*all = (struct hook_configs){ 0 };
	if (rules_load(user_dir, "harnesses/*.yaml", add_profile, all) < 0)
		return -1;
	return rules_load(user_dir, "hooks.yaml", add_hooks_file, all);
}

void hook_configs_release(struct hook_configs *all)
{
	EACH (config, *all)
		hook_config_release(config);
	free(all->v);
	*all = (struct hook_configs){ 0 };
}

bool hook_config_in_use(const struct hook_config *config)
{
	return config->folder && access(config->folder, F_OK) == 0;
}

bool hook_config_has_gate(const struct hook_config *config)
{
	return config->plugin || config->triggers.n > 1;
}

const struct hook_config *hook_configs_find(const struct hook_configs *all,
					    const char *harness)
{
	struct buf names = { 0 };

	EACH (config, *all)
		if (str_eq(config->harness, harness))
			return config;
	EACH (config, *all)
		buf_addf(&names, " %s", config->harness);
	error_invalid("there is no harness '%s'; the harnesses are:%s", harness,
		      buf_str(&names));
	buf_release(&names);
	return NULL;
}
