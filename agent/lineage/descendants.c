#include "agent/lineage/descendants.h"

#include "agent/lineage/twins.h"
#include "scanner/base/path.h"
#include "scanner/source/address.h"

#define LINE_KEY(skill, at)                                                   \
	{                                                                     \
		(skill), (at).version, (int64_t)(at).file, (int64_t)(at).line \
	}

/* A skill in which some line descends. */
struct citing_skill {
	int64_t skill;
	int64_t first, last; /* of the versions that cite a descending line */
	const struct hop *best;
	bool queued;
};

/* The state of the search, from the source outward. */
struct descendants_walk {
	struct descendants *d;
	VEC(struct citing_skill *) queue;
	struct table version_lines; /* cached during examine_citers() */
	struct table other_paths;   /* the keys of d->other_paths */
	struct table twinned;	    /* hashes of main files */
	struct origins origins;
};

/* The empty path, which the source's own lines have. */
static const struct hop at_source;

static const struct hop *better(const struct hop *a, const struct hop *b)
{
	return !a || (b && hop_compare(b, a) < 0) ? b : a;
}

/* Is this file of a version a part of the source? */
static bool is_source_file(const struct descendants *d, int64_t skill,
			   int64_t version, size_t file)
{
	const struct source_spec *s = d->spec;
	const struct tree *tree;

	if (skill != s->skill || (s->version && version != s->version))
		return false;
	if (!s->file)
		return true;
	tree = &lineage_view(d->lineage, skill, version)->files.tree;
	return file < tree->n && path_below(tree->v[file].path, s->file);
}

static bool is_source(const struct descendants *d, const struct cited *source)
{
	if (source_parts_have(&d->spec->parts, source->skill, source->version))
		return true;
	if (source->skill && source->skill == d->spec->skill)
		return is_source_file(d, source->skill, source->version,
				      source->file);
	return source_spec_has_cited(d->spec, source);
}

static void text_free(void *text)
{
	file_text_release(text);
	free(text);
}

const struct file_text *descendants_text(struct descendants *d,
					 const struct version_view *view,
					 size_t file)
{
	const struct tree *tree = &view->files.tree;
	const struct tree_file *f = &tree->v[file];
	struct file_text *t = table_get(&d->texts, digest_span(&f->hash));

	if (!t) {
		t = xmalloc(sizeof(*t));
		if (f == tree_main(tree))
			file_text_read_main(t, d->lineage->store, f);
		else
			file_text_read(t, d->lineage->store, f);
		table_put(&d->texts, digest_span(&f->hash), t);
	}
	return t;
}

/* Is the line a sentence, and no part of the front matter? */
static bool is_sentence(struct descendants *d, int64_t skill, struct line_id at)
{
	const struct version_view *view =
		lineage_view(d->lineage, skill, at.version);
	const struct file_text *t = descendants_text(d, view, at.file);

	return !tree_is_licence(&view->files.tree.v[at.file]) &&
	       at.line >= t->body && at.line < t->lines.n &&
	       span_trim(t->lines.v[at.line]).n >= SENTENCE_BYTES;
}

/*
 * Is the line a pack's own? A skill that has left the pack, as in a fork, still
 * has the pack's sentences. Its other lines are those that any skill has.
 */
static bool is_held(struct descendants *d, int64_t skill, struct line_id at)
{
	const struct source_parts *held = &d->spec->parts;
	struct line_id first = d->ancestors.v[0].at;

	return source_parts_have(held, skill, at.version) ||
	       (source_parts_have(held, skill, first.version) &&
		at.file < lineage_view(d->lineage, skill, at.version)
				  ->files.tree.n &&
		is_sentence(d, skill, at));
}

const struct hop *descendants_path(struct descendants *d, int64_t skill,
				   struct line_id at)
{
	const struct hop *best = NULL;

