#include "agent/lineage/graph.h"

#include "agent/lineage/trace.h"
#include "agent/store/label.h"
#include "scanner/source/address.h"

/* Finds or adds a node, and frees `address`. A new node is all zeros. */
static size_t node_at(struct graph *g, char *address)
{
	uint64_t *index =
		map_at(&g->node_index, hash_bytes(span_of(address)) | 1);

	free(address);
	if (!*index) {
		PUSH(g->nodes, (struct vertex){ 0 });
		*index = g->nodes.n;
	}
	return *index - 1;
}

static size_t skill_node(struct graph *g, int64_t skill)
{
	size_t i = node_at(g, address_of_skill(skill, 0));
	struct vertex *n = &g->nodes.v[i];
	struct version v = { 0 };

	if (!n->label) {
		version_latest(g->l->store, skill, &v);
		n->kind = SOURCE_SKILL;
		n->item_kind = v.kind;
		n->label = span_dup(span_of(v.name));
		n->path = span_dup(span_of(v.path));
		n->removed = v.change == CHANGE_REMOVED;
	}
	version_release(&v);
	return i;
}

static void add_hop(struct graph *g, const struct hop *hop)
{
	const struct cited *source = hop->origin.source;
	struct edge e = { .link = hop->origin.link,
			  .evidence = hop->origin.evidence };
	struct edge *known;
	uint64_t *index;

	e.from = source->skill ? skill_node(g, source->skill)
			       : node_at(g, cited_address(source));
	if (!g->nodes.v[e.from].label) {
		g->nodes.v[e.from].kind = source->kind;
		g->nodes.v[e.from].label = xstrdup(source->locator);
	}
	e.to = skill_node(g, hop->citing_skill->version.skill);
	index = map_at(&g->edge_index, ((uint64_t)e.from << 32) + e.to + 1);
	known = *index ? &g->edges.v[*index - 1] : NULL;
	if (known &&
	    (e.evidence == known->evidence ? e.link >= known->link
					   : e.evidence > known->evidence))
		return;
	e.through = input_copy(&source->through);
	if (known) {
		free(known->through.locator);
		*known = e;
	} else {
		PUSH(g->edges, e);
		*index = g->edges.n;
	}
}

int graph_add_origins(struct graph *g, const struct version_view *view)
{
	struct trace t;
	int rc = trace_version(&t, g->l, view);

	EACH (hop, t.hops)
		add_hop(g, *hop);
	trace_release(&t);
	return rc;
}

int graph_add_all(struct graph *g)
{
	struct versions all = { 0 };
	int rc = 0;

	versions_latest(g->l->store, &all);
	EACH (v, all)
		if (rc == 0)
			rc = graph_add_origins(
				g, lineage_view(g->l, v->skill, v->number));
	versions_release(&all);
	return rc;
}

int graph_add_descendants(struct graph *g, const struct source_spec *spec)
{
	struct descendants d;
	int rc = descendants_find(&d, g->l, spec);

	EACH (hop, d.hops)
		add_hop(g, *hop);
	EACH (hop, d.other_paths)
		add_hop(g, hop);
	EACH (each, d.list) {
		size_t i = skill_node(g, each->latest->version.skill);

		g->nodes.v[i].once = !each->now;
		/* A pack's own skills have no hop that leads to them. */
		if (!each->lines.best->count)
			add_hop(g, &(struct hop){ .citing_skill = each->latest,
						  .origin.source =
							  &d.match_source });
	}
	descendants_release(&d);
	return rc;
}

static int by_ends(const void *pa, const void *pb)
{
	const struct edge *a = pa, *b = pb;

	return a->from != b->from ? COMPARE(a->from, b->from)
				  : COMPARE(a->to, b->to);
}

void graph_init(struct graph *g, struct lineage *l)
{
	*g = (struct graph){ .l = l };
}

void graph_finish(struct graph *g)
{
	SORT(g->edges, by_ends);
	for (size_t i = 0; i < g->edges.n; i++) {
		struct vertex *from = &g->nodes.v[g->edges.v[i].from];

		if (!from->end)
			from->first = i;
		from->end = i + 1;
		g->nodes.v[g->edges.v[i].to].has_origin = true;
	}
	/* Files, and skills that share a name, are labelled by path. */
	EACH (n, g->nodes)
		if (n->path && (n->item_kind != KIND_SKILL ||
				name_is_shared(g->l->store, n->label)))
			str_set(&n->label, n->path);
}

void graph_release(struct graph *g)
{
	EACH (n, g->nodes) {
		free(n->label);
		free(n->path);
	}
	EACH (e, g->edges)
		free(e->through.locator);
	free(g->nodes.v);
	free(g->edges.v);
	map_release(&g->node_index);
	map_release(&g->edge_index);
}
