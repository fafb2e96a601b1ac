#include "agent/lineage/descendants.h"

#include "scanner/base/path.h"
#include "scanner/source/address.h"

/* A skill in which some line descends. */
struct citing_skill {
	int64_t skill;
	int64_t first, last; /* of the versions that took it in */
	const struct hop *ever;
	bool queued;
};

struct spread {
	struct descendants *d;
	VEC(struct citing_skill *) queue;
	struct table
		file_hashes; /* the best path of a version, within one round */
	struct table other_paths; /* those that have been kept */
	struct origins origins;
};

/* The path of the lines of a skill that is itself the suspect. */
static const struct hop at_source;

static const struct hop *better(const struct hop *a, const struct hop *b)
{
	return !a || (b && hop_compare(b, a) < 0) ? b : a;
}

static bool in_source_spec_file(const struct descendants *d, int64_t version,
				size_t file)
{
	const struct source_spec *s = d->source_spec;
	const struct tree *tree;

	if (!s->file)
		return true;
	tree = &lineage_view(d->l, s->skill, version)->state.tree;
	return file < tree->n && path_below(tree->v[file].path, s->file);
}

static bool is_source_spec_line(const struct descendants *d, int64_t skill,
				int64_t version, size_t file)
{
	const struct source_spec *s = d->source_spec;

	return skill == s->skill && (!s->version || version == s->version) &&
	       in_source_spec_file(d, version, file);
}

static bool is_source_spec(const struct descendants *d,
			   const struct cited *source)
{
	char *address;
	bool found;

	if (source->skill && d->source_spec->skill)
		return is_source_spec_line(d, source->skill, source->version,
					   source->file);
	address = cited_address(source);
	found = source_spec_has(d->source_spec, address);
	free(address);
	return found;
}

#define LINE_KEY(skill, at)                                                   \
	{                                                                     \
		(skill), (at).version, (int64_t)(at).file, (int64_t)(at).line \
	}

static struct hop *keep(struct descendants *d, struct hop hop)
{
	struct hop *kept = xmalloc(sizeof(*kept));

	*kept = hop;
	PUSH(d->hops, kept);
	return kept;
}

static const struct hop *inherit(struct descendants *d, const struct hop *path,
				 const struct ancestor *f)
{
	struct origin o;

	if (!path || f->link == LINK_STRONG)
		return path;
	o = path->origin;
	origin_inherit(&o, f);
	return keep(d, hop_make(path->before, path->citing_skill, o));
}

const struct hop *descendants_path(struct descendants *d, int64_t skill,
				   struct line_id at)
{
	const struct hop *best = NULL;

	lineage_ancestors(d->l, skill, at, &d->ancestors);
	EACH (f, d->ancestors) {
		const int64_t key[] = LINE_KEY(skill, f->at);

		if (is_source_spec_line(d, skill, f->at.version, f->at.file))
			return &at_source;
		best = better(best,
			      inherit(d, table_get(&d->paths, KEY(key)), f));
	}
	return best;
}

static bool alike(const struct hop *a, const struct hop *b)
{
	return !hop_compare(a, b) && a->origin.source == b->origin.source &&
	       a->origin.link == b->origin.link;
}

static void hold(struct holding *h, struct line_id at, const struct hop *path)
{
	struct held *last = h->n ? &h->v[h->n - 1] : NULL;

	if (last && last->file == at.file &&
	    last->line + last->count == at.line && alike(last->path, path))
		last->count++;
	else
		PUSH(*h, (struct held){ at.file, at.line, 1, path });
	h->lines++;
	h->best = better(h->best, path);
}

void descendants_holding(struct descendants *d, const struct version_view *page,
			 struct holding *out)
{
	const struct linemap *map = &page->state.map;
	struct line_id at = { .version = page->version.number };

	*out = (struct holding){ 0 };
	for (at.file = 0; at.file < map->n; at.file++)
		for (at.line = 0; at.line < file_map_lines(&map->v[at.file]);
		     at.line++) {
			const struct hop *path =
				descendants_path(d, page->version.skill, at);

			if (path)
				hold(out, at, path);
		}
}