	lineage_ancestors(d->lineage, skill, at, &d->ancestors);
	EACH (a, d->ancestors) {
		const int64_t key[] = LINE_KEY(skill, a->at);
		const struct hop *path = table_get(&d->paths, KEY(key));

		if (is_source_file(d, skill, a->at.version, a->at.file))
			return &at_source;
		if (path && a->link != LINK_STRONG) {
			struct origin o = path->origin;

			origin_inherit(&o, a);
			path = hop_pool_add(
				&d->hops,
				hop_make(path->before, path->citing_skill, o));
		}
		best = better(best, path);
	}
	/* A recorded path says more than that the line is in the source. */
	if ((!best || !hop_is_proven(best) || best->origin.source->skill) &&
	    is_held(d, skill, at))
		return &at_source;
	return best;
}

static void add_line(struct descendant_lines *h, struct line_id at,
		     const struct hop *path)
{
	struct descendant_range *last = h->n ? &h->v[h->n - 1] : NULL;

	if (last && last->file == at.file &&
	    last->line + last->count == at.line &&
	    !hop_compare(last->path, path) &&
	    last->path->origin.source == path->origin.source &&
	    last->path->origin.link == path->origin.link)
		last->count++;
	else
		PUSH(*h,
		     (struct descendant_range){ at.file, at.line, 1, path });
	h->total++;
	h->best = better(h->best, path);
}

void descendants_lines(struct descendants *d, const struct version_view *view,
		       struct descendant_lines *out)
{
	const struct linemap *map = &view->files.map;
	struct line_id at = { .version = view->version.number };

	*out = (struct descendant_lines){ 0 };
	for (at.file = 0; at.file < map->n; at.file++)
		for (at.line = 0; at.line < file_map_lines(&map->v[at.file]);
		     at.line++) {
			const struct hop *path =
				descendants_path(d, view->version.skill, at);

			if (path)
				add_line(out, at, path);
		}
}

/* The best path to any line of the version that `source` names. */
static const struct hop *path_to_version(struct descendants_walk *w,
					 const struct cited *source)
{
	const int64_t key[] = { source->skill, source->version };
	struct descendant_lines *h = table_get(&w->version_lines, KEY(key));

	if (!h) {
		h = xmalloc(sizeof(*h));
		descendants_lines(
			w->d, lineage_view(w->d->lineage, key[0], key[1]), h);
		free(h->v);
		table_put(&w->version_lines, KEY(key), h);
	}
	return h->best;
}

static struct citing_skill *enqueue(struct descendants_walk *w, int64_t skill,
				    int64_t version)
{
	struct citing_skill *c = table_get(&w->d->citing_skills, KEY(skill));

	if (!c) {
		c = xmalloc(sizeof(*c));
		*c = (struct citing_skill){ .skill = skill, .first = version };
		table_put(&w->d->citing_skills, KEY(skill), c);
	}
	c->first = MIN(c->first, version);
	c->last = MAX(c->last, version);
	if (!c->queued)
		PUSH(w->queue, c);
	c->queued = true;
	return c;
}

/*
 * A path is followed further only if it is the best yet for its line. Of the
 * others, one is kept for each citing version, source and grade.
 */
static void add_path(struct descendants_walk *w, int64_t skill, struct hop hop)
{
	const int64_t key[] = LINE_KEY(skill, hop.origin.at);
	const struct hop *path = table_get(&w->d->paths, KEY(key));
	struct citing_skill *c;

	if (path && hop_compare(&hop, path) >= 0) {
		const uintptr_t other[] = { (uintptr_t)hop.citing_skill,
					    (uintptr_t)hop.origin.source,
					    hop.origin.link,
					    hop.origin.evidence };

		if (table_add(&w->other_paths, KEY(other)))
			PUSH(w->d->other_paths, hop);
		return;
	}
	path = hop_pool_add(&w->d->hops, hop);
	table_put(&w->d->paths, KEY(key), (void *)path);
	c = enqueue(w, skill, hop.origin.at.version);
	c->best = better(c->best, path);
}

static void follow(struct descendants_walk *w, const struct version_view *view,
		   struct origin o)
{
	const struct cited *s = o.source;
	const struct hop *before = NULL;

