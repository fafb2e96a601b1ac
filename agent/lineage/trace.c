#include "agent/lineage/trace.h"

/* A line that has been reached, and by what path. */
struct trace_step {
	int64_t skill;
	struct line_id at; /* the line is LINE_UNKNOWN for a whole version */
	const struct hop *path;
};

struct tracer {
	struct lineage *l;
	struct trace *out;
	struct map index; /* from a source to its index in `out`, plus 1 */
	VEC(struct trace_step) queue;
	struct table seen;
	struct origins origins;
	bool notes_limits;
	size_t line; /* counts the traced lines, from 1 */
};

static int nearest_first(const void *pa, const void *pb)
{
	const struct traced_source *a = pa, *b = pb;

	if (a->path->count != b->path->count)
		return COMPARE(a->path->count, b->path->count);
	if (hop_compare(a->path, b->path))
		return hop_compare(a->path, b->path);
	if (a->lines != b->lines)
		return COMPARE(b->lines, a->lines);
	return strcmp(a->path->origin.source->locator,
		      b->path->origin.source->locator);
}

static void count_source(struct tracer *t, struct hop path)
{
	const struct cited *s = path.origin.source;
	uint64_t *index =
		map_at(&t->index, hash_bytes(span_of(s->locator)) ^
					  ((uint64_t)s->skill << 8 | s->kind));
	struct hop_pool *hops = &t->out->hops;
	bool only_seen = path.link == LINK_CONTEXT;
	struct traced_source *known;

	if (!*index) {
		PUSH(*t->out, (struct traced_source){
				      .path = hop_pool_add(hops, path) });
		*index = t->out->n;
	}
	known = &t->out->v[*index - 1];
	/* Once a line comes from the source, mere context is not counted. */
	if (only_seen != (known->path->link == LINK_CONTEXT)) {
		if (!only_seen)
			*known = (struct traced_source){
				hop_pool_add(hops, path), 1, t->line
			};
		return;
	}
	if (hop_compare(&path, known->path) < 0)
		known->path = hop_pool_add(hops, path);
	known->lines += known->last_line != t->line;
	known->last_line = t->line;
}

/* A whole version is followed once, and a line once for each traced line. */
static void enqueue(struct tracer *t, struct hop path)
{
	const struct cited *s = path.origin.source;
	struct line_id at = { s->version, s->file, path.origin.from };
	const uint64_t key[] = { at.line == LINE_UNKNOWN ? 0 : t->line,
				 (uint64_t)s->skill,
				 (uint64_t)at.version,
				 at.file,
				 at.line,
				 path.link,
				 path.evidence };

	if (table_add(&t->seen, KEY(key)))
		PUSH(t->queue,
		     (struct trace_step){ s->skill, at,
					  hop_pool_add(&t->out->hops, path) });
}

static void follow_line(struct tracer *t, struct trace_step step)
{
	if (t->notes_limits)
		limits_of_line(&t->out->limits, t->l, step.skill, step.at,
			       true);
	lineage_origins(t->l, step.skill, step.at, &t->origins);
	EACH (o, t->origins) {
		struct hop next = hop_make(
			step.path, lineage_view(t->l, o->skill, o->at.version),
			*o);

		if (o->evidence == EVIDENCE_REJECTED)
			continue;
		count_source(t, next);
		if (o->source->skill && (o->from != LINE_UNKNOWN || t->l->weak))
			enqueue(t, next);
	}
}

/* With no line cited, all that the source skill holds counts as context. */
static void follow_version(struct tracer *t, struct trace_step step)
{
	const struct linemap *map =
		&lineage_view(t->l, step.skill, step.at.version)->files.map;
	struct origin weak = step.path->origin;

	weak.link = LINK_CONTEXT;
	weak.evidence = MAX(weak.evidence, EVIDENCE_INFERRED);
	step.path = hop_pool_add(
		&t->out->hops,
		hop_make(step.path->before, step.path->citing_skill, weak));
	for (step.at.file = 0; step.at.file < map->n; step.at.file++)
		for (step.at.line = 0;
		     step.at.line < file_map_lines(&map->v[step.at.file]);
		     step.at.line++)
			follow_line(t, step);
}

static void trace_line(struct tracer *t, int64_t skill, struct line_id at)
{
	t->line++;
	t->queue.n = 0;
	PUSH(t->queue, (struct trace_step){ .skill = skill, .at = at });
	for (size_t i = 0; i < t->queue.n; i++)
		if (t->queue.v[i].at.line == LINE_UNKNOWN)
			follow_version(t, t->queue.v[i]);
		else
			follow_line(t, t->queue.v[i]);
}

static void finish(struct tracer *t)
{
	SORT(*t->out, nearest_first);
	map_release(&t->index);
	table_release(&t->seen, NULL);
	free(t->queue.v);
	free(t->origins.v);
}

int trace_version(struct trace *out, struct lineage *l,
		  const struct version_view *view)
{
	const struct linemap *map = &view->files.map;
	struct line_id at = { .version = view->version.number };
	struct tracer t = { .l = l, .out = out, .notes_limits = true };

	*out = (struct trace){ 0 };
	for (at.file = 0; at.file < map->n; at.file++)
		for (at.line = 0; at.line < file_map_lines(&map->v[at.file]);
		     at.line++)
			trace_line(&t, view->version.skill, at);
	finish(&t);
	return l->damaged ? -1 : 0;
}

void trace_one_line(struct trace *out, struct lineage *l, int64_t skill,
		    struct line_id at)
{
	struct tracer t = { .l = l, .out = out };

	*out = (struct trace){ 0 };
	trace_line(&t, skill, at);
	finish(&t);
}

void trace_release(struct trace *t)
{
	hop_pool_release(&t->hops);
	limits_met_release(&t->limits);
	free(t->v);
}