static const struct hop *path_of_whole(struct spread *k,
				       const struct cited *source)
{
	const int64_t key[] = { source->skill, source->version };
	struct holding *h = table_get(&k->file_hashes, KEY(key));

	if (!h) {
		h = xmalloc(sizeof(*h));
		descendants_holding(k->d, lineage_view(k->d->l, key[0], key[1]),
				    h);
		free(h->v);
		table_put(&k->file_hashes, KEY(key), h);
	}
	return h->best;
}

static struct citing_skill *enqueue(struct spread *k, int64_t skill,
				    int64_t version)
{
	struct citing_skill *t = table_get(&k->d->citing_skills, KEY(skill));

	if (!t) {
		t = xmalloc(sizeof(*t));
		*t = (struct citing_skill){ .skill = skill, .first = version };
		table_put(&k->d->citing_skills, KEY(skill), t);
	}
	t->first = MIN(t->first, version);
	t->last = MAX(t->last, version);
	if (!t->queued)
		PUSH(k->queue, t);
	t->queued = true;
	return t;
}

/* One for each source that a version cites, and each grade. */
static void keep_other_path(struct spread *k, struct hop hop)
{
	const uintptr_t key[] = { (uintptr_t)hop.citing_skill,
				  (uintptr_t)hop.origin.source, hop.origin.link,
				  hop.origin.evidence };

	if (table_add(&k->other_paths, KEY(key)))
		PUSH(k->d->other_paths, hop);
}

/* A path goes further only if it is the best yet for its line. */
static void offer(struct spread *k, int64_t skill, struct hop hop)
{
	const int64_t key[] = LINE_KEY(skill, hop.origin.at);
	const struct hop *known = table_get(&k->d->paths, KEY(key));
	struct citing_skill *t;
	struct hop *kept;

	if (known && hop_compare(&hop, known) >= 0) {
		keep_other_path(k, hop);
		return;
	}
	kept = keep(k->d, hop);
	table_put(&k->d->paths, KEY(key), kept);
	t = enqueue(k, skill, hop.origin.at.version);
	t->ever = better(t->ever, kept);
}

static void follow(struct spread *k, const struct version_view *p,
		   struct origin o)
{
	const struct cited *s = o.source;
	const struct hop *before = NULL;

	if (o.evidence == EVIDENCE_REJECTED)
		return;
	if (is_source_spec(k->d, s)) {
		before = &at_source;
	} else if (!table_get(&k->d->citing_skills, KEY(s->skill))) {
		return;
	} else if (o.from != LINE_UNKNOWN) {
		before = descendants_path(
			k->d, s->skill,
			(struct line_id){ s->version, s->file, o.from });
	} else if (k->d->l->weak) {
		/* With no line to go by, all that it holds was just in view. */
		before = path_of_whole(k, s);
		o.link = LINK_CONTEXT;
		o.evidence = MAX(o.evidence, EVIDENCE_INFERRED);
	}
	if (before)
		offer(k, p->version.skill,
		      hop_make(before == &at_source ? NULL : before, p, o));
}

static void examine(struct spread *k, const struct version_view *p)
{
	const struct linemap *map = &p->state.map;
	struct line_id at = { .version = p->version.number };

	k->origins.n = 0;
	for (at.file = 0; at.file < map->n; at.file++)
		EACH (run, map->v[at.file])
			for (at.line = run->first;
			     run->birth != BIRTH_KEPT &&
			     at.line < run->first + run->count;
			     at.line++, k->origins.n = 0) {
				lineage_cited(k->d->l, p->version.skill, at,
					      &k->origins);
				EACH (o, k->origins)
					follow(k, p, *o);
			}
}

static void examine_mentions(struct spread *k, const char *address, bool below)
{
	struct lineage *l = k->d->l;
	struct version_ids ids = { 0 };
	struct table done = { 0 };

	mentions_of(l->store, address,
		    (below ? MENTION_BELOW : 0) | (l->weak ? MENTION_SEEN : 0),
		    &ids);
	EACH (id, ids)
		if (table_add(&done, KEY(*id)))
			examine(k, lineage_view(l, id->skill, id->version));
	table_release(&k->file_hashes, free);
	table_release(&done, NULL);
	free(ids.v);
}