	if (o.evidence == EVIDENCE_REJECTED)
		return;
	/* A copy of a version has lines that are older than that version. */
	if (is_source(w->d, s) &&
	    !(s->same && w->d->spec->version && o.from != LINE_UNKNOWN)) {
		before = &at_source;
	} else if (!table_get(&w->d->citing_skills, KEY(s->skill))) {
		return;
	} else if (o.from != LINE_UNKNOWN) {
		before = descendants_path(
			w->d, s->skill,
			(struct line_id){ s->version, s->file, o.from });
	} else if (w->d->lineage->weak) {
		/* With no line cited, all that the skill holds is context. */
		before = path_to_version(w, s);
		o.link = LINK_CONTEXT;
		o.evidence = MAX(o.evidence, EVIDENCE_INFERRED);
	}
	/* That two skills share a file does not make one the other's source. */
	if (before && (s->same != SAME_FILE || !hop_is_bulk(before)))
		add_path(w, view->version.skill,
			 hop_make(before == &at_source ? NULL : before, view,
				  o));
}

/* Follows the citations of every line that a version wrote. */
static void examine(struct descendants_walk *w, const struct version_view *view)
{
	const struct linemap *map = &view->files.map;
	struct line_id at = { .version = view->version.number };

	for (at.file = 0; at.file < map->n; at.file++)
		EACH (run, map->v[at.file])
			for (at.line = run->first;
			     run->change != LINE_KEPT &&
			     at.line < run->first + run->count;
			     at.line++) {
				w->origins.n = 0;
				lineage_cited(w->d->lineage,
					      view->version.skill, at,
					      &w->origins);
				EACH (o, w->origins)
					follow(w, view, *o);
			}
}

/* Examines each version that cites an address, or with `below` one under it. */
static void examine_citers(struct descendants_walk *w, const char *address,
			   bool below)
{
	struct lineage *l = w->d->lineage;
	struct version_ids ids = { 0 };
	struct table done = { 0 };

	source_index_find(l->store, address,
			  (below ? SOURCE_INDEX_BELOW : 0) |
				  (l->weak ? SOURCE_INDEX_SEEN : 0),
			  &ids);
	EACH (id, ids)
		if (table_add(&done, KEY(*id)))
			examine(w, lineage_view(l, id->skill, id->version));
	table_release(&w->version_lines, free);
	table_release(&done, NULL);
	free(ids.v);
}

static const struct version_view *view_upto(struct descendants *d,
					    int64_t skill, int64_t number)
{
	return lineage_view(d->lineage, skill,
			    version_floor(d->lineage->store, skill, number));
}

/* The index of the main file in the tree, or SIZE_MAX. */
static size_t main_index(const struct version_view *view)
{
	const struct tree_file *main = tree_main(&view->files.tree);

	return main ? (size_t)(main - view->files.tree.v) : SIZE_MAX;
}

/* A proven path to a line that did not merely come with a whole folder. */
static const struct hop *proven_path(struct descendants *d, int64_t skill,
				     struct line_id at)
{
	const struct hop *path = descendants_path(d, skill, at);

	return path && hop_is_proven(path) && !hop_is_bulk(path) ? path : NULL;
}

static const struct cited *cite_twin(struct descendants *d,
				     const struct version_view *view)
{
	const struct version *v = &view->version;
	struct cited *c = xmalloc(sizeof(*c));
	bool skill = v->kind == KIND_SKILL;

	*c = (struct cited){ .kind = skill ? SOURCE_SKILL : SOURCE_FILE,
			     .locator = skill ? xformat("%s@%lld", v->name,
							(long long)v->number)
					      : xstrdup(v->path),
			     .time = v->written,
			     .skill = v->skill,
			     .version = v->number,
			     .file = main_index(view),
			     .same = SAME_SKILL };
	PUSH(d->twins, c);
	return c;
}

/* Was the line written after the source was read? */
static bool follows_source(struct lineage *l, const struct hop *path,
			   int64_t skill, struct line_id first)
{
	while (path->before)
		path = path->before;
	return lineage_view(l, skill, first.version)->version.written >=
	       (path->origin.source->time
			? path->origin.source->time
			: path->citing_skill->version.written);
}

