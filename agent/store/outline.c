#include "agent/store/outline.h"

static void set_number(json_object *o, const char *key, int64_t value)
{
	if (value)
		json_set_int(o, key, value);
}

static void set_text(json_object *o, const char *key, const char *text)
{
	if (text)
		json_set_str(o, key, text);
}

static void encode_label(json_object *o, const char *key, struct label label)
{
	if (!label.size)
		return;
	o = json_set_object(o, key);
	json_set_int(o, "size", (int64_t)label.size);
	json_set_int(o, "hash", label.hash);
}

static struct label decode_label(json_object *o)
{
	return (struct label){ (size_t)json_int(o, "size"),
			       json_int(o, "hash") };
}

void outline_encode(json_object *o, const struct outline *l)
{
	json_object *list =
		l->sections.n ? json_set_array(o, "sections") : NULL;

	for (size_t i = 0; i < l->sections.n; i++) {
		const struct section *s = &l->sections.v[i];

		o = json_add(list, places_encode(&l->shown.v[i].places));
		set_number(o, "own", l->shown.v[i].own);
		set_number(o, "form", s->form);
		set_number(o, "flags", s->flags);
		set_number(o, "skipped", (int64_t)s->skipped);
		set_number(o, "lines", (int64_t)s->lines);
		set_text(o, "tool", s->tool);
		set_text(o, "dir", s->dir);
		set_text(o, "shows", s->path);
		set_text(o, "other", s->other);
		encode_label(o, "before", s->before);
		encode_label(o, "after", s->after);
	}
}

void outline_decode(struct outline *l, json_object *o)
{
	JSON_EACH (item, json_get(o, "sections")) {
		struct section_places shown = { .own = json_int(item.v,
								"own") };
		struct section s = {
			.form = (enum section_form)json_int(item.v, "form"),
			.flags = (unsigned)json_int(item.v, "flags"),
			.skipped = (size_t)json_int(item.v, "skipped"),
			.lines = (size_t)json_int(item.v, "lines"),
			.before = decode_label(json_get(item.v, "before")),
			.after = decode_label(json_get(item.v, "after")),
		};

		str_set(&s.tool, json_str(item.v, "tool"));
		str_set(&s.dir, json_str(item.v, "dir"));
		str_set(&s.path, json_str(item.v, "shows"));
		str_set(&s.other, json_str(item.v, "other"));
		places_from_json(&shown.places, item.v);
		PUSH(l->sections, s);
		PUSH(l->shown, shown);
	}
}

void outline_release(struct outline *l)
{
	sections_release(&l->sections);
	EACH (shown, l->shown)
		places_release(&shown->places);
	free(l->shown.v);
	*l = (struct outline){ 0 };
}
