/* Lineage as sources and skills, with an edge wherever lines were taken. */
#ifndef LINEAGE_GRAPH_H
#define LINEAGE_GRAPH_H

#include "agent/lineage/descendants.h"

struct vertex {
	enum source_kind kind;
	char *label; /* a locator, or the name that a skill has now */
	char *path;  /* of a recorded skill; else NULL */
	enum item_kind item_kind; /* if it has a `path` */
	bool removed;
	bool once;	   /* the skill no longer holds the named source */
	size_t first, end; /* the range of its outgoing edges */
	bool has_origin;   /* it has an incoming edge */
};

/* An edge has the grades of the best of the lines that it stands for. */
struct edge {
	size_t from, to;
	enum link link;
	enum evidence evidence;
	struct input through; /* of that line */
};

struct graph {
	struct lineage *l;
	VEC(struct vertex) nodes;
	VEC(struct edge) edges;
	struct map node_index, edge_index; /* indexes plus 1 */
};

void graph_init(struct graph *g, struct lineage *l);

/* Adds the origins of every skill. All three return -1 on a damaged record. */
int graph_add_all(struct graph *g);

/* Adds the edges by which the lines of a version came. */
int graph_add_origins(struct graph *g, const struct version_view *view);

/* Adds the edges by which the lines of a source spread. */
int graph_add_descendants(struct graph *g, const struct source_spec *spec);

/* Call this once, after adding to the graph and before reading it. */
void graph_finish(struct graph *g);
void graph_release(struct graph *g);

#endif
