#include "agent/lineage/graph.h"
#include "agent/cli/command.h"
#include "agent/cli/operands.h"
#include "scanner/base/error.h"
#include "scanner/base/log.h"

/* Deeper branches start again at the margin. */
#define DEPTH_MAX 24

#define WHOLE_SKILLS                                                       \
	"two edges in a row may carry different lines; 'skilltrail graph " \
	"SOURCE' follows one source's"

struct drawing {
	const struct graph *g;
	struct output *out;
	bool *drawn;
	VEC(size_t) roots;
	struct buf margin;
};

/* A node's branches are drawn once. `by` is NULL for a root. */
static void draw(struct drawing *d, size_t node, const struct edge *by,
		 size_t depth)
{
	const struct vertex *n = &d->g->nodes.v[node];
	bool has_branches = n->end > n->first, again = d->drawn[node];
	struct buf text = { 0 };

	vertex_caption(n, &text);
	if (by)
		buf_addf(&text, "  [%s, %s]", link_name(by->link),
			 evidence_name(by->evidence));
	if (has_branches && (again || depth == DEPTH_MAX))
		buf_adds(&text, again ? "  (see above)" : "  (see below)");
	output_line(d->out,
		    !by					? BOLD
		    : by->evidence > EVIDENCE_CONFIRMED ? DIM
							: PLAIN,
		    "%s", buf_str(&text));
	buf_release(&text);
	if (again || depth == DEPTH_MAX) {
		PUSH(d->roots, node);
		return;
	}
	d->drawn[node] = true;
	for (size_t i = n->first, width = d->margin.n; i < n->end; i++) {
		bool last = i + 1 == n->end;

		buf_addf(&d->out->text, "%s%s", buf_str(&d->margin),
			 last ? "`-- " : "|-- ");
		buf_adds(&d->margin, last ? "    " : "|   ");
		draw(d, d->g->edges.v[i].to, &d->g->edges.v[i], depth + 1);
		buf_resize(&d->margin, width);
	}
}

static void draw_from(struct drawing *d, size_t root)
{
	PUSH(d->roots, root);
	while (d->roots.n) {
		const struct vertex *n;

		root = d->roots.v[--d->roots.n];
		n = &d->g->nodes.v[root];
		if (!d->drawn[root] && n->end > n->first)
			draw(d, root, NULL, 0);
	}
}

static void draw_tree(const struct graph *g, struct output *out)
{
	struct drawing d = { g, out,
			     .drawn = xcalloc(g->nodes.n, sizeof(bool)) };

	for (size_t i = 0; i < g->nodes.n; i++)
		if (!g->nodes.v[i].has_origin)
			draw_from(&d, i);
	/* Skills that took only from each other have no root above them. */
	for (size_t i = 0; i < g->nodes.n; i++)
		draw_from(&d, i);
	if (!g->nodes.n)
		output_line(out, PLAIN, "no lineage is known");
	free(d.drawn);
	free(d.roots.v);
	buf_release(&d.margin);
}

static bool has_edges_in_a_row(const struct graph *g)
{
	EACH (n, g->nodes)
		if (n->has_origin && n->end > n->first)
			return true;
	return false;
}

/* For a skill, both where its lines came from and where they went. */
static int gather(struct invocation *in, struct graph *g)
{
	struct source_spec s = { 0 };
	int rc;

	if (!in->count)
		return graph_add_all(g);
	rc = operand_source_spec(in->store, &in->settings, in->operands[0], &s);
	if (rc == 0 && s.skill) {
		const struct version *v =
			&lineage_latest(g->l, s.skill)->version;
		int64_t last = v->number - (v->change == CHANGE_REMOVED);

		rc = graph_add_origins(
			g, lineage_view(g->l, s.skill,
					s.version ? s.version : last));
	}
	if (rc == 0)
		rc = graph_add_descendants(g, &s);
	if (rc == 0 && source_spec_blind_spot(&s, in->store))
		log_note("%s", source_spec_blind_spot(&s, in->store));
	source_spec_release(&s);
	return rc;
}

static enum status run(struct invocation *in)
{
	struct lineage l = { .store = in->store, .weak = flag(in, "weak") };
	const char *format = flag(in, "format");
	struct graph g = { .l = &l };
	int rc;

	if (format && !str_in(format, "tree dot mermaid"))
		rc = error_invalid(
			"--format takes tree, dot or mermaid, not '%s'",
			format);
	else
		rc = gather(in, &g);
	graph_finish(&g);
	if (rc == 0 && in->json)
		graph_describe(in->json, &g);
	else if (rc == 0 && str_eq(format, "dot"))
		graph_write_dot(&g, &in->out.text);
	else if (rc == 0 && str_eq(format, "mermaid"))
		graph_write_mermaid(&g, &in->out.text);
	else if (rc == 0)
		draw_tree(&g, &in->out);
	if (rc == 0 && !in->json && !in->count && has_edges_in_a_row(&g)) {
		if (!format || str_eq(format, "tree"))
			output_line(&in->out, DIM, WHOLE_SKILLS);
		else
			log_note(WHOLE_SKILLS);
	}
	graph_release(&g);
	lineage_release(&l);
	return rc < 0 ? STATUS_FAILED : STATUS_FINE;
}

const struct command graph_command = {
	.name = "graph",
	.operands = "[SOURCE]",
	.summary =
		"draw the lineage of everything, of one skill or of one source",
	.max = 1,
	.run = run,
	.flags = { { "format", "tree|dot|mermaid", "the default is tree", 0 },
		   { "weak", NULL, "also draw what the writers merely saw",
		     0 } },
	.reports = true,
	.queries = true,
};
