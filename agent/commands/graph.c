#include "agent/lineage/graph.h"
#include "agent/cli/command.h"
#include "agent/cli/operands.h"
#include "agent/store/label.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"

/* Deeper branches start again at the margin. */
#define DEPTH_MAX 24

#define CHAINED_EDGES_NOTE                                                 \
	"two edges in a row may carry different lines; 'skilltrail graph " \
	"SOURCE' follows one source's"

struct graph_result {
	struct graph graph;
	const char *format;
	bool everything; /* no source was named */
};

struct drawing {
	const struct graph *g;
	struct output *out;
	bool *drawn;
	VEC(size_t) roots;
	struct buf margin;
};

static bool is_doubtful(const struct edge *e)
{
	return e->evidence > EVIDENCE_CONFIRMED;
}

/* Adds a node's label with what else must be said of it, unescaped. */
static void vertex_caption(const struct vertex *n, struct buf *out)
{
	if (!n->path)
		buf_addf(out, "%s ", source_kind_name(n->kind));
	path_abbreviate(out, n->label);
	if (n->removed || n->once)
		buf_adds(out, n->removed ? " (removed)" : " (once)");
}

static void edge_caption(const struct edge *e, struct buf *out)
{
	buf_addf(out, "%s, %s", link_name(e->link), evidence_name(e->evidence));
	label_through(out, &e->through);
}

