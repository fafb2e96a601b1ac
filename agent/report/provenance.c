#include "agent/report/provenance.h"

#include "agent/lineage/blame.h"
#include "agent/store/label.h"
#include "agent/store/operation.h"
#include "scanner/base/error.h"

/* Of the line, or else of the version. */
static const struct writer *writer_of(const struct version_view *view,
				      const struct line_id *at)
{
	return at ? view_writer(view, *at) : &view->attribution.writer;
}

bool view_is_merely_found(const struct version_view *view,
			  const struct line_id *at)
{
	return view->version.change == CHANGE_FOUND &&
	       !writer_of(view, at)->harness;
}

/* What a version's own citations say of a line. */
struct line_evidence {
	bool poured;   /* it came with a whole folder */
	bool composed; /* its writer took it from something that it read */
};

static struct line_evidence evidence_of(struct lineage *l,
					const struct version_view *view,
					const struct line_id *at)
{
	struct line_evidence e = { 0 };
	struct origins cited = { 0 };

	if (!at) {
		EACH (source, view->attribution.sources)
			e.poured |= source->bulk;
		return e;
	}
	lineage_cited(l, view->version.skill, *at, &cited);
	EACH (o, cited) {
		e.poured |= o->source->bulk;
		e.composed |= !o->hidden && !o->source->skill;
	}
	e.composed &= !e.poured;
	free(cited.v);
	return e;
}

bool hop_is_taken(struct lineage *l, const struct hop *path)
{
	return !path->origin.source->same &&
	       !evidence_of(l, path->citing_skill, &path->origin.at).poured;
}

bool writer_was_exposed(const struct attribution *a, const struct rule *r)
{
	EACH (s, a->sources)
		if (!s->bulk && s->reader.harness &&
		    (s->kind == SOURCE_WEB || s->kind == SOURCE_AGENT ||
		     (s->kind == SOURCE_TOOL &&
		      strings_match(&r->tools, s->locator)) ||
		     (s->through.kind == SOURCE_TOOL &&
		      strings_match(&r->tools, s->through.locator))))
			return true;
	return false;
}

void provenance_set_pack(struct provenance *p, struct shipment shipment)
{
	const struct pack *revision = shipment.revision;

	if (p->arrival != ARRIVAL_FOUND) {
		p->arrival = shipment.update ? ARRIVAL_UPDATE : ARRIVAL_INSTALL;
		p->time = revision->time;
	}
	str_set(&p->pack.name, revision->name);
	str_set(&p->pack.source, revision->source);
	str_set(&p->pack.revision,
		revision->revision ? revision->revision : revision->commit);
	p->pack.install = revision->install;
	p->pack.number = revision->number;
}

void provenance_init(struct provenance *p, struct lineage *l,
		     struct shipments *packs, const struct version_view *view,
		     const struct line_id *at, const struct strings *lines)
{
	const struct version *v = &view->version;
	const struct writer *w = writer_of(view, at);
	struct line_evidence e = evidence_of(l, view, at);
	struct shipment shipment = shipment_of(packs, v, lines);
	/* Without a line: git may have made any part of the change. */
	bool by_session = w->harness && !v->operation && !v->checkout &&
			  (at || !view->attribution.brought_by.harness);

	*p = (struct provenance){ .arrival = ARRIVAL_UNKNOWN, .time = v->time };
	str_set(&p->writer.harness, w->harness);
	str_set(&p->writer.session, w->session);
	commit_get(l->store, v, &p->commit);
	/* A session that runs an installer is the writer of what arrives. */
	if (by_session && !e.poured &&
	    (e.composed || !shipment.revision || !shipment.revision->record)) {
		p->arrival = ARRIVAL_SESSION;
		return;
	}
	if (view_is_merely_found(view, at))
		p->arrival = ARRIVAL_FOUND;
	else if (p->commit.id)
		p->arrival = ARRIVAL_COMMIT;
	else if (e.poured)
		p->arrival = ARRIVAL_INSTALL;
	if (shipment.revision)
		provenance_set_pack(p, shipment);
}

void provenance_set_origin(struct provenance *p, struct store *s,
			   const struct hop *path)
{
	const struct cited *source = path->origin.source;
	const struct cited *via =
		path->before ? path->before->origin.source : NULL;
	const struct version_view *view = path->citing_skill;
	struct buf label = { 0 };

	p->origin.locator = xstrdup(source->locator);
	p->origin.through = input_copy(&source->through);
	label_source(&label, s, source);
	label_through(&label, &source->through);
	if (via) {
		p->origin.via = xstrdup(via->locator);
		buf_adds(&label, " through ");
		label_source(&label, s, via);
	}
	p->origin.label = buf_detach(&label);
	p->origin.skill = source->skill;
	p->origin.kind = source->kind;
	p->origin.link = path->link;
	p->origin.evidence = path->evidence;
	p->origin.cited_by = (struct version_id){ view->version.skill,
						  view->version.number };
	p->origin.index = (size_t)(source - view->attribution.sources.v);
}

