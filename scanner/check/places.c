#include "scanner/check/places.h"

#include "scanner/load/project.h"

static void add(struct item_places *p, struct item_place place,
		const char *pattern)
{
	struct span rest = span_of(pattern), name;
	struct place_list *list = &p->wild;

	if (!span_cut(&rest, '/', &name) || !is_project_path(pattern))
		return;
	if (!span_has(name, "*") && !(list = table_get(&p->by_name, name)))
		table_put(&p->by_name, name, list = xcalloc(1, sizeof(*list)));
	place.pattern = pattern;
	PUSH(*list, place);
}

static void add_all(struct item_places *p, struct item_place place,
		    const struct strings *patterns)
{
	EACH (pattern, *patterns)
		add(p, place, *pattern);
}

static void add_profile(struct item_places *p, const struct profile *profile)
{
	const struct loading *l = &profile->loading;
	struct item_place place = { PLACE_ITEM, .profile = profile,
				    .kind = KIND_INSTRUCTIONS };

	add_all(p, place, &l->files.instructions.project);
	add_all(p, place, &l->files.instructions.fallback);
	EACH (rule, l->files.others) {
		place.kind = rule->kind;
		if (!rule->setting)
			add(p, place, rule->path);
	}
	place.type = PLACE_ROOT;
	EACH (root, l->roots) {
		place.layout = &root->layout;
		if (!root->where.setting)
			add(p, place, root->where.path);
	}
	place.type = PLACE_SETTINGS;
	EACH (layer, l->settings.layers)
		add(p, place, layer->path);
	place.type = PLACE_RUN;
	add_all(p, place, &profile->runs.project);
	place.type = PLACE_MARKET;
	add_all(p, place, &l->plugins.markets.files);
	place.type = PLACE_MANIFEST;
	EACH (form, l->plugins.manifests) {
		place.form = form;
		add_all(p, place, &form->files);
	}
}

int item_places_load(struct item_places *p, const char *rules_dir)
{
	*p = (struct item_places){ 0 };
	if (profiles_load(&p->profiles, rules_dir) < 0)
		return -1;
	EACH (profile, p->profiles)
		add_profile(p, profile);
	return 0;
}

static void free_list(void *list)
{
	free(((struct place_list *)list)->v);
	free(list);
}

void item_places_release(struct item_places *p)
{
	table_release(&p->by_name, free_list);
	free(p->wild.v);
	profiles_release(&p->profiles);
	*p = (struct item_places){ 0 };
}
