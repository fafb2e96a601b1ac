#include "scanner/load/plugin_index.h"

#include "scanner/base/path.h"
#include "scanner/load/marketplace.h"

struct index_search {
	struct harness_config *h;
	const struct project *project;
	const struct plugin_rules *rules;
	json_object *known;
	struct table done;    /* the ids */
	struct table markets; /* by name */
};

/* A plugin, by the halves of its id. */
struct listed_plugin {
	const char *name;
	const struct marketplace *market;
	json_object *entry; /* NULL if there is none, or it is not valid */
	bool listed;
};

static const struct marketplace *market_named(struct index_search *s,
					      const char *name)
{
	struct marketplace *m = table_get(&s->markets, span_of(name));

	if (!m) {
		m = xmalloc(sizeof(*m));
		marketplace_init(m, s->h, s->project, s->known, name);
		table_put(&s->markets, span_of(name), m);
	}
	return m;
}

static void market_free(void *market)
{
	marketplace_release(market);
	free(market);
}

static struct plugin *add(struct index_search *s, const struct listed_plugin *l,
			  const char *folder, const char *bound)
{
	const struct marketplace *m = l->market;
	struct plugin *p = plugin_new(s->h, folder, l->name, m->name);

	p->entry = json_object_get(l->entry);
	if (s->rules->markets.contained) {
		free(p->bound);
		p->bound = path_real(bound);
	}
	if (m->fault)
		plugin_turn_off(p, "its marketplace %s", m->fault);
	else if (m->list && !l->listed)
		plugin_turn_off(p, "its marketplace does not list it");
	PUSH(s->h->plugins, p);
	return p;
}

/* What the entry declared at the time of the install outlasts the entry. */
static void recall_entry(struct plugin *p, json_object *recorded)
{
	json_object *entry = json_object_new_object();

	json_set_str(entry, "version", json_str(p->entry, "version"));
	JSON_FIELDS (field, recorded)
		json_set(entry,
			 str_eq(field.key, "relativeSource") ? "source"
							     : field.key,
			 json_object_get(field.val));
	json_object_put(p->entry);
	p->entry = entry;
}

/* The top of the main checkout, or NULL outside a repository. */
static const char *repository_of(const struct project *p)
{
	if (p->main)
		return p->main;
	return p->top < p->dirs.n ? p->dirs.v[p->top] : NULL;
}

/* An install for one folder serves its repository, in every worktree. */
static bool serves(json_object *install, const struct project *here)
{
	const char *path = json_str(install, "projectPath");
	struct project there;
	bool same;

	if (!path || here->scope == FOR_USER ||
	    span_in(json_text(install, "scope"), "user managed") ||
	    str_eq(path, here->dirs.v[0]))
		return true;
	if (path[0] != '/' || !repository_of(here))
		return false;
	project_init(&there, path, FOR_SESSION, NULL);
	same = str_eq(repository_of(&there), repository_of(here));
	project_release(&there);
	return same;
}

/* `*loaded` is the folder that the plugin loads from, once there is one. */
static void add_install(struct index_search *s, const struct listed_plugin *l,
			json_object *install, const char **loaded)
{
	const char *folder = json_str(install, "installPath");
	json_object *recorded = json_get(install, "entryDeclarations");
	struct buf other = { 0 };
	struct plugin *p;

	if (!folder || folder[0] != '/' || str_eq(folder, *loaded) ||
	    !serves(install, s->project) || !plugin_probe(s->h, folder))
		return;
	p = add(s, l, folder, folder);
	if (recorded)
		recall_entry(p, recorded);
	if (!*loaded) {
		*loaded = p->folder;
		return;
	}
	path_abbreviate(&other, *loaded);
	plugin_turn_off(p, "it is read from %s instead", buf_str(&other));
	buf_release(&other);
}

