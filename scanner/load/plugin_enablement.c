#include "scanner/load/plugin_enablement.h"

#include <fnmatch.h>

#include "scanner/base/path.h"
#include "scanner/base/semver.h"
#include "scanner/load/disable.h"

/* How long a chain of dependencies is sure to be followed. */
#define DEPENDENCY_DEPTH_MAX 32

/* `key` holds a map from ids to true or false, and the last file counts. */
static void check_enabled(const struct harness_config *h, struct plugin *p,
			  const char *key)
{
	json_object *unasked = json_get(p->manifest, "defaultEnabled");
	json_object *value = NULL;
	struct buf file = { 0 };
	char *id = plugin_id(p);
	size_t i = h->files.n;

	while (!value && i > 0)
		value = json_member(json_get(h->files.v[--i].root, key), id);
	if (value && !json_true(value, "")) {
		path_abbreviate(&file, h->files.v[i].path);
		p->switched_off = true;
		plugin_turn_off(p, "see %s.%s in %s", key, id, buf_str(&file));
	} else if (!value &&
		   (!p->by_default || (unasked && !json_true(unasked, "")))) {
		plugin_turn_off(p, "no settings file sets %s.%s", key, id);
	}
	buf_release(&file);
	free(id);
}

static void check_rules(const struct harness_config *h, struct plugin *p)
{
	struct harness_root root = { .path = p->folder,
				     .plugin = p->name,
				     .market = p->market };
	struct disable_subject subject = { .name = p->prefix,
					   .path = p->folder,
					   .real = p->folder,
					   .root = &root };
	struct buf place = { 0 };

	if (disable_find(h, &h->profile->loading.plugins.off, &subject, &place))
		plugin_turn_off(p, "see %s", buf_str(&place));
	buf_release(&place);
}

/* A rule is "/DIR/", in which a '*' stands for any characters. */
static bool override_fits(struct span rule, const char *cwd)
{
	char *dir = xformat("%s%s", cwd, str_eq(cwd, "/") ? "" : "/");
	struct buf pattern = { 0 };
	bool fits;

	for (size_t i = 0; i < rule.n; i++) {
		if (is_one_of(rule.p[i], "\\?["))
			buf_addc(&pattern, '\\');
		buf_addc(&pattern, rule.p[i]);
	}
	fits = fnmatch(buf_str(&pattern), dir, 0) == 0;
	buf_release(&pattern);
	free(dir);
	return fits;
}

/* The file is {NAME: {"overrides": [RULE, ...]}}. The last that fits counts. */
static void check_switches(struct plugin *p, json_object *switches,
			   const char *file, const char *cwd)
{
	json_object *own = json_member(switches, p->name);
	bool off = false;

	JSON_EACH (item, json_get(own, "overrides")) {
		struct span rule = json_text(item.v, "");
		bool negated = span_starts(rule, "!");

		if (override_fits(span_skip(rule, negated), cwd))
			off = negated;
	}
	if (off)
		plugin_turn_off(p, "%s switches it off in this folder",
				path_base(file));
}

/* A plugin that nobody asked for gives way to an earlier one of its name. */
static void check_namesakes(struct plugin *p, struct table *taken)
{
	if (p->by_default && table_get(taken, span_of(p->prefix)))
		plugin_turn_off(p, "another plugin has its name");
	if (!p->off || p->switched_off)
		table_add(taken, span_of(p->prefix));
}

/* NAME, NAME@MARKET, or a map of `name`, `marketplace` and `version`. */
static char *needed_id(const struct plugin *p, json_object *need)
{
	struct span rest = json_text(need, ""), name = json_text(need, "name");
	struct span market = json_text(need, "marketplace");

	if (span_cut(&rest, '@', &name) && !span_starts(rest, "^"))
		span_cut(&rest, '@', &market);
	/* A plugin from no marketplace takes one of that name from any. */
	if (!market.n && !p->by_default)
		market = span_of(p->market);
	return xformat("%.*s%s%.*s", (int)name.n, name.p, market.n ? "@" : "",
		       (int)market.n, market.p);
}

static bool provides(const struct plugin *p, const char *range)
{
	const char *version;

	if (!p || p->off)
		return false;
	version = json_str(p->manifest, "version");
	version = version ? version : json_str(p->entry, "version");
	return !range || semver_satisfies(version, range);
}

/* Returns whether it turned the plugin off. */
static bool check_needs(struct plugin *p, const struct table *by_id,
			const char *key)
{
	if (p->off)
		return false;
	JSON_EACH (need, json_get(p->form ? p->manifest : p->entry, key)) {
		char *id = needed_id(p, need.v);

		if (!provides(table_get(by_id, span_of(id)),
			      json_str(need.v, "version")))
			plugin_turn_off(
				p,
				"it needs '%s', which does not load as asked",
				id);
		free(id);
	}
	return p->off;
}

static void check_dependencies(const struct harness_config *h, const char *key)
{
	struct table by_id = { 0 };
	bool again = true;

	EACH (p, h->plugins) {
		char *id = plugin_id(*p);

		if (!(*p)->off) {
			table_put(&by_id, span_of(id), *p);
			table_put(&by_id, span_of((*p)->name), *p);
		}
		free(id);
	}
	for (int depth = 0; again && depth < DEPENDENCY_DEPTH_MAX; depth++) {
		again = false;
		EACH (p, h->plugins)
			again |= check_needs(*p, &by_id, key);
	}
	table_release(&by_id, NULL);
}

void plugin_enablement_apply(struct harness_config *h,
			     const struct project *project)
{
	const struct plugin_rules *rules = &h->profile->loading.plugins;
	char *file =
		rules->switches ? path_expand(NULL, rules->switches) : NULL;
	json_object *switches = NULL;
	struct table taken = { 0 };

	if (file && project->scope == FOR_SESSION)
		switches = harness_config_read(h, file);
	EACH (each, h->plugins) {
		if (rules->enabled)
			check_enabled(h, *each, rules->enabled);
		check_rules(h, *each);
		if (switches)
			check_switches(*each, switches, file,
				       project->dirs.v[0]);
		check_namesakes(*each, &taken);
	}
	if (rules->dependencies)
		check_dependencies(h, rules->dependencies);
	table_release(&taken, NULL);
	json_object_put(switches);
	free(file);
}
