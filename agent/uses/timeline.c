#include "agent/uses/timeline.h"

#include "agent/store/copy.h"
#include "scanner/base/path.h"
#include "scanner/tree/frontmatter.h"

static void add_to(struct table *index, struct span key,
		   const struct timeline *line)
{
	struct timeline_list *list = table_get(index, key);

	if (!list) {
		list = xcalloc(1, sizeof(*list));
		table_put(index, key, list);
	}
	if (!list->n || list->v[list->n - 1] != line)
		PUSH(*list, line);
}

static void add_path(struct timelines *t, struct timeline *line,
		     const char *path)
{
	if (!path || *path != '/')
		return;
	strings_add_once(&line->paths, path);
	add_to(&t->by_path, span_of(path), line);
}

/* A file goes by its name without the extension, or by one that it declares. */
static void add_names(struct timelines *t, const struct timeline *line,
		      const struct version *v)
{
	struct span name = span_of(v->name);
	char *declared;

	if (v->kind != KIND_SKILL)
		name.n = span_find(name, ".");
	add_to(&t->by_name, name, line);
	if (v->declared)
		add_to(&t->by_name, span_of(v->declared), line);
	if (v->kind != KIND_SUBAGENT || v->change == CHANGE_REMOVED)
		return;
	declared =
		frontmatter_name(buf_span(&timelines_main_text(t, v)->bytes));
	if (declared)
		add_to(&t->by_name, span_of(declared), line);
	free(declared);
}

static void index_line(struct timelines *t, struct timeline *line)
{
	struct link_history links = { 0 };

	EACH (v, line->versions) {
		add_path(t, line, v->path);
		add_path(t, line, v->logical_path);
		add_names(t, line, v);
	}
	link_history_get(t->store, line->versions.v->skill, &links);
	EACH (change, links) {
		const char *name = path_base(change->link.path);

		/* Other links lead to a folder that holds many items. */
		if (str_eq(name, path_base(line->versions.v->path)) ||
		    str_eq(path_base(change->link.text),
			   path_base(line->versions.v->path)))
			add_path(t, line, change->link.path);
	}
	link_history_release(&links);
}

void timelines_init(struct timelines *t, struct store *s)
{
	struct versions all = { 0 };

	*t = (struct timelines){ .store = s };
	versions_list(s, NULL, INT64_MIN, INT64_MAX, &all);
	while (all.n) {
		struct version *v = &all.v[--all.n];
		struct timeline *line = table_get(&t->by_skill, KEY(v->skill));

		if (!line) {
			line = xcalloc(1, sizeof(*line));
			line->item = copy_item(s, v->skill);
			table_put(&t->by_skill, KEY(v->skill), line);
			PUSH(t->all, line);
		}
		PUSH(line->versions, *v);
	}
	free(all.v);
	EACH (line, t->all)
		index_line(t, *line);
}

static void free_list(void *list)
{
	free(((struct timeline_list *)list)->v);
	free(list);
}

static void free_text(void *text)
{
	file_text_release(text);
	free(text);
}

void timelines_release(struct timelines *t)
{
	EACH (line, t->all) {
		versions_release(&(*line)->versions);
		strings_release(&(*line)->paths);
		free(*line);
	}
	free(t->all.v);
	table_release(&t->by_skill, NULL);
	table_release(&t->by_path, free_list);
	table_release(&t->by_name, free_list);
	table_release(&t->texts, free_text);
	*t = (struct timelines){ 0 };
}

/* How far from `time` the copy was last or next at the path; 0 if it was. */
static int64_t distance(const struct timeline *line, const char *path,
			int64_t time)
{
	int64_t least = NEVER;

	EACH (v, line->versions) {
		const struct version *next = timeline_next(line, v);

		if (v->change == CHANGE_REMOVED ||
		    (!path_below(path, v->path) &&
		     !path_below(path, v->logical_path)))
			continue;
		if (time < v->written)
			least = MIN(least, v->written - time);
		else if (next && time >= next->written)
			least = MIN(least, time - next->written + 1);
		else
			return 0;
	}
	return least;
}

const struct timeline *timeline_at(const struct timelines *t, const char *path,
				   int64_t time)
{
	const struct timeline_list *list =
		*path == '/' ? table_get_nearest(&t->by_path, path) : NULL;
	const struct timeline *best = list ? list->v[0] : NULL;

	for (size_t i = 1; list && i < list->n; i++)
		if (distance(list->v[i], path, time) <
		    distance(best, path, time))
			best = list->v[i];
	return best;
}

const struct timeline_list *timelines_named(const struct timelines *t,
					    const char *name)
{
	return table_get(&t->by_name, span_of(name));
}

const struct version *timeline_version_at(const struct timeline *line,
					  int64_t time)
{
	for (size_t i = line->versions.n; i-- > 0;)
		if (line->versions.v[i].written <= time)
			return &line->versions.v[i];
	return NULL;
}

const struct version *timeline_next(const struct timeline *line,
				    const struct version *v)
{
	if (!v)
		return line->versions.v;
	return v + 1 < line->versions.v + line->versions.n ? v + 1 : NULL;
}

const struct file_text *timelines_main_text(struct timelines *t,
					    const struct version *v)
{
	struct file_text *text = table_get(&t->texts, digest_span(&v->tree));

	if (!text) {
		text = xcalloc(1, sizeof(*text));
		version_read_main(t->store, v, text);
		table_put(&t->texts, digest_span(&v->tree), text);
	}
	return text;
}