/*
 * Gives the lines of a twin's main file the proofs that they have in `of`. An
 * edited copy has `pairs`, and may instead be the original that the source took
 * its lines from, so only its later lines count.
 */
static void prove_twin(struct descendants_walk *w,
		       const struct version_view *of,
		       const struct version_view *twin, const size_t *pairs)
{
	struct descendants *d = w->d;
	struct line_id from = { of->version.number, main_index(of), 0 };
	struct line_id at = { twin->version.number, main_index(twin), 0 };
	size_t n = descendants_text(d, twin, at.file)->lines.n;
	struct origin o = { .link = LINK_STRONG,
			    .evidence = EVIDENCE_RECORDED,
			    .score = 100,
			    .skill = twin->version.skill };

	for (; at.line < n && o.skill != of->version.skill; at.line++) {
		const struct hop *path, *own;

		o.from = from.line = pairs ? pairs[at.line] : at.line;
		if (from.line == DIFF_NONE ||
		    !(path = proven_path(d, of->version.skill, from)) ||
		    ((own = descendants_path(d, o.skill, at)) &&
		     hop_is_proven(own)))
			continue;
		o.at = lineage_first_written(d->lineage, o.skill, at);
		if (pairs && !follows_source(d->lineage, path, o.skill, o.at))
			continue;
		o.source = o.source ? o.source : cite_twin(d, of);
		add_path(w, o.skill,
			 hop_make(path,
				  lineage_view(d->lineage, o.skill,
					       o.at.version),
				  o));
	}
}

/* What the main file of a version has, from the source and besides. */
struct main_lines {
	bool proven_sentence, own_line;
};

static struct main_lines main_lines_of(struct descendants *d,
				       const struct version_view *view)
{
	struct line_id at = { view->version.number, main_index(view), 0 };
	const struct file_text *t = descendants_text(d, view, at.file);
	int64_t skill = view->version.skill;
	struct main_lines has = { 0 };

	for (at.line = t->body; at.line < t->lines.n; at.line++)
		if (proven_path(d, skill, at))
			has.proven_sentence |= is_sentence(d, skill, at);
		else
			has.own_line |= span_trim(t->lines.v[at.line]).n > 0;
	return has;
}

/* Do the files share more than the source's lines, and more than by chance? */
static bool share_own_line(struct descendants *d, const struct version_view *of,
			   const size_t *pairs, size_t n)
{
	struct line_id at = { of->version.number, main_index(of), 0 };
	const struct file_text *t = descendants_text(d, of, at.file);
	size_t least = t->body ? 1 : SENTENCE_BYTES;

	for (size_t i = t->body; i < n; i++)
		if ((at.line = pairs[i]) != DIFF_NONE &&
		    span_trim(t->lines.v[at.line]).n >= least &&
		    !descendants_path(d, of->version.skill, at))
			return true;
	return false;
}

/* A copy that was renamed or edited is among the unproven descendants. */
static void prove_changed(struct descendants_walk *w,
			  const struct version_view *of)
{
	struct descendants *d = w->d;
	const struct file_text *a = descendants_text(d, of, main_index(of)), *b;

	for (size_t i = 0, n = w->queue.n; i < n; i++) {
		const struct citing_skill *c = w->queue.v[i];
		const struct version_view *view;
		size_t *pairs = NULL;

		if (!c->best || hop_is_proven(c->best))
			continue;
		view = lineage_view(d->lineage, c->skill, c->last);
		if (main_index(view) == SIZE_MAX)
			continue;
		b = descendants_text(d, view, main_index(view));
		if (twins_but_for_name(a, b) ||
		    ((pairs = twins_pair_edited(a, b)) &&
		     share_own_line(d, of, pairs, b->lines.n)))
			prove_twin(w, of, view, pairs);
		free(pairs);
	}
}

