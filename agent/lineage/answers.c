#include "agent/lineage/answers.h"

void answer_subject(json_object *o, const struct version *v)
{
	json_set_str(o, "skill", v->name);
	json_set_str(o, "path", v->path);
	json_set_int(o, "version", v->number);
}

void answer_writer(json_object *o, const struct writer *w)
{
	writer_encode(json_set_object(o, "writer"), w);
}

/* After answer_writer(). */
static void add_processes(json_object *o, const struct processes *all)
{
	const struct process *chief = processes_main(all);
	json_object *list = json_set_array(o, "processes");

	json_set(json_get(o, "writer"), "process",
		 chief ? process_describe(chief) : NULL);
	EACH (p, *all)
		json_add(list, process_describe(p));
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
	answer_writer(o, w);
	add_processes(o, &v->processes);
	json_set_time(o, "written", v->written);
	json_set_int(o, "changed", v->changed);
	files = json_set_array(o, "files");
	EACH (file, v->files)
		json_add(files, json_string(span_of(*file)));
	json_set_bool(o, "partial", v->partial);
	json_set_int(o, "seq", v->seq);
}

static json_object *add_source(json_object *list, const struct cited *source,
			       enum link link, enum evidence evidence)
{
	json_object *o = json_add_object(list);

	json_set_str(o, "kind", source_kind_name(source->kind));
	json_set_str(o, "locator", source->locator);
	json_set_str(o, "link", link_name(link));
	json_set_str(o, "evidence", evidence_name(evidence));
	json_set_str(o, "harness", source->reader.harness);
	json_set_str(o, "session", source->reader.session);
	json_set_time(o, "time", source->time);
	json_set_bool(o, "recovered", source->reader.recovered);
	return o;
}

static json_object *add_origin(json_object *list, const struct origin *origin)
{
	json_object *o = add_source(list, origin->source, origin->link,
				    origin->evidence);

	json_set_int(o, "score", origin->score);
	json_set_bool(o, "hidden", origin->hidden);
	if (origin->hidden)
		json_set_int(o, "rare_phrases", (int64_t)origin->rare);
	return o;
}

static void add_why(json_object *o, struct explainer *e, struct span line,
		    const struct origin *origin)
{
	json_object *shared;
	struct why w;

	why_find(&w, e, line, origin);
	o = json_set_object(o, "why");
	shared = json_set_array(o, "shared");
	EACH (part, w.shared)
		json_add(shared, json_string(span_of(*part)));
	json_set_str(o, "passage", w.missing ? NULL : buf_str(&w.passage));
	json_set_str(o, "missing", w.missing);
	json_set_str(o, "transcript", origin->source->transcript);
	why_release(&w);
}

void answer_blame(json_object *o, struct lineage *l,
		  const struct version_view *page, const struct blame *b,
		  struct explainer *explainer)
{
	json_object *lines = json_set_array(o, "lines");
	bool partial = false;

	EACH (line, b->lines) {
		const struct attribution *a =
			&lineage_view(l, page->version.skill, line->version)
				 ->attribution;
		json_object *item = json_add_object(lines), *origins;

		json_set_int(item, "line", line - b->lines.v + 1);
		json_set(item, "text", json_string(line->text));
		json_set_int(item, "version", line->version);
		answer_writer(item, &a->writer);
		partial |= a->partial;
		origins = json_set_array(item, "origins");
		EACH (origin, line->origins) {
			json_object *added = add_origin(origins, origin);

			if (explainer)
				add_why(added, explainer, line->text, origin);
		}
	}
	json_set_bool(o, "partial", partial);
	answer_limits_met(o, &b->limits);
}

static void add_route(json_object *o, const struct hop *path)
{
	json_object *route = json_set_array(o, "route");
	const struct hop **hops = hop_list(path);

	for (size_t i = 0; i < path->count; i++) {
		const struct origin *from = &hops[i]->origin;
		const struct version_view *citing_skill = hops[i]->citing_skill;
		json_object *item = add_origin(route, from);

		answer_subject(item, &citing_skill->version);
		json_set_str(item, "file",
			     view_file(citing_skill, from->at.file));
		json_set_int(item, "line", (int64_t)from->at.line + 1);
		answer_writer(item, &citing_skill->attribution.writer);
	}
	free(hops);
}

static void add_grades(json_object *o, const struct hop *path)
{
	json_set_int(o, "hops", (int64_t)path->count);
	json_set_str(o, "link", link_name(path->link));
	json_set_str(o, "evidence", evidence_name(path->evidence));
}

void answer_descendant(json_object *o, const struct descendant *d)
{
	json_object *ranges;

	answer_subject(o, &d->latest->version);
	json_set_int(o, "version", d->page->version.number);
	json_set_str(o, "holds", d->now ? "now" : "once");
	add_grades(o, d->holding.best);
	json_set_int(o, "first", d->first);
	json_set_int(o, "latest", d->latest->version.number);
	json_set_bool(o, "removed",
		      d->latest->version.change == CHANGE_REMOVED);
	json_set_int(o, "lines", (int64_t)d->holding.lines);
	ranges = json_set_array(o, "ranges");
	EACH (held, d->holding) {
		json_object *item = json_add_object(ranges);

		json_set_str(item, "file", view_file(d->page, held->file));
		json_set_int(item, "line", (int64_t)held->line + 1);
		json_set_int(item, "count", (int64_t)held->count);
		add_grades(item, held->path);
	}
	add_route(o, d->holding.best);
}

void answer_descendants(json_object *o, const struct descendants *d)
{
	json_object *source = json_set_object(o, "source");
	json_object *list = json_set_array(o, "descendants");

	json_set_str(source, "kind",
		     source_spec_kind_name(d->source_spec->kind));
	json_set_str(source, "label", d->source_spec->label);
	EACH (each, d->list)
		answer_descendant(json_add_object(list), each);
}

void answer_trace(json_object *o, const struct version_view *page,
		  const struct trace *t)
{
	json_object *sources;

	answer_subject(o, &page->version);
	answer_writer(o, &page->attribution.writer);
	add_processes(o, &page->version.processes);
	sources = json_set_array(o, "sources");
	EACH (traced, *t) {
		const struct hop *path = traced->path, *via = path->before;
		json_object *item = add_source(sources, path->origin.source,
					       path->link, path->evidence);

		json_set_int(item, "lines", (int64_t)traced->lines);
		json_set_int(item, "hops", (int64_t)path->count);
		json_set_str(item, "via",
			     via ? via->origin.source->locator : NULL);
		add_route(item, path);
	}
	answer_limits_met(o, &t->limits);
}
