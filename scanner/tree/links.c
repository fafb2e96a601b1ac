#include "scanner/tree/links.h"

#include "scanner/base/path.h"

void skill_links_release(struct skill_links *set)
{
	EACH (link, *set) {
		free(link->path);
		free(link->text);
	}
	free(set->v);
	*set = (struct skill_links){ 0 };
}

bool skill_links_equal(const struct skill_links *a, const struct skill_links *b)
{
	size_t n = 0;

	while (n < a->n && n < b->n && str_eq(a->v[n].path, b->v[n].path) &&
	       str_eq(a->v[n].text, b->v[n].text))
		n++;
	return n == a->n && n == b->n;
}

/* Sets `at` to where the path is in the set, or would be. */
static bool find_link(const struct skill_links *set, const char *path,
		      size_t *at)
{
	size_t end = set->n;

	for (*at = 0; *at < end;) {
		size_t middle = (*at + end) / 2;

		if (strcmp(set->v[middle].path, path) < 0)
			*at = middle + 1;
		else
			end = middle;
	}
	return *at < set->n && str_eq(set->v[*at].path, path);
}

const char *skill_links_get(const struct skill_links *set, const char *path)
{
	size_t at;

	return find_link(set, path, &at) ? set->v[at].text : NULL;
}

void skill_links_put(struct skill_links *set, const char *path,
		     const char *text)
{
	size_t at;
	bool found = find_link(set, path, &at);

	if (found && text) {
		str_set(&set->v[at].text, text);
	} else if (found) {
		free(set->v[at].path);
		free(set->v[at].text);
		memmove(set->v + at, set->v + at + 1,
			(--set->n - at) * sizeof(*set->v));
	} else if (text) {
		PUSH(*set, (struct skill_link){ 0 });
		memmove(set->v + at + 1, set->v + at,
			(set->n - 1 - at) * sizeof(*set->v));
		set->v[at] =
			(struct skill_link){ xstrdup(path), xstrdup(text) };
	}
}

static struct span node_key(const struct node *const *node)
{
	return (struct span){ (const char *)node, sizeof(struct node *) };
}

void link_map_init(struct link_map *map, struct mirror *m)
{
	*map = (struct link_map){ 0 };
	if (path_home())
		mirror_trace(m, m->root, path_home(), &map->home);
}

static void nodes_free(void *value)
{
	struct nodes *list = value;

	free(list->v);
	free(list);
}

void link_map_release(struct link_map *map)
{
	table_release(&map->by_target, nodes_free);
	table_release(&map->skills, NULL);
	free(map->home.v);
}

/* A /home that is a link is the system's, and no part of a skill's history. */
static bool leads_home(const struct link_map *map, const struct node *link)
{
	EACH (it, map->home)
		if (*it == link)
			return true;
	return false;
}

void link_map_add(struct link_map *map, const struct node *target,
		  const struct nodes *links)
{
	EACH (link, *links) {
		struct nodes *list;

		if (leads_home(map, *link))
			continue;
		list = table_get(&map->by_target, node_key(&target));
		if (!list) {
			list = xcalloc(1, sizeof(*list));
			table_put(&map->by_target, node_key(&target), list);
		}
		PUSH(*list, *link);
	}
}

void link_map_add_skill(struct link_map *map, const struct node *dir)
{
	table_add(&map->skills, node_key(&dir));
}

static bool is_in_skill(const struct link_map *map, const struct node *link)
{
	for (const struct node *at = link->parent; at; at = at->parent)
		if (table_get(&map->skills, node_key(&at)))
			return true;
	return false;
}

/* Queues the links that lead to `node` or to a folder above it. */
static void queue_links(const struct link_map *map, const struct node *node,
			struct table *seen, struct nodes *queue)
{
	for (; node && table_add(seen, node_key(&node)); node = node->parent) {
		const struct nodes *list =
			table_get(&map->by_target, node_key(&node));

		for (size_t i = 0; list && i < list->n; i++)
			PUSH(*queue, list->v[i]);
	}
}

bool link_map_put_all(const struct link_map *map, const struct nodes *links,
		      struct skill_links *out)
{
	bool complete = true;

	EACH (link, *links) {
		char *path = node_path(*link);

		if (out->n >= SKILL_LINKS_MAX)
			complete &= skill_links_get(out, path) != NULL;
		else if (!leads_home(map, *link))
			skill_links_put(out, path, (*link)->link);
		free(path);
	}
	return complete;
}

bool link_map_get(const struct link_map *map, const struct node *dir,
		  struct skill_links *out)
{
	const struct node *file = node_child(dir, SKILL_FILE);
	struct nodes queue = { 0 };
	struct table seen = { 0 };
	bool complete = true;

	*out = (struct skill_links){ 0 };
	if (!map->by_target.n)
		return true;
	queue_links(map, file ? file : dir, &seen, &queue);
	for (size_t i = 0; i < queue.n && complete; i++) {
		const struct node *link = queue.v[i];
		char *path;

		/* Whatever leads to a link leads on to the skill. */
		queue_links(map, link->parent, &seen, &queue);
		if (link == file ||
		    (!str_eq(link->name, SKILL_FILE) && is_in_skill(map, link)))
			continue;
		path = node_path(link);
		complete =
			out->n < SKILL_LINKS_MAX || skill_links_get(out, path);
		if (complete)
			skill_links_put(out, path, link->link);
		free(path);
	}
	table_release(&seen, NULL);
	free(queue.v);
	return complete;
}
