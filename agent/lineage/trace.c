#include "agent/lineage/trace.h"

/* A line that has been reached, and by what kind of path. */
struct step {
	int64_t skill;
	struct line_id at; /* the line is LINE_UNKNOWN for a whole version */
	struct traced path;
};

struct tracer {
	struct lineage *l;
	struct trace *out;
	struct map index; /* from a source to its place in `out`, from 1 */
	VEC(struct step) queue;
	struct table seen;
	struct origins origins;
	size_t line; /* of the version that is being traced, from 1 */
};

static int by_merit(const void *pa, const void *pb)
{
	const struct traced *a = pa, *b = pb;

	if (a->evidence != b->evidence)
		return COMPARE(a->evidence, b->evidence);
	if (a->link != b->link)
		return COMPARE(a->link, b->link);
	return COMPARE(a->hops, b->hops);
}

static int by_order(const void *pa, const void *pb)
{
	const struct traced *a = pa, *b = pb;

	if (a->hops != b->hops)
		return COMPARE(a->hops, b->hops);
	if (by_merit(a, b))
		return by_merit(a, b);
	if (a->lines != b->lines)
		return COMPARE(b->lines, a->lines);
	return strcmp(a->source->locator, b->source->locator);
}

static void count(struct tracer *t, const struct traced *path)
{
	const struct cited *s = path->source;
	uint64_t *index =
		map_at(&t->index, hash_bytes(span_of(s->locator)) ^
					  ((uint64_t)s->skill << 8 | s->kind));
	struct traced *known;
	size_t lines;

	if (!*index) {
		PUSH(*t->out, *path);
		*index = t->out->n;
	}
	known = &t->out->v[*index - 1];
	/* Lines that merely had it in view are not lines that came from it. */
	if (path->link == LINK_CONTEXT && known->link != LINK_CONTEXT)
		return;
	lines = known->link == LINK_CONTEXT && path->link != LINK_CONTEXT
			? 1
			: known->lines + (known->last != t->line);
	if (by_merit(path, known) < 0)
		*known = *path;
	known->lines = lines;
	known->last = t->line;
}

static void enqueue(struct tracer *t, struct step step)
{
	/* A whole version is followed once in all, a line once for each line.
	 */
	const uint64_t key[] = { step.at.line == LINE_UNKNOWN ? 0 : t->line,
				 (uint64_t)step.skill,
				 (uint64_t)step.at.version,
				 step.at.file,
				 step.at.line,
				 step.path.link,
				 step.path.evidence };

	if (table_add(&t->seen, KEY(key)))
		PUSH(t->queue, step);
}

static void follow_line(struct tracer *t, const struct step *step)
{
	lineage_origins(t->l, step->skill, step->at, &t->origins);
	EACH (o, t->origins) {
		struct step next = {
			o->source->skill,
			{ o->source->version, o->source->file, o->from },
			{ .source = o->source,
			  .via = step->path.source,
			  .link = MAX(o->link, step->path.link),
			  .evidence = MAX(o->evidence, step->path.evidence),
			  .hops = step->path.hops + 1 }
		};

		count(t, &next.path);
		if (next.skill && (o->from != LINE_UNKNOWN || t->l->weak))
			enqueue(t, next);
	}
}

/* Without a line to go by, all that the skill holds was merely in view. */
static void follow_version(struct tracer *t, struct step step)
{
	const struct linemap *map =
		&lineage_page(t->l, step.skill, step.at.version)->state.map;

	step.path.link = LINK_CONTEXT;
	step.path.evidence = EVIDENCE_INFERRED;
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
	PUSH(t->queue, (struct step){ .skill = skill, .at = at });
	for (size_t i = 0; i < t->queue.n; i++) {
		struct step step = t->queue.v[i];

		if (step.at.line == LINE_UNKNOWN)
			follow_version(t, step);
		else
			follow_line(t, &step);
	}
}

int trace_version(struct trace *out, struct lineage *l, const struct page *page)
{
	const struct linemap *map = &page->state.map;
	struct line_id at = { .version = page->version.number };
	struct tracer t = { .l = l, .out = out };

	*out = (struct trace){ 0 };
	for (at.file = 0; at.file < map->n; at.file++)
		for (at.line = 0; at.line < file_map_lines(&map->v[at.file]);
		     at.line++)
			trace_line(&t, page->version.skill, at);
	SORT(*out, by_order);
	map_release(&t.index);
	table_release(&t.seen, NULL);
	free(t.queue.v);
	free(t.origins.v);
	return l->damaged ? -1 : 0;
}
