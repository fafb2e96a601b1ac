#include "agent/lineage/lineage.h"

#include "agent/store/source_index.h"

/* The size at which lineage_has_origins() lets go of the pages. */
#define PAGES_MAX 200000

static void view_free(void *value)
{
	struct version_view *p = value;

	version_release(&p->version);
	version_files_release(&p->state);
	attribution_release(&p->attribution);
	regrades_release(&p->regrades);
	map_release(&p->by_line);
	free(p->links.v);
	free(p);
}

const char *view_file(const struct version_view *p, size_t file)
{
	return file < p->state.tree.n ? p->state.tree.v[file].path : "";
}

static void drop_views(struct lineage *l)
{
	table_release(&l->views, view_free);
	l->size = 0;
}

static void body_free(void *body)
{
	json_object_put(body);
}

void lineage_release(struct lineage *l)
{
	drop_views(l);
	table_release(&l->amended, body_free);
}

void lineage_amend(struct lineage *l, int64_t skill, int64_t version,
		   json_object *attribution)
{
	const int64_t key[] = { skill, version };

	if (table_get(&l->views, KEY(key)))
		drop_views(l);
	json_object_put(table_get(&l->amended, KEY(key)));
	table_put(&l->amended, KEY(key), attribution);
}

static uint64_t line_key(size_t file, size_t line)
{
	return ((uint64_t)file << 32) + line + 1;
}

static void index_citations(struct version_view *p)
{
	EACH (c, p->attribution.citations) {
		size_t lines =
			c->file < p->state.map.n
				? file_map_lines(&p->state.map.v[c->file])
				: 0;

		for (size_t i = c->line; i < lines && i - c->line < c->count;
		     i++) {
			uint64_t *first =
				map_at(&p->by_line, line_key(c->file, i));

			PUSH(p->links, (struct view_link){ c, *first });
			*first = p->links.n;
		}
	}
}

const struct version_view *lineage_view(struct lineage *l, int64_t skill,
					int64_t version)
{
	const int64_t key[] = { skill, version };
	struct version_view *p = table_get(&l->views, KEY(key));
	json_object *amended;

	if (p)
		return p;
	p = xcalloc(1, sizeof(*p));
	if (!version_get(l->store, skill, version, &p->version) ||
	    version_read_files(l->store, &p->version, &p->state) < 0)
		l->damaged = true;
	if ((amended = table_get(&l->amended, KEY(key))))
		attribution_decode(&p->attribution, amended);
	else
		attribution_get(l->store, skill, version, &p->attribution);
	regrades_get(l->store, skill, version, &p->regrades);
	index_citations(p);
	l->size += 1 + p->attribution.sources.n + p->links.n;
	EACH (file, p->state.map)
		l->size += 1 + file->n;
	table_put(&l->views, KEY(key), p);
	return p;
}

const struct version_view *lineage_latest(struct lineage *l, int64_t skill)
{
	const struct version_view *p;
	struct version v;

	version_latest(l->store, skill, &v);
	p = lineage_view(l, skill, v.number);
	version_release(&v);
	return p;
}

static int by_merit(const void *pa, const void *pb)
{
	const struct origin *a = pa, *b = pb;

	if ((a->evidence == EVIDENCE_REJECTED) !=
	    (b->evidence == EVIDENCE_REJECTED))
		return COMPARE(a->evidence, b->evidence);
	if (a->link != b->link)
		return COMPARE(a->link, b->link);
	if (a->evidence != b->evidence)
		return COMPARE(a->evidence, b->evidence);
	if (a->score != b->score)
		return COMPARE(b->score, a->score);
	/* Of two that have the text, the later may be quoting the earlier. */
	if (a->source->time != b->source->time)
		return COMPARE(a->source->time, b->source->time);
	return strcmp(a->source->locator, b->source->locator);
}

static void add(struct origins *out, struct origin origin)
{
	EACH (known, *out)
		if (known->source->kind == origin.source->kind &&
		    known->source->skill == origin.source->skill &&
		    (origin.link == LINK_CONTEXT ||
		     known->link == LINK_CONTEXT ||
		     (known->source->file == origin.source->file &&
		      known->from == origin.from)) &&
		    str_eq(known->source->locator, origin.source->locator)) {
			if (by_merit(&origin, known) < 0)
				*known = origin;
			return;
		}
	PUSH(*out, origin);
}

enum evidence lineage_regrade(const struct lineage *l,
			      const struct version_view *p,
			      const struct cited *source, struct line_id at)
{
	enum evidence evidence;
	char *address;

	if (l->unreplayed || !p->regrades.lines.n)
		return EVIDENCE_INFERRED;
	address = cited_address(source);
	evidence = regrade_of(&p->regrades, address, at.file, at.line);
	free(address);
	return evidence;
}

void lineage_cited(struct lineage *l, int64_t skill, struct line_id at,
		   struct origins *out)
{
	const struct version_view *p = lineage_view(l, skill, at.version);
	const struct attribution *a = &p->attribution;