/* A node's branches are drawn once. `by` is NULL for a root. */
static void draw(struct drawing *d, size_t node, const struct edge *by,
		 size_t depth)
{
	const struct vertex *n = &d->g->nodes.v[node];
	bool has_branches = n->end > n->first, again = d->drawn[node];
	struct buf text = { 0 };

	vertex_caption(n, &text);
	if (by) {
		buf_adds(&text, "  [");
		edge_caption(by, &text);
		buf_addc(&text, ']');
	}
	if (has_branches && (again || depth == DEPTH_MAX))
		buf_adds(&text, again ? "  (see above)" : "  (see below)");
	output_line(d->out,
		    !by		      ? BOLD
		    : is_doubtful(by) ? DIM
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

/* Makes a caption valid UTF-8 on one line, and empties it. */
static char *escape_caption(struct buf *caption)
{
	struct buf escaped = { 0 };

	utf8_escape(&escaped, buf_span(caption));
	buf_release(caption);
	return buf_detach(&escaped);
}

/* Graphviz expands backslashes and entities in a label. */
static void add_dot_label(struct buf *out, struct buf *caption)
{
	char *escaped = escape_caption(caption);

	buf_addc(out, '"');
	for (const char *c = escaped; *c; c++) {
		if (is_one_of(*c, "\"\\"))
			buf_addc(out, '\\');
		buf_addc(out, *c);
		if (*c == '&')
			buf_adds(out, "amp;");
	}
	buf_addc(out, '"');
	free(escaped);
}

static void write_dot(const struct graph *g, struct buf *out)
{
	struct buf caption = { 0 };

	buf_adds(out, "digraph lineage {\n\trankdir=LR;\n");
	EACH (n, g->nodes) {
		buf_addf(out, "\tn%td [shape=%s, label=", n - g->nodes.v,
			 n->path ? "box" : "ellipse");
		vertex_caption(n, &caption);
		add_dot_label(out, &caption);
		buf_adds(out, "];\n");
	}
	EACH (e, g->edges) {
		buf_addf(out, "\tn%zu -> n%zu [label=", e->from, e->to);
		edge_caption(e, &caption);
		add_dot_label(out, &caption);
		buf_adds(out, is_doubtful(e) ? ", style=dashed];\n" : "];\n");
	}
	buf_adds(out, "}\n");
}

/*
 * Mermaid reads HTML, Markdown, mathematics and icons out of a label, so all
 * but the plainest characters are written as entities.
 */
static void add_mermaid_label(struct buf *out, struct buf *caption)
{
	char *escaped = escape_caption(caption);

	buf_addc(out, '"');
	for (struct span text = span_of(escaped); text.n;) {
		int32_t c;
		size_t length = utf8_next(text, &c);

		if (c < 0x80 && (is_alnum(c) || is_one_of(c, " ,-./=?@") ||
				 span_starts(text, "://")))
			buf_addc(out, (char)c);
		else
			buf_addf(out, "#%d;", (int)c);
		text = span_skip(text, length);
	}
	buf_addc(out, '"');
	free(escaped);
}

static void write_mermaid(const struct graph *g, struct buf *out)
{
	struct buf caption = { 0 };

	buf_adds(out, "flowchart LR\n");
	EACH (n, g->nodes) {
		buf_addf(out, "\tn%td%s", n - g->nodes.v, n->path ? "[" : "([");
		vertex_caption(n, &caption);
		add_mermaid_label(out, &caption);
		buf_adds(out, n->path ? "]\n" : "])\n");
	}
	EACH (e, g->edges) {
		buf_addf(out, "\tn%zu %s|", e->from,
			 is_doubtful(e) ? "-.->" : "-->");
		edge_caption(e, &caption);
		add_mermaid_label(out, &caption);
		buf_addf(out, "| n%zu\n", e->to);
	}
}

static void print(struct output *out, const struct graph_result *r)
{
	bool tree = str_eq(r->format, "tree"), chained = false;

	if (tree)
		draw_tree(&r->graph, out);
	else if (str_eq(r->format, "dot"))
		write_dot(&r->graph, &out->text);
	else
		write_mermaid(&r->graph, &out->text);
	EACH (n, r->graph.nodes)
		chained |= n->has_origin && n->end > n->first;
	if (!r->everything || !chained)
		return;
	if (tree)
		output_line(out, DIM, CHAINED_EDGES_NOTE);
	else
		log_note(CHAINED_EDGES_NOTE);
}

static void encode(json_object *o, const struct graph_result *r)
{
	const struct graph *g = &r->graph;
	json_object *nodes = json_set_array(o, "nodes");
	json_object *edges = json_set_array(o, "edges");

	EACH (n, g->nodes) {
		json_object *item = json_add_object(nodes);

		json_set_int(item, "id", n - g->nodes.v);
		json_set_str(item, "kind",
			     n->path ? item_kind_name(n->item_kind)
				     : source_kind_name(n->kind));
		json_set_str(item, "label", n->label);
		json_set_str(item, "path", n->path);
		json_set_bool(item, "removed", n->removed);
		json_set_bool(item, "once", n->once);
	}
	EACH (e, g->edges) {
		json_object *item = json_add_object(edges);

		json_set_int(item, "from", (int64_t)e->from);
		json_set_int(item, "to", (int64_t)e->to);
		json_set_str(item, "link", link_name(e->link));
		json_set_str(item, "evidence", evidence_name(e->evidence));
		through_encode(item, &e->through);
	}
}

/* For a skill, adds both where its lines came from and where they went. */
static int build_graph(struct invocation *in, struct graph *g)
{
	struct source_spec s = { 0 };
	int rc;

	if (!in->count)
		return graph_add_all(g);
	rc = operand_source_spec(in->store, &in->settings, in->operands[0], &s);
	if (rc == 0 && (s.skill || s.item)) {
		const struct version *v =
			&lineage_latest(g->l, s.skill ? s.skill : s.item)
				 ->version;
		int64_t last = version_last_with_files(v);

		rc = graph_add_origins(
			g, lineage_view(g->l, v->skill,
					s.version ? s.version : last));
	}
	if (rc == 0)
		rc = graph_add_descendants(g, &s);
	if (rc == 0 && source_spec_blind_cause(&s, in->store))
		log_note("%s", source_spec_blind_cause(&s, in->store));
	source_spec_release(&s);
	return rc;
}

static enum status run(struct invocation *in)
{
	struct lineage l;
	const char *format = flag(in, "format");
	struct graph_result r = { .format = format ? format : "tree",
				  .everything = !in->count };
	int rc;

	lineage_init(&l, in->store);
	l.weak = flag(in, "weak");
	graph_init(&r.graph, &l);
	if (!str_in(r.format, "tree dot mermaid"))
		rc = error_invalid(
			"--format takes tree, dot or mermaid, not '%s'",
			format);
	else
		rc = build_graph(in, &r.graph);
	graph_finish(&r.graph);
	if (rc == 0)
		OUTPUT_RESULT(in, &r, print, encode);
	graph_release(&r.graph);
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