/* If git cannot say, the version's commit stands, and that is no failure. */
void provenance_blame(struct provenance *p, struct store *s,
		      const struct version *v, const char *file, size_t line)
{
	struct error pending = error_take();
	const struct version_view *view;
	const struct tree_file *f;
	const struct commit *c = NULL;
	struct blame b = { 0 };
	struct lineage l;

	lineage_init(&l, s);
	view = lineage_view(&l, v->skill, v->number);
	f = tree_find(&view->files.tree, file);
	if (f && tree_has_content(f) && blame_file(&b, &l, view, f) == 0 &&
	    line <= b.lines.n) {
		blame_commits(&b, &l, view, f, true);
		c = b.lines.v[line - 1].commit;
	}
	if (c && c->exact) {
		str_set(&p->commit.id, c->id);
		str_set(&p->commit.author, c->author);
		p->commit.time = c->time;
		p->commit.exact = true;
	}
	blame_release(&b);
	lineage_release(&l);
	error_clear();
	if (pending.kind)
		error_raise(&pending);
	error_release(&pending);
}

void provenance_release(struct provenance *p)
{
	writer_release(&p->writer);
	commit_release(&p->commit);
	free(p->pack.name);
	free(p->pack.source);
	free(p->pack.revision);
	free(p->origin.locator);
	free(p->origin.label);
	free(p->origin.via);
	free(p->origin.through.locator);
}

static void format_pack(struct buf *out, const struct provenance *p)
{
	struct pack revision = { .name = p->pack.name,
				 .number = p->pack.number,
				 .revision = p->pack.revision };

	label_revision(out, &revision);
	if (p->pack.source)
		buf_addf(out, " from %s", p->pack.source);
}

static void format_arrival(struct buf *out, const struct provenance *p)
{
	if (p->arrival == ARRIVAL_FOUND)
		buf_adds(out, p->pack.name ? "there at the first look, in "
					   : "there at the first look");
	else if (p->arrival == ARRIVAL_UPDATE)
		buf_adds(out, "came with the update to ");
	else if (p->pack.name)
		buf_adds(out, "came with the pack ");
	else if (p->arrival == ARRIVAL_COMMIT)
		buf_adds(out, "came with commit ");
	else if (p->writer.harness)
		buf_addf(
			out, "%s by %s%s%s",
			p->arrival == ARRIVAL_INSTALL ? "installed" : "written",
			p->writer.harness, p->writer.session ? " session " : "",
			span_of(p->writer.session).p);
	else
		buf_adds(out, p->arrival == ARRIVAL_INSTALL
				      ? "came with an install"
				      : "written with no session behind it");
	if (p->pack.name)
		format_pack(out, p);
	if (p->arrival == ARRIVAL_UPDATE && p->commit.id)
		buf_adds(out, ", in commit ");
	if (p->arrival == ARRIVAL_COMMIT ||
	    (p->arrival == ARRIVAL_UPDATE && p->commit.id))
		commit_format(out, &p->commit);
}

void provenance_format(struct buf *out, const struct provenance *p)
{
	if (p->origin.locator)
		buf_addf(out, "from %s %s (%s, %s); ",
			 source_kind_name(p->origin.kind), p->origin.label,
			 link_name(p->origin.link),
			 evidence_name(p->origin.evidence));
	format_arrival(out, p);
}

void provenance_describe(json_object *o, struct store *s,
			 const struct provenance *p)
{
	static const char *const arrivals[] = { "update",  "session", "commit",
						"install", "unknown", "found" };
	json_object *origin =
		p->origin.locator ? json_object_new_object() : NULL;
	struct buf words = { 0 };

	format_arrival(&words, p);
	json_set_str(o, "arrival", arrivals[p->arrival]);
	json_set_str(o, "provenance", buf_str(&words));
	json_set_time(o, "time", p->time);
	writer_encode(json_set_object(o, "writer"), &p->writer);
	commit_describe(o, &p->commit);
	json_set_str(o, "pack", p->pack.name);
	json_set_str(o, "revision", p->pack.revision);
	json_set(o, "origin", origin);
	if (origin) {
		json_set_str(origin, "kind", source_kind_name(p->origin.kind));
		json_set_str(origin, "locator", p->origin.locator);
		through_encode(origin, &p->origin.through);
		describe_source_path(origin, s, p->origin.skill);
		json_set_str(origin, "link", link_name(p->origin.link));
		json_set_str(origin, "evidence",
			     evidence_name(p->origin.evidence));
		json_set_str(origin, "via", p->origin.via);
	}
	buf_release(&words);
}