	for (size_t i = map_get(&p->by_line, line_key(at.file, at.line)); i;
	     i = p->links.v[i - 1].next) {
		const struct citation *c = p->links.v[i - 1].citation;
		const struct cited *source = &a->sources.v[c->source];
		enum evidence evidence =
			c->evidence == EVIDENCE_INFERRED
				? lineage_regrade(l, p, source, at)
				: c->evidence;

		if (source->skill != skill)
			PUSH(*out, (struct origin){ source, c->link, evidence,
						    c->score,
						    citation_from(c, at.line),
						    at, c->hidden, c->rare });
	}
	for (size_t i = 0; l->weak && i < a->sources.n; i++)
		if (a->sources.v[i].skill != skill)
			PUSH(*out,
			     (struct origin){ &a->sources.v[i], LINK_CONTEXT,
					      EVIDENCE_INFERRED, 0,
					      LINE_UNKNOWN, at, false, 0 });
}

struct line_id lineage_first_written(struct lineage *l, int64_t skill,
				     struct line_id at)
{
	return linemap_first_written(
		&lineage_view(l, skill, at.version)->state.map, at);
}

bool lineage_step_back(struct lineage *l, int64_t skill, struct line_id *at)
{
	struct line_run run =
		linemap_line(&lineage_view(l, skill, at->version)->state.map,
			     at->file, at->line);

	if (run.birth != BIRTH_EDITED || run.from.version >= at->version)
		return false;
	*at = run.from;
	return true;
}

static void add_ancestor(struct ancestors *out, struct ancestor f)
{
	EACH (known, *out)
		if (known->at.version == f.at.version &&
		    known->at.file == f.at.file &&
		    known->at.line == f.at.line && known->link <= f.link)
			return;
	PUSH(*out, f);
}

/* A line may cite earlier lines of its own skill, which a diff cannot pair. */
static void add_self_cited(struct lineage *l, int64_t skill, struct ancestor f,
			   struct ancestors *out)
{
	const struct version_view *p = lineage_view(l, skill, f.at.version);

	for (size_t i = map_get(&p->by_line, line_key(f.at.file, f.at.line)); i;
	     i = p->links.v[i - 1].next) {
		const struct citation *c = p->links.v[i - 1].citation;
		const struct cited *s = &p->attribution.sources.v[c->source];
		struct line_id from = { s->version, s->file,
					citation_from(c, f.at.line) };

		if (s->skill != skill || s->version >= f.at.version ||
		    c->from == LINE_UNKNOWN)
			continue;
		from = lineage_first_written(l, skill, from);
		add_ancestor(out,
			     (struct ancestor){ from, MAX(f.link, c->link) });
	}
}

void lineage_ancestors(struct lineage *l, int64_t skill, struct line_id at,
		       struct ancestors *out)
{
	out->n = 0;
	PUSH(*out, (struct ancestor){ lineage_first_written(l, skill, at),
				      LINK_STRONG });
	for (size_t i = 0; i < out->n; i++) {
		struct ancestor f = out->v[i];

		add_self_cited(l, skill, f, out);
		if (lineage_step_back(l, skill, &f.at))
			add_ancestor(out, f);
	}
}

bool lineage_has_origins(struct lineage *l, int64_t skill, struct line_id at)
{
	struct ancestors walk = { 0 };
	struct origins cited = { 0 };

	PUSH(walk, (struct ancestor){ lineage_first_written(l, skill, at),
				      LINK_STRONG });
	for (size_t i = 0; i < walk.n && !cited.n; i++) {
		struct ancestor f = walk.v[i];

		lineage_cited(l, skill, f.at, &cited);
		add_self_cited(l, skill, f, &walk);
		if (lineage_step_back(l, skill, &f.at))
			add_ancestor(&walk, f);
		if (l->size > PAGES_MAX)
			drop_views(l);
	}
	free(walk.v);
	free(cited.v);
	return cited.n;
}

void origin_inherit(struct origin *o, const struct ancestor *f)
{
	o->link = MAX(o->link, f->link);
	if (f->link != LINK_STRONG)
		o->evidence = MAX(o->evidence, EVIDENCE_INFERRED);
}

int64_t lineage_origins(struct lineage *l, int64_t skill, struct line_id at,
			struct origins *out)
{
	struct ancestors ancestors = { 0 };
	struct origins cited = { 0 };

	lineage_ancestors(l, skill, at, &ancestors);
	out->n = 0;
	EACH (f, ancestors) {
		cited.n = 0;
		lineage_cited(l, skill, f->at, &cited);
		EACH (origin, cited) {
			origin_inherit(origin, f);
			add(out, *origin);
		}
	}
	SORT(*out, by_merit);
	at = ancestors.v[0].at;
	free(ancestors.v);
	free(cited.v);
	return at.version;
}
