#include "agent/store/acknowledgement.h"

#include "scanner/base/actor.h"

static void encode_finding(json_object *o, const struct finding_ref *f)
{
	json_set_str(o, "id", f->id);
	json_set_str(o, "rule", f->rule);
	json_set_str(o, "skill", f->skill);
	json_set_str(o, "path", f->path);
	json_set_int(o, "version", f->version);
	json_set_str(o, "file", f->file);
	json_set_int(o, "line", f->line);
}

static struct finding_ref decode_finding(json_object *o)
{
	return (struct finding_ref){ .id = json_str(o, "id"),
				     .rule = json_str(o, "rule"),
				     .skill = json_str(o, "skill"),
				     .path = json_str(o, "path"),
				     .version = json_int(o, "version"),
				     .file = json_str(o, "file"),
				     .line = json_int(o, "line") };
}

/* While the entries are read, `by_id` is the set of ids in newer ones. */
static bool read_entry(void *context, const struct entry *e)
{
	struct acknowledgements *all = context;
	json_object *body = json_add(all->bodies, json_parse(e->body, NULL));

	JSON_EACH (it, json_get(body, "findings")) {
		struct acknowledgement a = { decode_finding(it.v),
					     json_str(body, "by"),
					     json_str(body, "why"), e->seq,
					     e->time };

		if (a.finding.id &&
		    table_add(&all->by_id, span_of(a.finding.id)) &&
		    !json_true(body, "withdrawn"))
			PUSH(*all, a);
	}
	return true;
}

void acknowledgements_get(struct store *s, struct acknowledgements *out)
{
	*out = (struct acknowledgements){ .bodies = json_object_new_array() };
	chain_each_newest(s, ENTRY_ACKNOWLEDGEMENT, read_entry, out);
	table_release(&out->by_id, NULL);
	EACH (a, *out)
		table_put(&out->by_id, span_of(a->finding.id), a);
}

void acknowledgements_release(struct acknowledgements *all)
{
	free(all->v);
	table_release(&all->by_id, NULL);
	json_object_put(all->bodies);
}

const struct acknowledgement *
acknowledgement_find(const struct acknowledgements *all, const char *id)
{
	return table_get(&all->by_id, span_of(id));
}

void acknowledgement_describe(json_object *o, const struct acknowledgement *a)
{
	encode_finding(o, &a->finding);
	json_set_str(o, "by", a->by);
	json_set_str(o, "reason", a->why);
	json_set_time(o, "time", a->time);
	json_set_int(o, "seq", a->seq);
}

json_object *acknowledgement_encode(const struct finding_ref *findings,
				    size_t n, const char *why, bool withdrawn)
{
	json_object *body = json_object_new_object(), *list;
	char *by = actor_name();

	json_set_str(body, "by", by);
	json_set_str(body, "why", why);
	json_set_bool(body, "withdrawn", withdrawn);
	list = json_set_array(body, "findings");
	for (size_t i = 0; i < n; i++)
		encode_finding(json_add_object(list), &findings[i]);
	free(by);
	return body;
}

void acknowledgement_put(struct store *s, json_object *request)
{
	json_object *body = json_object_new_object(), *list;
	bool withdrawn = json_true(request, "withdrawn");
	struct acknowledgements now;

	acknowledgements_get(s, &now);
	json_set_str(body, "by", json_str(request, "by"));
	json_set_str(body, "why", json_str(request, "why"));
	json_set_bool(body, "withdrawn", withdrawn);
	list = json_set_array(body, "findings");
	JSON_EACH (it, json_get(request, "findings")) {
		struct finding_ref f = decode_finding(it.v);

		if (f.id && !!acknowledgement_find(&now, f.id) == withdrawn)
			encode_finding(json_add_object(list), &f);
	}
	if (json_count(list))
		chain_add(s, ENTRY_ACKNOWLEDGEMENT, 0, 0,
			  json_object_get(body));
	acknowledgements_release(&now);
	json_object_put(body);
}
