#include "scanner/reach/plugin_skill.h"

#include "scanner/base/path.h"
#include "scanner/load/path_filter.h"
#include "scanner/load/plugin.h"

bool plugin_root_holds(const struct harness_root *root,
		       const struct inventory_item *item)
{
	char *below;
	bool holds;

	if (!root || !root->only)
		return true;
	below = path_join(root->only, "**/*");
	holds = pattern_fits(root->only, item->path) ||
		pattern_fits(below, item->path);
	free(below);
	return holds;
}

/* The name in a manifest of `dir`, or NULL. A missing file reads as lax. */
static char *manifest_name(const struct harness_config *h, const char *dir)
{
	char *name = NULL;

	EACH (form, h->profile->loading.plugins.manifests)
		for (size_t i = 0;
		     !name && !form->when && form->name && i < form->files.n;
		     i++) {
			char *path = path_join(dir, form->files.v[i]);
			struct document d = documents_read(h->documents, path);
			const char *text = json_str(d.root, form->name);

			if (d.root && !d.lax)
				name = xstrdup(text && *text ? text
							     : path_base(dir));
			json_object_put(d.root);
			free(path);
		}
	return name;
}

static char *prefix_of(const struct load_status *skill,
		       const struct harness_config *h)
{
	const struct plugin_rules *rules = &h->profile->loading.plugins;
	char *dir, *name = NULL;

	if (!rules->prefix || !skill->root)
		return NULL;
	if (skill->root->owner)
		return xstrdup(skill->root->owner->prefix);
	if (!rules->inherit || !skill->item->file)
		return NULL;
	dir = xstrdup(skill->item->file->path);
	while (!name && !str_eq(dir, h->repository) && path_up(dir))
		name = manifest_name(h, dir);
	free(dir);
	return name;
}

static void drop_prefix(char *name, const char *prefix)
{
	size_t n = strlen(prefix);

	if (name && !strncmp(name, prefix, n) && name[n] == ':')
		memmove(name, name + n + 1, strlen(name + n));
}

/* Each character but a letter, a digit, '_' and '-' becomes '-'. */
static char *plain_name(const char *name)
{
	struct buf out = { 0 };

	for (; *name; name++)
		if (is_alnum(*name) || *name == '_')
			buf_addc(&out, *name);
		else if ((*name & 0xc0) != 0x80)
			buf_addc(&out, '-');
	return buf_detach(&out);
}

static void add_prefix(char **name, const char *prefix)
{
	char *own = *name;

	if (own)
		*name = xformat("%s:%s", prefix, own);
	free(own);
}

static void swap(char **a, char **b)
{
	char *kept = *a;

	*a = *b;
	*b = kept;
}

/* The name that is replaced goes on working, unless there is an alias. */
static void replace_name(struct load_status *skill, char *name)
{
	if (!skill->alias && !str_eq(name, skill->name))
		swap(&skill->alias, &skill->name);
	free(skill->name);
	skill->name = name;
}

void plugin_skill_rename(struct load_status *skill,
			 const struct harness_config *h)
{
	const struct harness_root *root = skill->root;
	char *prefix = prefix_of(skill, h);

	if (!prefix)
		return;
	if (root->name)
		replace_name(skill, xstrdup(root->name));
	if (root->single && h->profile->loading.by_folder && skill->alias) {
		swap(&skill->name, &skill->alias);
		swap(&skill->alias, &skill->wrong_name);
		str_set(&skill->alias, NULL);
	}
	if (h->profile->loading.plugins.plain_names &&
	    root->layout.flat != FLAT_COMMAND) {
		drop_prefix(skill->name, prefix);
		drop_prefix(skill->alias, prefix);
		replace_name(skill, plain_name(skill->name));
	}
	skill->bare = xstrdup(skill->name);
	add_prefix(&skill->name, prefix);
	add_prefix(&skill->alias, prefix);
	add_prefix(&skill->wrong_name, prefix);
	free(prefix);
}

/* A skill whose own folder is a plugin goes when that is switched off. */
static const struct plugin *switched_off_with(const struct load_status *skill,
					      const struct harness_config *h)
{
	EACH (p, h->plugins)
		if ((*p)->switched_off &&
		    str_eq(path_below(skill->path, (*p)->folder), SKILL_FILE))
			return *p;
	return NULL;
}

/* Both the manifest and the settings can filter a package's skills. */
static char *check_filters(const struct load_status *skill,
			   const struct plugin *p)
{
	json_object *chosen = json_get(p->filters, "skills");

	if (chosen &&
	    (!json_count(chosen) ||
	     !path_filter_keeps(chosen, SELECTS_ALL, p->folder, skill->path)))
		return xstrdup("the settings filter it out of its package");
	for (size_t i = 0; p->form && i < p->form->parts.n; i++) {
		const struct plugin_part *part = &p->form->parts.v[i];

		if (part->kind == KIND_SKILL && part->key &&
		    !path_filter_keeps(json_get(p->manifest, part->key),
				       SELECTS_NONE, p->folder, skill->path))
			return xstrdup("its package's manifest filters it out");
	}
	return NULL;
}

static char *why_off(const struct load_status *skill, const struct plugin *p)
{
	if (p->off)
		return xformat("its plugin '%s' does not load: %s", p->name,
			       p->off);
	if (skill->root->off)
		return xstrdup(skill->root->off);
	if (skill->root->layout.flat == FLAT_COMMAND && skill->item->outer >= 0)
		return xstrdup("it is inside another of its plugin's commands");
	if (p->bound && !path_below(skill->item->file->path, p->bound))
		return xstrdup("it is behind a link that leaves its plugin");
	return check_filters(skill, p);
}

static bool is_listed(const struct plugin_rules *rules, json_object *front)
{
	EACH (key, rules->listed_by)
		if (json_get(front, *key) && !json_is(front, *key, ""))
			return true;
	return !rules->listed_by.n;
}

void plugin_skill_check(struct load_status *skill,
			const struct harness_config *h, json_object *front)
{
	const struct plugin_rules *rules = &h->profile->loading.plugins;
	const struct plugin *p = skill->root->owner;
	char *reason;

	if (!p && !(p = switched_off_with(skill, h)))
		return;
	if ((reason = why_off(skill, p)))
		load_status_demote(skill, LOAD_OFF, reason);
	else if (skill->state == LOAD_OFFERED && rules->unlisted)
		load_status_demote(
			skill, LOAD_UNLISTED,
			xstrdup("a plugin's skill loads by name, but "
				"is not listed"));
	else if (skill->state == LOAD_OFFERED && !is_listed(rules, front))
		load_status_demote(
			skill, LOAD_UNLISTED,
			xformat("a plugin's skill is not listed without a %s",
				rules->listed_by.v[0]));
}