static void prove_twins(struct descendants_walk *w,
			const struct version_view *of)
{
	const struct tree_file *main = tree_main(&of->files.tree);
	struct descendants *d = w->d;
	struct version_ids twins = { 0 };
	struct main_lines has;

	if (!main || table_get(&w->twinned, digest_span(&main->hash)) ||
	    !(has = main_lines_of(d, of)).proven_sentence)
		return;
	table_add(&w->twinned, digest_span(&main->hash));
	twins_find(d->lineage, of, &twins);
	/* To equal the source itself is not to descend from it. */
	for (size_t i = 0; i < twins.n; i++)
		if (twins.v[i].skill == d->spec->skill ||
		    source_spec_has_version(d->spec, twins.v[i].skill,
					    twins.v[i].version))
			twins.n = 0;
	EACH (id, twins)
		prove_twin(w, of,
			   lineage_view(d->lineage, id->skill, id->version),
			   NULL);
	if (has.own_line)
		prove_changed(w, of);
	free(twins.v);
}

/* A skill is queued again whenever a line of it gets a better path. */
static void drain_queue(struct descendants_walk *w)
{
	struct lineage *l = w->d->lineage;

	for (size_t next = 0, twinned = 0; twinned < w->queue.n;) {
		const struct citing_skill *c;

		for (; next < w->queue.n; next++) {
			char *address =
				address_of_skill(w->queue.v[next]->skill, 0);

			w->queue.v[next]->queued = false;
			examine_citers(w, address, true);
			free(address);
		}
		/* Twins come last, so that a citation is never passed over. */
		c = w->queue.v[twinned++];
		if (!c->best || !hop_is_proven(c->best) || hop_is_bulk(c->best))
			continue;
		prove_twins(w, lineage_view(l, c->skill, c->first));
		prove_twins(w, lineage_view(l, c->skill, c->last));
		prove_twins(w, lineage_latest(l, c->skill));
	}
}

/* Bisects between a version that holds the source and a later one without. */
static void find_last_holder(struct descendants *d, struct descendant *out,
			     int64_t holds, int64_t lacks)
{
	int64_t skill = out->latest->version.skill;

	/* A removed skill most often held the source to the end. */
	for (int64_t number = lacks - 1; lacks - holds > 1;
	     number = holds + (lacks - holds) / 2) {
		struct descendant_lines h;

		descendants_lines(d, view_upto(d, skill, number), &h);
		*(h.n ? &holds : &lacks) = number;
		free(h.v);
	}
	out->view = view_upto(d, skill, holds);
	descendants_lines(d, out->view, &out->lines);
}

/* Is it a worktree that came and went without a change? */
static bool was_only_checked_out(const struct descendant *d)
{
	return !d->now && d->latest->version.checkout &&
	       d->latest->version.change == CHANGE_REMOVED &&
	       d->view->version.checkout && !d->view->version.previous;
}

static void add_descendant(void *context, void *value)
{
	struct descendants *d = context;
	const struct citing_skill *c = value;
	struct descendant out = { .first = c->first, .best_ever = c->best };

	out.view = out.latest = lineage_latest(d->lineage, c->skill);
	descendants_lines(d, out.view, &out.lines);
	out.now = out.lines.n;
	if (!out.now)
		find_last_holder(d, &out, c->last, out.latest->version.number);
	if (c->skill == d->spec->skill) {
		out.best_ever = &at_source;
		d->itself = out;
	} else if ((d->spec->skill &&
		    source_spec_has_skill(d->spec, c->skill)) ||
		   was_only_checked_out(&out)) {
		/* Neither copy says anything that its original does not. */
		free(out.lines.v);
	} else if (out.lines.n) {
		out.best_ever = better(out.best_ever, out.lines.best);
		PUSH(d->list, out);
	}
}

static int surest_first(const void *pa, const void *pb)
{
	const struct descendant *a = pa, *b = pb;
	const struct hop *x = a->lines.best, *y = b->lines.best;
	int names = strcmp(a->latest->version.name, b->latest->version.name);

	if (a->now != b->now)
		return COMPARE(b->now, a->now);
	if (x->evidence != y->evidence)
		return COMPARE(x->evidence, y->evidence);
	if (x->count != y->count)
		return COMPARE(x->count, y->count);
	return names ? names
		     : COMPARE(a->latest->version.skill,
			       b->latest->version.skill);
}

