#include "agent/lineage/lineage.h"

#include "agent/store/attribution.h"

/* The size at which lineage_has_origins() drops the cached views. */
#define CACHE_SIZE_MAX 200000

static void view_free(void *value)
{
	struct version_view *view = value;

	version_release(&view->version);
	version_files_release(&view->files);
	attribution_release(&view->attribution);
	regrades_release(&view->regrades);
	map_release(&view->by_line);
	free(view->links.v);
	free(view);
}

const char *view_file(const struct version_view *view, size_t file)
{
	return file < view->files.tree.n ? view->files.tree.v[file].path : "";
}

const struct writer *view_writer(const struct version_view *view,
				 struct line_id at)
{
	return attribution_line_writer(&view->attribution, at.file, at.line);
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

void lineage_init(struct lineage *l, struct store *s)
{
	*l = (struct lineage){ .store = s };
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

/* Spells out a source that stands for all the files that have not changed. */
static void cite_all_files(struct lineage *l, struct version_view *view,
			   size_t index)
{
	struct attribution *a = &view->attribution;
	struct cited source = a->sources.v[index];
	struct version_files from = { 0 };
	struct version v;

	if (!version_get(l->store, source.skill, source.version, &v) ||
	    version_read_files(l->store, &v, &from) < 0)
		l->damaged = true;
	source.all_files = false;
	source.reader = (struct writer){ 0 };
	source.transcript = NULL;
	for (size_t i = 0; i < view->files.tree.n; i++) {
		const struct tree_file *f = &view->files.tree.v[i];
		const struct tree_file *same = tree_find(&from.tree, f->path);
		const struct file_map *map = &view->files.map.v[i];

		if (!file_map_adds(map) || !file_is_known(f, same, source.same))
			continue;
		source.locator = xstrdup(source.locator);
		source.file = (size_t)(same - from.tree.v);
		PUSH(a->citations,
		     (struct citation){ .file = i,
					.count = file_map_lines(map),
					.source = a->sources.n,
					.link = LINK_STRONG,
					.evidence = EVIDENCE_RECORDED,
					.score = 100 });
		PUSH(a->sources, source);
	}
	version_files_release(&from);
	version_release(&v);
}

const struct version_view *lineage_view(struct lineage *l, int64_t skill,
					int64_t version)
{
	const int64_t key[] = { skill, version };
	struct version_view *view = table_get(&l->views, KEY(key));
	json_object *amended;

	if (view)
		return view;
	view = xcalloc(1, sizeof(*view));
	if (!version_get(l->store, skill, version, &view->version) ||
	    version_read_files(l->store, &view->version, &view->files) < 0)
		l->damaged = true;
	if ((amended = table_get(&l->amended, KEY(key))))
		attribution_decode(&view->attribution, amended);
	else
		attribution_get(l->store, skill, version, &view->attribution);
	for (size_t i = 0; i < view->attribution.sources.n; i++)
		if (view->attribution.sources.v[i].all_files)
			cite_all_files(l, view, i);
	regrades_get(l->store, skill, version, &view->regrades);
	EACH (c, view->attribution.citations) {
		const struct linemap *map = &view->files.map;
		size_t lines =
			c->file < map->n ? file_map_lines(&map->v[c->file]) : 0;

		for (size_t i = c->line; i < lines && i - c->line < c->count;
		     i++) {
			uint64_t *first =
				map_at(&view->by_line, line_key(c->file, i));

			PUSH(view->links, (struct view_link){ c, *first });
			*first = view->links.n;
		}
	}
	l->size += 1 + view->attribution.sources.n + view->links.n;
	EACH (file, view->files.map)
		l->size += 1 + file->n;
	table_put(&l->views, KEY(key), view);
	return view;
}

const struct version_view *lineage_latest(struct lineage *l, int64_t skill)
{
	const struct version_view *view;
	struct version v;

	version_latest(l->store, skill, &v);
	view = lineage_view(l, skill, v.number);
	version_release(&v);
	return view;
}

static int best_first(const void *pa, const void *pb)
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
	/* Of two sources with the text, the later may quote the earlier. */
	if (a->source->time != b->source->time)
		return COMPARE(a->source->time, b->source->time);
	/* A page comes before the tool that showed it. */
	if ((a->source->kind == SOURCE_TOOL) !=
	    (b->source->kind == SOURCE_TOOL))
		return a->source->kind == SOURCE_TOOL ? 1 : -1;
	return strcmp(a->source->locator, b->source->locator);
}

/* Adds an origin, or keeps the better of two that name the same source. */
static void add_origin(struct origins *out, struct origin origin)
{
	EACH (known, *out)
		if (known->source->kind == origin.source->kind &&
		    known->source->skill == origin.source->skill &&
		    (origin.link == LINK_CONTEXT ||
		     known->link == LINK_CONTEXT ||
		     (known->source->file == origin.source->file &&
		      known->from == origin.from)) &&
		    str_eq(known->source->locator, origin.source->locator)) {
			if (best_first(&origin, known) < 0)
				*known = origin;
			return;
		}
	PUSH(*out, origin);
}

enum evidence lineage_regrade(const struct lineage *l,
			      const struct version_view *view,
			      const struct cited *source, struct line_id at)
{
	enum evidence evidence;
	char *address;

	if (l->unreplayed || !view->regrades.lines.n)
		return EVIDENCE_INFERRED;
	address = cited_address(source);
	evidence = regrade_of(&view->regrades, address, at.file, at.line);
	free(address);
	return evidence;
}

/* In a version with several writers, each has seen only what it read itself. */
static bool was_in_view(const struct version_view *view, struct line_id at,
			const struct cited *source)
{
	const struct writer *w = view_writer(view, at);

	return !view->attribution.others.n ||
	       (str_eq(w->harness, source->reader.harness) &&
		str_eq(w->session, source->reader.session));
}

void lineage_cited(struct lineage *l, int64_t skill, struct line_id at,
		   struct origins *out)
{
	const struct version_view *view = lineage_view(l, skill, at.version);
	const struct attribution *a = &view->attribution;

