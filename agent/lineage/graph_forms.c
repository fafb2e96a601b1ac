/* The graph for other programs: JSON, Graphviz's DOT, and Mermaid. */
#include "agent/lineage/graph.h"

#include "scanner/base/utf8.h"

void graph_describe(json_object *o, const struct graph *g)
{
	json_object *nodes = json_set_array(o, "nodes");
	json_object *edges = json_set_array(o, "edges");

	EACH (n, g->nodes) {
		json_object *item = json_add_object(nodes);

		json_set_int(item, "id", n - g->nodes.v);
		json_set_str(item, "kind", source_kind_name(n->kind));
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
	}
}

/* Replaces `out` with the caption, as valid UTF-8 on one line. */
static struct span printable(const struct vertex *n, struct buf *out)
{
	struct buf caption = { 0 };

	vertex_caption(n, &caption);
	buf_resize(out, 0);
	utf8_escape(out, buf_span(&caption));
	buf_release(&caption);
	return buf_span(out);
}

static bool is_doubtful(const struct edge *e)
{
	return e->evidence > EVIDENCE_CONFIRMED;
}

/* Graphviz expands both backslash escapes and entities in a label. */
static void add_dot_text(struct buf *out, struct span text)
{
	for (size_t i = 0; i < text.n; i++) {
		if (is_one_of(text.p[i], "\"\\"))
			buf_addc(out, '\\');
		buf_addc(out, text.p[i]);
		if (text.p[i] == '&')
			buf_adds(out, "amp;");
	}
}

void graph_write_dot(const struct graph *g, struct buf *out)
{
	struct buf scratch = { 0 };

	buf_adds(out, "digraph lineage {\n\trankdir=LR;\n");
	EACH (n, g->nodes) {
		buf_addf(out, "\tn%td [shape=%s, label=\"", n - g->nodes.v,
			 n->path ? "box" : "ellipse");
		add_dot_text(out, printable(n, &scratch));
		buf_adds(out, "\"];\n");
	}
	EACH (e, g->edges)
		buf_addf(out, "\tn%zu -> n%zu [label=\"%s, %s\"%s];\n", e->from,
			 e->to, link_name(e->link), evidence_name(e->evidence),
			 is_doubtful(e) ? ", style=dashed" : "");
	buf_adds(out, "}\n");
	buf_release(&scratch);
}

/*
 * Mermaid reads HTML, Markdown, mathematics and icons out of a label, so all
 * but the plainest characters go as entities.
 */
static void add_mermaid_text(struct buf *out, struct span text)
{
	while (text.n) {
		int32_t c;
		size_t n = utf8_next(text, &c);

		if (c < 0x80 && (is_alnum(c) || is_one_of(c, " ,-./=?@") ||
				 span_starts(text, "://")))
			buf_addc(out, (char)c);
		else
			buf_addf(out, "#%d;", (int)c);
		text = span_skip(text, n);
	}
}

void graph_write_mermaid(const struct graph *g, struct buf *out)
{
	struct buf scratch = { 0 };

	buf_adds(out, "flowchart LR\n");
	EACH (n, g->nodes) {
		buf_addf(out, "\tn%td%s\"", n - g->nodes.v,
			 n->path ? "[" : "([");
		add_mermaid_text(out, printable(n, &scratch));
		buf_addf(out, "\"%s\n", n->path ? "]" : "])");
	}
	EACH (e, g->edges)
		buf_addf(out, "\tn%zu %s|\"%s, %s\"| n%zu\n", e->from,
			 is_doubtful(e) ? "-.->" : "-->", link_name(e->link),
			 evidence_name(e->evidence), e->to);
	buf_release(&scratch);
}
