#include "agent/notice/cached_finding.h"

#include "agent/store/label.h"

void cached_finding_encode(json_object *o, const struct finding *f)
{
	const struct provenance *from = &f->from;

	json_set_str(o, "id", f->id);
	if (f->former_ids.n)
		json_set_strings(o, "former", &f->former_ids);
	json_set_str(o, "rule", f->rule->name);
	json_set_int(o, "level", f->level);
	json_set_bytes(o, "file", f->file);
	json_set_int(o, "line", (int64_t)f->line);
	json_set_int(o, "arrival", from->arrival);
	if (from->origin.locator && !from->pack.name) {
		json_set_int(o, "skill", from->origin.cited_by.skill);
		json_set_int(o, "version", from->origin.cited_by.version);
		json_set_int(o, "source", (int64_t)from->origin.index);
	} else if (from->pack.name) {
		json_set_int(o, "install", from->pack.install);
	} else {
		json_set_int(o, "skill", f->skill->skill);
		json_set_int(o, "version", f->written);
	}
}

bool cached_finding_decode(struct cached_finding *f, json_object *o,
			   size_t order)
{
	int64_t level = json_int(o, "level");

	*f = (struct cached_finding){
		.id = json_str(o, "id"),
		.rule = json_str(o, "rule"),
		.level = (enum level)level,
		.file = json_text(o, "file"),
		.line = json_int(o, "line"),
		.found = json_int(o, "arrival") == ARRIVAL_FOUND,
		.order = order,
		.stored = o,
	};
	return f->id && f->rule && level >= LEVEL_ERROR && level < LEVEL_OFF;
}

bool cached_finding_is_acknowledged(const struct cached_finding *f,
				    const struct acknowledgements *all)
{
	JSON_EACH (id, json_get(f->stored, "former"))
		if (acknowledgement_find(all, json_text(id.v, "").p))
			return true;
	return acknowledgement_find(all, f->id);
}

static void add_source(struct buf *out, struct store *s, json_object *o)
{
	size_t index = (size_t)json_int(o, "source");
	struct attribution a;

	attribution_get(s, json_int(o, "skill"), json_int(o, "version"), &a);
	if (index < a.sources.n) {
		buf_addf(out, "from %s ",
			 source_kind_name(a.sources.v[index].kind));
		label_source(out, s, &a.sources.v[index]);
		label_through(out, &a.sources.v[index].through);
	}
	attribution_release(&a);
}

static void add_pack(struct buf *out, struct store *s, json_object *o)
{
	struct packs packs = { 0 };

	packs_latest(s, &packs);
	EACH (p, packs)
		if (p->install == json_int(o, "install"))
			buf_addf(out, "from %sthe pack %s",
				 json_int(o, "arrival") == ARRIVAL_UPDATE
					 ? "an update of "
					 : "",
				 p->name);
	packs_release(&packs);
}

/* A pull brings many commits, and only `report` asks git whose line it is. */
static void add_change(struct buf *out, struct store *s, json_object *o)
{
	int64_t skill = json_int(o, "skill"), number = json_int(o, "version");
	int64_t arrival = json_int(o, "arrival");
	struct commit commit = { 0 };
	struct writer writer;
	struct version v;

	attribution_writer(s, skill, number, &writer);
	if (version_get(s, skill, number, &v) && arrival == ARRIVAL_COMMIT &&
	    commit_get(s, &v, &commit))
		buf_addf(out, "from commit %.7s or an earlier one", commit.id);
	else if (arrival == ARRIVAL_SESSION && writer.harness)
		buf_addf(out, "written by an agent (%s)", writer.harness);
	else if (arrival == ARRIVAL_INSTALL)
		buf_adds(out, "from an install");
	else if (arrival == ARRIVAL_FOUND)
		buf_adds(out, "there at the first look");
	else if (arrival == ARRIVAL_UNKNOWN)
		buf_adds(out, "of unknown origin");
	commit_release(&commit);
	writer_release(&writer);
	version_release(&v);
}

void cached_finding_origin(struct buf *out, struct store *s,
			   const struct cached_finding *f)
{
	if (json_get(f->stored, "source"))
		add_source(out, s, f->stored);
	else if (json_get(f->stored, "install"))
		add_pack(out, s, f->stored);
	else
		add_change(out, s, f->stored);
}
