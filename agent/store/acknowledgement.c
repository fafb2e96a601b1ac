#include "agent/store/acknowledgement.h"

#include "scanner/base/table.h"

struct acknowledgements {
	json_object *by_id;
	struct table seen; /* the ids in newer entries */
};

/* The line's text is left out: it can be read from the version. */
static void copy_finding(json_object *to, json_object *from)
{
	static const char *const keys[] = { "id",      "rule", "skill", "path",
					    "version", "file", "line" };

	for (size_t i = 0; i < LEN(keys); i++)
		json_set(to, keys[i], json_object_get(json_get(from, keys[i])));
}

static bool read_entry(void *context, const struct entry *e)
{
	struct acknowledgements *all = context;
	json_object *body = json_parse(e->body, NULL);

	JSON_EACH (it, json_get(body, "findings")) {
		const char *id = json_str(it.v, "id");
		json_object *o;

		if (!id || !table_add(&all->seen, span_of(id)) ||
		    json_true(body, "withdrawn"))
			continue;
		o = json_set_object(all->by_id, id);
		copy_finding(o, it.v);
		json_set_str(o, "by", json_str(body, "by"));
		json_set_str(o, "reason", json_str(body, "why"));
		json_set_time(o, "time", e->time);
		json_set_int(o, "seq", e->seq);
	}
	json_object_put(body);
	return true;
}

json_object *acknowledgements_get(struct store *s)
{
	struct acknowledgements all = { .by_id = json_object_new_object() };

	chain_each_newest(s, ENTRY_ACKNOWLEDGEMENT, read_entry, &all);
	table_release(&all.seen, NULL);
	return all.by_id;
}

void acknowledgement_put(struct store *s, json_object *request)
{
	json_object *current = acknowledgements_get(s), *list;
	json_object *body = json_object_new_object();
	bool withdrawn = json_true(request, "withdrawn");

	json_set_str(body, "by", json_str(request, "by"));
	json_set_str(body, "why", json_str(request, "why"));
	json_set_bool(body, "withdrawn", withdrawn);
	list = json_set_array(body, "findings");
	JSON_EACH (it, json_get(request, "findings")) {
		const char *id = json_str(it.v, "id");

		if (id && (json_get(current, id) != NULL) == withdrawn)
			copy_finding(json_add_object(list), it.v);
	}
	if (json_count(list))
		chain_add(s, ENTRY_ACKNOWLEDGEMENT, 0, 0,
			  json_object_get(body));
	json_object_put(current);
	json_object_put(body);
}
