#include "agent/lineage/answers.h"

void answer_subject(json_object *o, const struct version *v)
{
	json_set_str(o, "skill", v->name);
	json_set_str(o, "path", v->path);
	json_set_int(o, "version", v->number);
}

static void add_writer(json_object *o, const struct writer *w)
{
	o = json_set(o, "writer", json_object_new_object());
	json_set_str(o, "harness", w->harness);
	json_set_str(o, "session", w->session);
}

void answer_version(json_object *o, const struct version *v,
		    const struct writer *w)
{
	json_object *files;

	answer_subject(o, v);
	json_set_time(o, "time", v->time);
	json_set_str(o, "change", change_name(v->change));
	json_set_int(o, "added", v->added);
	json_set_int(o, "removed", v->removed);
	add_writer(o, w);
	json_set_time(o, "written", v->written);
	json_set_int(o, "changed", v->changed);
	files = json_set(o, "files", json_object_new_array());
	EACH (file, v->files)
		json_add(files, json_string(span_of(*file)));
	json_set_bool(o, "partial", v->partial);
	json_set_int(o, "seq", v->seq);
}

static json_object *add_source(json_object *list, const struct cited *source,
			       enum link link, enum evidence evidence)
{
	json_object *o = json_add(list, json_object_new_object());

	json_set_str(o, "kind", source_kind_name(source->kind));
	json_set_str(o, "locator", source->locator);
	json_set_str(o, "link", link_name(link));
	json_set_str(o, "evidence", evidence_name(evidence));
	json_set_str(o, "harness", source->reader.harness);
	json_set_str(o, "session", source->reader.session);
	json_set_time(o, "time", source->time);
	return o;
}

void answer_blame(json_object *o, struct lineage *l, const struct page *page,
		  const struct blame *b)
{
	json_object *lines = json_set(o, "lines", json_object_new_array());

	EACH (line, b->lines) {
		json_object *item = json_add(lines, json_object_new_object()),
			    *origins;

		json_set_int(item, "line", line - b->lines.v + 1);
		json_set(item, "text", json_string(line->text));
		json_set_int(item, "version", line->version);
		add_writer(item,
			   &lineage_page(l, page->version.skill, line->version)
				    ->attribution.writer);
		origins = json_set(item, "origins", json_object_new_array());
		EACH (origin, line->origins)
			json_set_int(add_source(origins, origin->source,
						origin->link, origin->evidence),
				     "score", origin->score);
	}
}

void answer_trace(json_object *o, const struct page *page,
		  const struct trace *t)
{
	json_object *sources;

	answer_subject(o, &page->version);
	add_writer(o, &page->attribution.writer);
	sources = json_set(o, "sources", json_object_new_array());
	EACH (traced, *t) {
		json_object *item = add_source(sources, traced->source,
					       traced->link, traced->evidence);

		json_set_int(item, "lines", (int64_t)traced->lines);
		json_set_int(item, "hops", (int64_t)traced->hops);
		json_set_str(item, "via",
			     traced->via ? traced->via->locator : NULL);
	}
}
