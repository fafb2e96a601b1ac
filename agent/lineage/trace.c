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
	struct map index; /* from a source to its place in `out`, from 1 */
	VEC(struct trace_step) queue;
	struct table seen;
	struct origins origins;
	bool notes_limits;
	size_t line; /* of the version that is being traced, from 1 */
};

static int by_order(const void *pa, const void *pb)
{
	const struct traced *a = pa, *b = pb;

	if (a->path->count != b->path->count)
		return COMPARE(a->path->count, b->path->count);
	if (hop_compare(a->path, b->path))
		return hop_compare(a->path, b->path);
	if (a->lines != b->lines)
		return COMPARE(b->lines, a->lines);
	return strcmp(a->path->origin.source->locator,
		      b->path->origin.source->locator);
}

static const struct hop *keep(struct tracer *t, const struct hop *hop)
{
	struct hop *kept = xmalloc(sizeof(*kept));

	*kept = *hop;
	PUSH(t->out->hops, kept);
	return kept;
}

static void count(struct tracer *t, const struct hop *path)
{
	const struct cited *s = path->origin.source;
	uint64_t *index =
		map_at(&t->index, hash_bytes(span_of(s->locator)) ^
					  ((uint64_t)s->skill << 8 | s->kind));
	bool in_view = path->link == LINK_CONTEXT;
	struct traced *known;

	if (!*index) {
		PUSH(*t->out, (struct traced){ keep(t, path), 0, 0 });
		*index = t->out->n;
	}
	known = &t->out->v[*index - 1];
	/* Lines that merely had it in view are not lines that came from it. */
	if (in_view != (known->path->link == LINK_CONTEXT)) {
		if (!in_view)
			*known = (struct traced){ keep(t, path), 1, t->line };
		return;
	}
	if (hop_compare(path, known->path) < 0)
		known->path = keep(t, path);
	known->lines += known->last != t->line;
	known->last = t->line;
}

static void enqueue(struct tracer *t, const struct hop *path)
{
	const struct cited *s = path->origin.source;
	struct line_id at = { s->version, s->file, path->origin.from };
	/* A whole version is followed once, a line once for each line. */
	const uint64_t key[] = { at.line == LINE_UNKNOWN ? 0 : t->line,
				 (uint64_t)s->skill,
				 (uint64_t)at.version,
				 at.file,
				 at.line,
				 path->link,
				 path->evidence };

	if (table_add(&t->seen, KEY(key)))
		PUSH(t->queue,
		     (struct trace_step){ s->skill, at, keep(t, path) });
}

static void follow_line(struct tracer *t, const struct trace_step *step)
{
	if (t->notes_limits)
		limits_of_line(&t->out->limits, t->l, step->skill, step->at,
			       true);
	lineage_origins(t->l, step->skill, step->at, &t->origins);
	EACH (o, t->origins) {
		struct hop next = hop_make(
			step->path,
			lineage_view(t->l, step->skill, o->at.version), *o);

		if (o->evidence == EVIDENCE_REJECTED)
			continue;
		count(t, &next);
		if (o->source->skill && (o->from != LINE_UNKNOWN || t->l->weak))
			enqueue(t, &next);
	}
}

/* Without a line to go by, all that the skill holds was merely in view. */
static void follow_version(struct tracer *t, struct trace_step step)
{
	const struct linemap *map =
		&lineage_view(t->l, step.skill, step.at.version)->state.map;
	struct origin in_view = step.path->origin;
	struct hop weakened;

	in_view.link = LINK_CONTEXT;
	in_view.evidence = MAX(in_view.evidence, EVIDENCE_INFERRED);
	weakened =
		hop_make(step.path->before, step.path->citing_skill, in_view);
	step.path = keep(t, &weakened);
	for (step.at.file = 0; step.at.file < map->n; step.at.file++)
		for (step.at.line = 0;
		     step.at.line < file_map_lines(&map->v[step.at.file]);
		     step.at.line++)
			follow_line(t, &step);
}

static void trace_line(struct tracer *t, int64_t skill, struct line_id at)
{
	t->line++;
	t->queue.n = 0;
	PUSH(t->queue, (struct trace_step){ .skill = skill, .at = at });
	for (size_t i = 0; i < t->queue.n; i++) {
		struct trace_step step = t->queue.v[i];

		if (step.at.line == LINE_UNKNOWN)
			follow_version(t, step);
		else
			follow_line(t, &step);
	}
}

static void finish(struct tracer *t)
{
	SORT(*t->out, by_order);
	map_release(&t->index);
	table_release(&t->seen, NULL);
	free(t->queue.v);
	free(t->origins.v);
}

int trace_version(struct trace *out, struct lineage *l,
		  const struct version_view *page)
{
	const struct linemap *map = &page->state.map;
	struct line_id at = { .version = page->version.number };
	struct tracer t = { .l = l, .out = out, .notes_limits = true };

	*out = (struct trace){ 0 };
	for (at.file = 0; at.file < map->n; at.file++)
		for (at.line = 0; at.line < file_map_lines(&map->v[at.file]);
		     at.line++)
			trace_line(&t, page->version.skill, at);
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
	EACH (hop, t->hops)
		free(*hop);
	limits_met_release(&t->limits);
	free(t->hops.v);
	free(t->v);
}