	for (size_t i = map_get(&view->by_line, line_key(at.file, at.line)); i;
	     i = view->links.v[i - 1].next) {
		const struct citation *c = view->links.v[i - 1].citation;
		const struct cited *source = &a->sources.v[c->source];
		struct origin o = { .source = source,
				    .link = c->link,
				    .evidence = c->evidence,
				    .score = c->score,
				    .from = citation_from(c, at.line),
				    .at = at,
				    .skill = skill,
				    .hidden = c->hidden,
				    .rare_phrases = c->rare_phrases };

		if (o.evidence == EVIDENCE_INFERRED)
			o.evidence = lineage_regrade(l, view, source, at);
		if (source->skill != skill)
			PUSH(*out, o);
	}
	for (size_t i = 0; l->weak && i < a->sources.n; i++)
		if (a->sources.v[i].skill != skill && !a->sources.v[i].same &&
		    was_in_view(view, at, &a->sources.v[i]))
			PUSH(*out,
			     (struct origin){ .source = &a->sources.v[i],
					      .link = LINK_CONTEXT,
					      .evidence = EVIDENCE_INFERRED,
					      .from = LINE_UNKNOWN,
					      .at = at,
					      .skill = skill });
}

struct line_id lineage_first_written(struct lineage *l, int64_t skill,
				     struct line_id at)
{
	return linemap_first_written(
		&lineage_view(l, skill, at.version)->files.map, at);
}

bool lineage_step_back(struct lineage *l, int64_t skill, struct line_id *at)
{
	struct line_run run =
		linemap_line(&lineage_view(l, skill, at->version)->files.map,
			     at->file, at->line);

	if (run.change != LINE_EDITED || run.from.version >= at->version)
		return false;
	*at = run.from;
	return true;
}

static void add_ancestor(struct ancestors *out, struct ancestor a)
{
	EACH (known, *out)
		if (known->at.version == a.at.version &&
		    known->at.file == a.at.file &&
		    known->at.line == a.at.line && known->link <= a.link)
			return;
	PUSH(*out, a);
}

/*
 * Adds the lines that `line` was made from directly. Besides being an edit, it
 * may cite earlier lines of its own skill, which a diff could not pair.
 */
static void add_parents(struct lineage *l, int64_t skill, struct ancestor line,
			struct ancestors *out)
{
	const struct version_view *view =
		lineage_view(l, skill, line.at.version);

