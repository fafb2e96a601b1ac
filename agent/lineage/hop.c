#include "agent/lineage/hop.h"

const struct hop *hop_pool_add(struct hop_pool *pool, struct hop hop)
{
	struct hop *copy = xmalloc(sizeof(*copy));

	*copy = hop;
	PUSH(*pool, copy);
	return copy;
}

void hop_pool_release(struct hop_pool *pool)
{
	EACH (hop, *pool)
		free(*hop);
	free(pool->v);
}

struct hop hop_make(const struct hop *before,
		    const struct version_view *citing_skill,
		    struct origin origin)
{
	struct hop h = { before, citing_skill, origin,
			 1,	 origin.link,  origin.evidence };

	if (before) {
		h.count += before->count;
		h.link = MAX(h.link, before->link);
		h.evidence = MAX(h.evidence, before->evidence);
	}
	return h;
}

int hop_compare(const struct hop *a, const struct hop *b)
{
	if (a->evidence != b->evidence)
		return COMPARE(a->evidence, b->evidence);
	if (a->link != b->link)
		return COMPARE(a->link, b->link);
	return COMPARE(a->count, b->count);
}

bool hop_is_proven(const struct hop *path)
{
	return path->evidence <= EVIDENCE_CONFIRMED;
}

bool hop_is_bulk(const struct hop *path)
{
	for (; path && path->count; path = path->before)
		if (!path->origin.source->same && !path->origin.source->bulk)
			return false;
	return true;
}

const struct writer *hop_writer(const struct hop *hop)
{
	return view_writer(hop->citing_skill, hop->origin.at);
}

const struct hop **hop_list(const struct hop *path)
{
	const struct hop **list =
		xcalloc(path->count, sizeof(const struct hop *));

	for (; path && path->count; path = path->before)
		list[path->count - 1] = path;
	return list;
}

json_object *cited_describe(json_object *list, const struct cited *source,
			    enum link link, enum evidence evidence)
{
	json_object *o = json_add_object(list);

	json_set_str(o, "kind", source_kind_name(source->kind));
	json_set_str(o, "locator", source->locator);
	through_encode(o, &source->through);
	json_set_str(o, "link", link_name(link));
	json_set_str(o, "evidence", evidence_name(evidence));
	json_set_str(o, "harness", source->reader.harness);
	json_set_str(o, "session", source->reader.session);
	json_set_time(o, "time", source->time);
	json_set_bool(o, "recovered", source->reader.recovered);
	return o;
}

json_object *origin_describe(json_object *list, const struct origin *origin)
{
	json_object *o = cited_describe(list, origin->source, origin->link,
					origin->evidence);

	json_set_int(o, "score", origin->score);
	json_set_bool(o, "hidden", origin->hidden);
	if (origin->hidden)
		json_set_int(o, "rare_phrases", (int64_t)origin->rare_phrases);
	return o;
}

json_object *hop_describe(json_object *list, const struct hop *hop)
{
	const struct origin *from = &hop->origin;
	const struct version_view *view = hop->citing_skill;
	json_object *item = origin_describe(list, from);

	version_describe_name(item, &view->version);
	/* In a hop, "kind" is that of the source. */
	json_set_str(item, "kind", source_kind_name(from->source->kind));
	json_set_str(item, "item_kind", item_kind_name(view->version.kind));
	json_set_str(item, "file", view_file(view, from->at.file));
	json_set_int(item, "line", (int64_t)from->at.line + 1);
	writer_encode(json_set_object(item, "writer"), hop_writer(hop));
	return item;
}

void hop_describe_route(json_object *o, const struct hop *path)
{
	json_object *route = json_set_array(o, "route");
	const struct hop **hops = hop_list(path);

	for (size_t i = 0; i < path->count; i++)
		hop_describe(route, hops[i]);
	free(hops);
}