/* Without an install, the cache serves if it has the version that is listed. */
static void add_cached(struct index_search *s, const struct listed_plugin *l,
		       const char *source)
{
	const char *pattern = s->rules->markets.cache, *version;
	char *cache = pattern ? path_expand(NULL, pattern) : NULL, *folder;
	struct plugin *listed;

	if (!cache || s->project->scope == FOR_REPOSITORY) {
		free(cache);
		return;
	}
	listed = source ? plugin_new(s->h, source, l->name, NULL) : NULL;
	version = listed ? json_str(listed->manifest, "version") : NULL;
	version = version ? version : json_str(l->entry, "version");
	folder = xformat("%s/%s/%s/%s", cache, l->market->name, l->name,
			 version ? version : "unknown");
	if (!strstr(folder + strlen(cache), "/..") &&
	    plugin_probe(s->h, folder))
		add(s, l, folder, folder);
	if (listed)
		plugin_free(listed);
	free(folder);
	free(cache);
}

static void add_id(struct index_search *s, const char *id,
		   json_object *installs)
{
	size_t at = strcspn(id, "@");
	char *name = span_dup(span_take(span_of(id), at)), *source;
	struct listed_plugin l = {
		.name = name,
		.market = market_named(s, id[at] ? id + at + 1 : ""),
	};
	const char *loaded = NULL;

	l.entry = marketplace_entry(l.market, name);
	l.listed = l.entry;
	if (plugin_wrong_field(&s->rules->markets.fields, l.entry))
		l.entry = NULL;
	EACH (form, s->rules->manifests)
		if (plugin_wrong_field(&form->fields, l.entry))
			l.entry = NULL;
	source = marketplace_source(l.market, l.entry);
	if (source && l.market->local)
		loaded = add(s, &l, source, l.market->folder)->folder;
	add_install(s, &l, installs, &loaded);
	JSON_EACH (install, installs) {
		if (plugin_limit_reached(s->h, install.i))
			break;
		add_install(s, &l, install.v, &loaded);
	}
	if (!loaded && l.listed && !(installs && source))
		add_cached(s, &l, source);
	if (l.market->broken)
		add(s, &l, l.market->folder, l.market->folder)->unlocated =
			true;
	free(source);
	free(name);
}

static void add_ids(struct index_search *s, json_object *ids,
		    json_object *installed)
{
	JSON_FIELDS (id, ids) {
		if (plugin_limit_reached(s->h, s->done.n))
			break;
		if (table_add(&s->done, span_of(id.key)))
			add_id(s, id.key, json_member(installed, id.key));
	}
}

static json_object *read_user_file(struct index_search *s, const char *pattern)
{
	char *path = pattern && s->project->scope != FOR_REPOSITORY
			     ? path_expand(NULL, pattern)
			     : NULL;
	json_object *root = path ? harness_config_read(s->h, path) : NULL;

	free(path);
	return root;
}

static bool project_has(const struct harness_config *h, const char *key)
{
	EACH (file, h->files)
		if (key && file->project && json_get(file->root, key))
			return true;
	return false;
}

/* The index is {"plugins": {"NAME@MARKET": INSTALL or [INSTALL, ...]}}. */
void plugin_index_find(struct harness_config *h, const struct project *project)
{
	const struct plugin_rules *rules = &h->profile->loading.plugins;
	struct index_search s = { .h = h, .project = project, .rules = rules };
	/* A project's marketplace may hold a plugin that the user enables. */
	bool users_too = project->scope != FOR_PROJECT ||
			 project_has(h, rules->markets.declared);
	json_object *index = NULL, *installed;

	if (!users_too && !project_has(h, rules->enabled))
		return;
	if (project->scope != FOR_PROJECT)
		index = read_user_file(&s, rules->index);
	s.known = read_user_file(&s, rules->markets.known);
	installed = json_get(index, "plugins");
	EACH (file, h->files)
		if (rules->enabled && (users_too || file->project))
			add_ids(&s, json_get(file->root, rules->enabled),
				installed);
	add_ids(&s, installed, installed);
	table_release(&s.done, NULL);
	table_release(&s.markets, market_free);
	json_object_put(s.known);
	json_object_put(index);
}
