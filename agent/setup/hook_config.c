#include "agent/setup/hook_config.h"

#include "agent/setup/template.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/base/rules.h"

static void site_release(struct hook_site *site)
{
	free(site->harness);
	free(site->folder);
	free(site->file);
	free(site->needs);
	free(site->plugin);
	free(site->ungated);
	EACH (t, site->triggers) {
		free(t->event);
		free(t->matcher);
	}
	free(site->triggers.v);
	EACH (s, site->switches) {
		free(s->key);
		free(s->off);
	}
	free(site->switches.v);
	free(site->trusted_by);
	free(site->trusted_in);
	*site = (struct hook_site){ 0 };
}

static struct hook_site *slot_for(struct hook_sites *all, const char *harness)
{
	EACH (site, *all)
		if (str_eq(site->harness, harness)) {
			site_release(site);
			return site;
		}
	PUSH(*all, (struct hook_site){ 0 });
	return &all->v[all->n - 1];
}

/* Such a name needs no quotes in any file that we write. */
static int check_name(const struct yaml *node, const char *name)
{
	const char *p = name;

	while (is_alnum(*p) || is_one_of(*p, "-_"))
		p++;
	if (p > name && !*p)
		return 0;
	return yaml_fault(node, "'%s' must be letters, digits, '-' and '_'",
			  name);
}

static int read_gate(struct hook_site *site, const struct yaml *map)
{
	if (!map)
		return 0;
	if (map->type != YAML_MAP)
		return yaml_fault(map, "'gate' must map events to matchers");
	EACH (item, map->items) {
		struct trigger t = site->triggers.v[0];

		if (check_name(item, item->key) < 0)
			return -1;
		if (item->type != YAML_TEXT || str_eq(item->key, t.event))
			return yaml_fault(item,
					  "expected another event, with a "
					  "matcher or ''");
		t.event = xstrdup(item->key);
		t.matcher = *item->text ? xstrdup(item->text) : NULL;
		t.gate = true;
		PUSH(site->triggers, t);
	}
	return 0;
}

static int read_kind(struct hook_site *site, const struct yaml *map)
{
	const char *kind, *text;

	if (yaml_text(map, "kind", &kind) < 0)
		return -1;
	if (str_eq(kind, "plugin")) {
		if (yaml_text(map, "template", &text) < 0)
			return -1;
		site->plugin = xstrdup(text);
		return template_named(text).n
			       ? 0
			       : yaml_fault(map, "there is no template '%s'",
					    text);
	}
	if (!str_in(kind, "json yaml"))
		return yaml_fault(map, "'kind' must be json, yaml or plugin");
	if (yaml_text(map, "event", &text) < 0)
		return -1;
	PUSH(site->triggers,
	     (struct trigger){ .harness = site->harness,
			       .syntax = str_eq(kind, "json") ? SYNTAX_JSON
							      : SYNTAX_YAML,
			       .event = xstrdup(text) });
	if (check_name(map, text) < 0)
		return -1;
	return read_gate(site, yaml_get(map, "gate"));
}

static int read_switches(struct hook_site *site, const struct yaml *map)
{
	if (!map)
		return 0;
	if (map->type != YAML_MAP)
		return yaml_fault(map, "'%s' must map keys to values",
				  map->key);
	EACH (item, map->items) {
		if (item->type != YAML_TEXT)
			return yaml_fault(item, "expected one value");
		PUSH(site->switches,
		     (struct hook_switch){ xstrdup(item->key),
					   xstrdup(item->text) });
	}
	return 0;
}

/* `folder` is the default for that key, or NULL. */
static int read_site(struct hook_sites *all, const char *harness,
		     const char *folder, const struct yaml *map)
{
	struct hook_site *site = slot_for(all, harness);
	const char *file;
	char *trust_file = NULL;

	site->harness = xstrdup(harness);
	if (check_name(map, harness) < 0 ||
	    yaml_check_keys(map,
			    "folder file kind event template needs gate "
			    "ungated disabled_by trusted_by trusted_in") < 0 ||
	    ((!folder || yaml_get(map, "folder")) &&
	     yaml_text(map, "folder", &folder) < 0) ||
	    yaml_text(map, "file", &file) < 0 ||
	    read_switches(site, yaml_get(map, "disabled_by")) < 0 ||
	    yaml_copy(map, "needs", &site->needs) < 0 ||
	    yaml_copy(map, "ungated", &site->ungated) < 0 ||
	    yaml_copy(map, "trusted_by", &site->trusted_by) < 0 ||
	    yaml_copy(map, "trusted_in", &trust_file) < 0)
		return -1;
	/* A variable that is unset or relative leads to no folder. */
	site->folder = path_expand(NULL, folder);
	site->file = site->folder ? path_join(site->folder, file) : NULL;
	if (site->folder && trust_file)
		site->trusted_in = path_join(site->folder, trust_file);
	free(trust_file);
	return read_kind(site, map);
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
	return read_site(context, name, home ? home->text : NULL, hook);
}

static int add_hooks_file(void *context, const struct yaml *root)
{
	EACH (map, root->items)
		if (read_site(context, map->key, NULL, map) < 0)
			return -1;
	return 0;
}

int sites_load(struct hook_sites *all, const char *user_dir)
{
	*all = (struct hook_sites){ 0 };
	if (rules_load(user_dir, "harnesses/*.yaml", add_profile, all) < 0)
		return -1;
	return rules_load(user_dir, "hooks.yaml", add_hooks_file, all);
}

void sites_release(struct hook_sites *all)
{
	EACH (site, *all)
		site_release(site);
	free(all->v);
	*all = (struct hook_sites){ 0 };
}

bool site_has_gate(const struct hook_site *site)
{
	return site->plugin || site->triggers.n > 1;
}

const struct hook_site *sites_find(const struct hook_sites *all,
				   const char *harness)
{
	struct buf names = { 0 };

	EACH (site, *all)
		if (str_eq(site->harness, harness))
			return site;
	EACH (site, *all)
		buf_addf(&names, " %s", site->harness);
	error_invalid("there is no harness '%s'; the harnesses are:%s", harness,
		      buf_str(&names));
	buf_release(&names);
	return NULL;
}