static void take_sighted(struct spread *k, const struct sighted *line)
{
	struct descendants *d = k->d;
	const struct version_view *p =
		lineage_view(d->l, line->skill, line->at.version);
	struct origin o = { .source = &d->stand_in,
			    .link = line->link,
			    .evidence = lineage_regrade(d->l, p, &d->stand_in,
							line->at),
			    .score = line->score,
			    .from = LINE_UNKNOWN,
			    .at = line->at,
			    .hidden = true };

	if (o.evidence != EVIDENCE_REJECTED)
		offer(k, line->skill, hop_make(NULL, p, o));
}

/* A skill is looked at again whenever one of its lines gets a better path. */
static void spread(struct descendants *d)
{
	const struct source_spec *s = d->source_spec;
	struct spread k = { .d = d };

	if (s->skill)
		enqueue(&k, s->skill, MAX(s->version, 1));
	EACH (address, s->addresses)
		examine_mentions(&k, *address, s->below);
	EACH (line, s->sighted)
		take_sighted(&k, line);
	for (size_t i = 0; i < k.queue.n; i++) {
		char *address = address_of_skill(k.queue.v[i]->skill, 0);

		k.queue.v[i]->queued = false;
		examine_mentions(&k, address, true);
		free(address);
	}
	free(k.queue.v);
	free(k.origins.v);
	table_release(&k.other_paths, NULL);
}

/* Bisects between a version that holds it and a later one that does not. */
static void find_last_holder(struct descendants *d, struct descendant *out,
			     int64_t holds, int64_t lacks)
{
	int64_t skill = out->latest->version.skill;

	/* A removed skill most often held it to the end. */
	for (int64_t try = lacks - 1; lacks - holds > 1;
	     try = holds + (lacks - holds) / 2) {
		struct holding h;

		descendants_holding(d, lineage_view(d->l, skill, try), &h);
		*(h.n ? &holds : &lacks) = try;
		free(h.v);
	}
	out->page = lineage_view(d->l, skill, holds);
	descendants_holding(d, out->page, &out->holding);
}

static void conclude(void *context, void *value)
{
	struct descendants *d = context;
	const struct citing_skill *t = value;
	struct descendant out = { .first = t->first, .ever = t->ever };

	out.page = out.latest = lineage_latest(d->l, t->skill);
	descendants_holding(d, out.page, &out.holding);
	out.now = out.holding.n;
	if (!out.now)
		find_last_holder(d, &out, t->last, out.latest->version.number);
	if (t->skill == d->source_spec->skill) {
		out.ever = &at_source;
		d->itself = out;
	} else if (out.holding.n) {
		PUSH(d->list, out);
	}
}

static int by_order(const void *pa, const void *pb)
{
	const struct descendant *a = pa, *b = pb;
	const struct hop *x = a->holding.best, *y = b->holding.best;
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
		     const struct source_spec *source_spec)
{
	static const enum source_kind kinds[SOURCE_SPEC_KINDS] = {
		[SOURCE_SPEC_URL] = SOURCE_WEB,
		[SOURCE_SPEC_HOST] = SOURCE_WEB,
		[SOURCE_SPEC_FILE] = SOURCE_FILE,
		[SOURCE_SPEC_SKILL] = SOURCE_SKILL,
		[SOURCE_SPEC_TOOL] = SOURCE_TOOL,
		[SOURCE_SPEC_TEXT] = SOURCE_FILE,
	};

	*d = (struct descendants){ .l = l,
				   .source_spec = source_spec,
				   .stand_in = {
					   .kind = kinds[source_spec->kind],
					   .locator = source_spec->label } };
	spread(d);
	table_each(&d->citing_skills, conclude, d);
	SORT(d->list, by_order);
	return l->damaged ? -1 : 0;
}

void descendants_release(struct descendants *d)
{
	EACH (each, d->list)
		free(each->holding.v);
	EACH (hop, d->hops)
		free(*hop);
	free(d->itself.holding.v);
	free(d->list.v);
	free(d->hops.v);
	free(d->ancestors.v);
	table_release(&d->paths, NULL);
	table_release(&d->citing_skills, free);
	free(d->other_paths.v);
}

static void add_grades(json_object *o, const struct hop *path)
{
	json_set_int(o, "hops", (int64_t)path->count);
	json_set_str(o, "link", link_name(path->link));
	json_set_str(o, "evidence", evidence_name(path->evidence));
}

void descendant_describe(json_object *o, const struct descendant *d)
{
	json_object *ranges;

	version_describe_name(o, &d->latest->version);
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
	hop_describe_route(o, d->holding.best);
}
