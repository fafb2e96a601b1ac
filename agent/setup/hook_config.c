#include "agent/setup/hook_config.h"

#include <sys/stat.h>
#include <unistd.h>

#include "agent/setup/template.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/base/rules.h"

static void switches_release(struct hook_switches *switches)
{
	EACH (s, *switches) {
		free(s->key);
		free(s->off);
	}
	free(switches->v);
}

static void hook_config_release(struct hook_config *config)
{
	free(config->harness);
	free(config->folder);
	free(config->file);
	free(config->needs);
	free(config->ungated);
	EACH (t, config->triggers) {
		free(t->event);
		free(t->matcher);
	}
	free(config->triggers.v);
	free(config->plugin);
	free(config->manifest);
	free(config->manifest_file);
	free(config->enable.file);
	free(config->enable.entry);
	strings_release(&config->enable.flags);
	free(config->enable.allowed);
	free(config->enable.include);
	strings_release(&config->settings);
	switches_release(&config->switches);
	strings_release(&config->variables);
	strings_release(&config->policies);
	switches_release(&config->policy_switches);
	free(config->trust.key);
	json_object_put(config->trust.hashed);
	free(config->trust.file);
	free(config->trust.list);
	free(config->trust.variable);
}

static void forget_harness(struct hook_configs *all, const char *harness)
{
	size_t kept = 0;

	EACH (config, *all)
		if (str_eq(config->harness, harness))
			hook_config_release(config);
		else
			all->v[kept++] = *config;
	all->n = kept;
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

static int read_template(const struct yaml *map, char **name)
{
	const char *text;

	if (yaml_text(map, "template", &text) < 0)
		return -1;
	*name = xstrdup(text);
	if (!template_named(text).n)
		return yaml_fault(map, "there is no template '%s'", text);
	return 0;
}

/* Reads a path from the folder. It stays NULL if the folder is not known. */
static int read_path(const struct hook_config *config, const struct yaml *map,
		     const char *key, char **path)
{
	const char *text;

	if (yaml_text(map, key, &text) < 0)
		return -1;
	if (config->folder)
		*path = *text == '$' ? path_expand(config->folder, text)
				     : path_join(config->folder, text);
	if (config->folder && !*path)
		return yaml_fault(map, "'%s' needs a default", text);
	return 0;
}

static int read_plugin(struct hook_config *config, const struct yaml *map)
{
	const struct yaml *manifest = yaml_get(map, "manifest");
	const struct yaml *enable = yaml_get(map, "enable");
	struct plugin_settings *s = &config->enable;
	const char *entry;

	if (manifest &&
	    (yaml_check_keys(manifest, "file template") < 0 ||
	     read_path(config, manifest, "file", &config->manifest_file) < 0 ||
	     read_template(manifest, &config->manifest) < 0))
		return -1;
	if (enable &&
	    (yaml_check_keys(enable, "file entry flags allowed include") < 0 ||
	     read_path(config, enable, "file", &s->file) < 0 ||
	     yaml_text(enable, "entry", &entry) < 0 ||
	     yaml_copy(enable, "entry", &s->entry) < 0 ||
	     yaml_strings(yaml_get(enable, "flags"), &s->flags) < 0 ||
	     yaml_copy(enable, "allowed", &s->allowed) < 0 ||
	     yaml_copy(enable, "include", &s->include) < 0))
		return -1;
	return read_template(map, &config->plugin);
}

static int read_kind(struct hook_config *config, const struct yaml *map)
{
	struct hook_trigger t = { .harness = config->harness };
	const char *kind, *event;

	if (yaml_text(map, "kind", &kind) < 0)
		return -1;
	if (str_eq(kind, "plugin"))
		return read_plugin(config, map);
	if (!str_in(kind, "json yaml"))
		return yaml_fault(map, "'kind' must be json, yaml or plugin");
	if (yaml_text(map, "event", &event) < 0 || check_name(map, event) < 0 ||
	    yaml_flag(map, "fails_closed", &t.fails_closed) < 0)
		return -1;
	t.syntax = str_eq(kind, "json") ? SYNTAX_JSON : SYNTAX_YAML;
	t.event = xstrdup(event);
	PUSH(config->triggers, t);
	return read_gate(config, yaml_get(map, "gate"));
}

static int read_switches(struct hook_switches *out, const struct yaml *map)
{
	if (!map)
		return 0;
	if (map->type != YAML_MAP)
		return yaml_fault(map, "'%s' must map keys to values",
				  map->key);
	EACH (item, map->items) {
		struct strings values = { 0 };
		int rc = yaml_strings(item, &values);

		EACH (value, values)
			PUSH(*out, (struct hook_switch){ xstrdup(item->key),
							 xstrdup(*value) });
		strings_release(&values);
		if (rc < 0)
			return -1;
	}
	return 0;
}

static int read_policy(struct hook_config *config, const struct yaml *map)
{
	if (!map)
		return 0;
	if (yaml_check_keys(map, "files disabled_by") < 0 ||
	    yaml_strings(yaml_get(map, "files"), &config->policies) < 0)
		return -1;
	return read_switches(&config->policy_switches,
			     yaml_get(map, "disabled_by"));
}

static int read_trust(struct hook_config *config, const struct yaml *map)
{
	const struct yaml *hashed = yaml_get(map, "trusted_hash");
	struct hook_trust *trust = &config->trust;

	if (hashed &&
	    !(trust->hashed = json_parse(span_of(hashed->text), NULL)))
		return yaml_fault(hashed, "expected a JSON object, as text");
	if (yaml_copy(map, "trusted_by", &trust->key) < 0 ||
	    yaml_copy(map, "trusted_list", &trust->list) < 0 ||
	    yaml_copy(map, "trusted_with", &trust->variable) < 0)
		return -1;
	if (!yaml_get(map, "trusted_in"))
		return 0;
	return read_path(config, map, "trusted_in", &trust->file);
}

/* `folder` may be NULL. */
static int add_config(struct hook_configs *all, const char *harness,
		      const char *folder, bool extra, const struct yaml *map)
{
	struct hook_config *config;

	PUSH(*all, (struct hook_config){ .harness = xstrdup(harness),
					 .extra = extra });
	config = &all->v[all->n - 1];
	config->separate = yaml_get(map, "more_folders");
	str_set(&config->folder, folder);
	if (read_path(config, map, "file", &config->file) < 0 ||
	    yaml_copy(map, "needs", &config->needs) < 0 ||
	    yaml_copy(map, "ungated", &config->ungated) < 0 ||
	    read_switches(&config->switches, yaml_get(map, "disabled_by")) <
		    0 ||
	    yaml_strings(yaml_get(map, "disabled_with"), &config->variables) <
		    0 ||
	    yaml_strings(yaml_get(map, "settings"), &config->settings) < 0 ||
	    read_policy(config, yaml_get(map, "policy")) < 0 ||
	    yaml_flag(map, "trusted_folder", &config->needs_trusted_folder) <
		    0 ||
	    read_trust(config, map) < 0)
		return -1;
	return read_kind(config, map);
}

/* Adds an entry for each folder that matches `more_folders`. */
static int add_more_folders(struct hook_configs *all, const char *harness,
			    const struct yaml *map)
{
	struct strings paths = { 0 };
	char *pattern = NULL;
	struct stat st;
	int rc = read_path(&all->v[all->n - 1], map, "more_folders", &pattern);

	if (pattern)
		path_glob_last(pattern, &paths);
	EACH (path, paths)
		if (rc == 0 && *path_base(*path) != '.' &&
		    stat(*path, &st) == 0 && S_ISDIR(st.st_mode))
			rc = add_config(all, harness, *path, true, map);
	strings_release(&paths);
	free(pattern);
	return rc;
}

/* `folder` is used if the map has no such key. It may be NULL. */
static int read_config(struct hook_configs *all, const char *harness,
		       const char *folder, const struct yaml *map)
{
	char *path;
	int rc;

	forget_harness(all, harness);
	if (check_name(map, harness) < 0 ||
	    yaml_check_keys(map,
			    "folder more_folders file kind event template "
			    "manifest enable needs gate ungated fails_closed "
			    "disabled_by disabled_with policy trusted_folder "
			    "trusted_by trusted_hash trusted_in trusted_list "
			    "trusted_with settings") < 0 ||
	    ((!folder || yaml_get(map, "folder")) &&
	     yaml_text(map, "folder", &folder) < 0))
		return -1;
	/* A variable that is unset or relative leads to no folder. */
	path = path_expand(NULL, folder);
	rc = add_config(all, harness, path, false, map);
	free(path);
	if (rc < 0 || !yaml_get(map, "more_folders"))
		return rc;
	return add_more_folders(all, harness, map);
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
		if (!config->extra)
			buf_addf(&names, " %s", config->harness);
	error_invalid("there is no harness '%s'; the harnesses are:%s", harness,
		      buf_str(&names));
	buf_release(&names);
	return NULL;
}