	for (size_t i = map_get(&view->by_line,
				line_key(line.at.file, line.at.line));
	     i; i = view->links.v[i - 1].next) {
		const struct citation *c = view->links.v[i - 1].citation;
		const struct cited *s = &view->attribution.sources.v[c->source];
		struct line_id from = { s->version, s->file,
					citation_from(c, line.at.line) };

		if (s->skill != skill || s->version >= line.at.version ||
		    c->from == LINE_UNKNOWN)
			continue;
		from = lineage_first_written(l, skill, from);
		add_ancestor(out, (struct ancestor){ from,
						     MAX(line.link, c->link) });
	}
	if (lineage_step_back(l, skill, &line.at))
		add_ancestor(out, line);
}

void lineage_ancestors(struct lineage *l, int64_t skill, struct line_id at,
		       struct ancestors *out)
{
	out->n = 0;
	PUSH(*out, (struct ancestor){ lineage_first_written(l, skill, at),
				      LINK_STRONG });
	for (size_t i = 0; i < out->n; i++)
		add_parents(l, skill, out->v[i], out);
}

bool lineage_has_origins(struct lineage *l, int64_t skill, struct line_id at)
{
	struct ancestors walk = { 0 };
	struct origins cited = { 0 };
	bool has = false;

	PUSH(walk, (struct ancestor){ lineage_first_written(l, skill, at),
				      LINK_STRONG });
	for (size_t i = 0; i < walk.n && !has; i++) {
		cited.n = 0;
		lineage_cited(l, skill, walk.v[i].at, &cited);
		/* A file that another skill has too may be from nowhere. */
		EACH (o, cited)
			has = has || o->source->same != SAME_FILE ||
			      lineage_has_own_source(l, skill, o->at);
		add_parents(l, skill, walk.v[i], &walk);
		if (l->size > CACHE_SIZE_MAX)
			drop_views(l);
	}
	free(walk.v);
	free(cited.v);
	return has;
}

void origin_inherit(struct origin *o, const struct ancestor *ancestor)
{
	o->link = MAX(o->link, ancestor->link);
	if (ancestor->link != LINK_STRONG)
		o->evidence = MAX(o->evidence, EVIDENCE_INFERRED);
}

/* A place where the line that is asked about also stands. */
struct same_line {
	int64_t skill;
	struct ancestor line;
	enum sameness same; /* the least on the way there */
};

/* The state of lineage_origins(). */
struct origin_walk {
	VEC(struct same_line) queue;
	struct table seen;
	struct origins *out;
};

static void walk_to(struct origin_walk *w, struct same_line place)
{
	const int64_t key[] = { place.skill,
				place.line.at.version,
				(int64_t)place.line.at.file,
				(int64_t)place.line.at.line,
				place.line.link,
				place.same };

	if (table_add(&w->seen, KEY(key)))
		PUSH(w->queue, place);
}

/*
 * Say that skill A was cloned, B is a copy of all of A, and C has one file that
 * B has too. A line that A cites a page for has that page in B and in C. But
 * only B has A and the repository as origins.
 */
static void take_origin(const struct lineage *l, struct origin_walk *w,
			enum sameness so_far, struct origin o)
{
	const struct cited *s = o.source;
	bool one_file = so_far == SAME_FILE;
	bool listed = one_file ? !s->same && !s->bulk
			       : !s->same || s->same == SAME_SKILL;
	struct ancestor line = { { s->version, s->file, o.from }, o.link };

	if (listed)
		add_origin(w->out, o);
	if (s->same && o.from != LINE_UNKNOWN && (!listed || l->identical))
		walk_to(w, (struct same_line){ s->skill, line,
					       MIN(so_far, s->same) });
}

void lineage_origins(struct lineage *l, int64_t skill, struct line_id at,
		     struct origins *out)
{
	struct origin_walk w = { .out = out };
	struct ancestors ancestors = { 0 };
	struct origins cited = { 0 };
	struct same_line place = { skill, { at, LINK_STRONG }, SAME_ITEM };

	out->n = 0;
	for (size_t next = 0;; place = w.queue.v[next++]) {
		lineage_ancestors(l, place.skill, place.line.at, &ancestors);
		EACH (ancestor, ancestors) {
			cited.n = 0;
			lineage_cited(l, place.skill, ancestor->at, &cited);
			EACH (origin, cited) {
				origin_inherit(origin, ancestor);
				origin_inherit(origin, &place.line);
				take_origin(l, &w, place.same, *origin);
			}
		}
		if (next == w.queue.n)
			break;
	}
	SORT(*out, best_first);
	table_release(&w.seen, NULL);
	free(w.queue.v);
	free(ancestors.v);
	free(cited.v);
}

bool lineage_has_own_source(struct lineage *l, int64_t skill, struct line_id at)
{
	struct origins origins = { 0 };
	bool has = false;

	lineage_origins(l, skill, at, &origins);
	EACH (o, origins)
		has |= !o->source->same && !o->source->bulk;
	free(origins.v);
	return has;
}

/* Where a line that nobody wrote here stood before, in the same item. */
static const struct version_view *came_from(struct lineage *l,
					    const struct version_view *view,
					    struct line_id *at)
{
	const struct attribution *a = &view->attribution;

	if (view_writer(view, *at)->harness && !view->version.checkout)
		return NULL;
	for (size_t i = map_get(&view->by_line, line_key(at->file, at->line));
	     i; i = view->links.v[i - 1].next) {
		const struct citation *c = view->links.v[i - 1].citation;
		const struct cited *s = &a->sources.v[c->source];
		struct line_id from = { s->version, s->file,
					citation_from(c, at->line) };
		const struct version_view *earlier;

		if (s->same != SAME_ITEM || c->hidden ||
		    c->link != LINK_STRONG || c->from == LINE_UNKNOWN)
			continue;
		from = lineage_first_written(l, s->skill, from);
		earlier = lineage_view(l, s->skill, from.version);
		if (version_precedes(&earlier->version, &view->version)) {
			*at = from;
			return earlier;
		}
	}
	return NULL;
}

const struct version_view *lineage_written_in(struct lineage *l, int64_t skill,
					      struct line_id *at)
{
	const struct version_view *view, *earlier;

	*at = lineage_first_written(l, skill, *at);
	view = lineage_view(l, skill, at->version);
	while ((earlier = came_from(l, view, at)))
		view = earlier;
	return view;
}