int descendants_find(struct descendants *d, struct lineage *l,
		     const struct source_spec *spec)
{
	static const enum source_kind kinds[SOURCE_SPEC_KINDS] = {
		[SOURCE_SPEC_URL] = SOURCE_WEB,
		[SOURCE_SPEC_HOST] = SOURCE_WEB,
		[SOURCE_SPEC_FILE] = SOURCE_FILE,
		[SOURCE_SPEC_SKILL] = SOURCE_SKILL,
		[SOURCE_SPEC_TOOL] = SOURCE_TOOL,
		[SOURCE_SPEC_PACK] = SOURCE_SKILL,
		[SOURCE_SPEC_TEXT] = SOURCE_FILE,
	};
	struct descendants_walk w = { .d = d };

	*d = (struct descendants){ .lineage = l, .spec = spec };
	d->match_source.kind = kinds[source_spec_shown_kind(spec, l->store)];
	d->match_source.locator = spec->label;
	if (spec->skill) {
		struct version first;

		version_next(l->store,
			     &(struct version){ .skill = spec->skill }, &first);
		enqueue(&w, spec->skill, MAX(spec->version, first.number));
		version_release(&first);
	}
	EACH (held, spec->parts)
		enqueue(&w, held->skill, held->first);
	EACH (address, spec->addresses)
		examine_citers(&w, *address, spec->below);
	EACH (line, spec->matches) {
		const struct version_view *view =
			lineage_view(l, line->skill, line->at.version);
		struct origin o = { .source = &d->match_source,
				    .link = line->link,
				    .score = line->score,
				    .from = LINE_UNKNOWN,
				    .at = line->at,
				    .skill = line->skill,
				    .hidden = true };

		o.evidence = lineage_regrade(l, view, o.source, o.at);
		if (o.evidence != EVIDENCE_REJECTED)
			add_path(&w, line->skill, hop_make(NULL, view, o));
	}
	drain_queue(&w);
	table_release(&w.twinned, NULL);
	free(w.queue.v);
	free(w.origins.v);
	table_release(&w.other_paths, NULL);
	table_each(&d->citing_skills, add_descendant, d);
	SORT(d->list, surest_first);
	return l->damaged ? -1 : 0;
}

void descendants_release(struct descendants *d)
{
	EACH (each, d->list)
		free(each->lines.v);
	EACH (twin, d->twins) {
		free((*twin)->locator);
		free(*twin);
	}
	free(d->twins.v);
	hop_pool_release(&d->hops);
	free(d->itself.lines.v);
	free(d->list.v);
	free(d->ancestors.v);
	table_release(&d->paths, NULL);
	table_release(&d->texts, text_free);
	table_release(&d->citing_skills, free);
	free(d->other_paths.v);
}

static void add_grades(json_object *o, const struct hop *path)
{
	json_set_int(o, "hops", (int64_t)path->count);
	json_set_str(o, "link", link_name(path->link));
	json_set_str(o, "evidence", evidence_name(path->evidence));
}

void descendant_describe_lines(json_object *o, const struct descendant *d)
{
	json_object *ranges;

	version_describe_name(o, &d->latest->version);
	json_set_int(o, "version", d->view->version.number);
	json_set_str(o, "holds", d->now ? "now" : "once");
	add_grades(o, d->lines.best);
	json_set_int(o, "first", d->first);
	json_set_int(o, "latest", d->latest->version.number);
	json_set_bool(o, "removed",
		      d->latest->version.change == CHANGE_REMOVED);
	json_set_int(o, "lines", (int64_t)d->lines.total);
	ranges = json_set_array(o, "ranges");
	EACH (range, d->lines) {
		json_object *item = json_add_object(ranges);

		json_set_str(item, "file", view_file(d->view, range->file));
		json_set_int(item, "line", (int64_t)range->line + 1);
		json_set_int(item, "count", (int64_t)range->count);
		add_grades(item, range->path);
	}
}

void descendant_describe(json_object *o, const struct descendant *d)
{
	descendant_describe_lines(o, d);
	hop_describe_route(o, d->lines.best);
}
