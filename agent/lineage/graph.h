/* Lineage as sources and skills, with an edge wherever lines were taken. */
#ifndef LINEAGE_GRAPH_H
#define LINEAGE_GRAPH_H

#include "agent/lineage/descendants.h"

struct vertex {
	enum source_kind kind;
	char *label; /* a locator, or the name that a skill has now */
	char *path;  /* of a recorded skill; else NULL */
	bool removed;
	bool once; /* it no longer holds the source that was asked for */
	size_t first, end; /* the edges from it */
	bool has_origin;   /* an edge leads to it */
};

/* The grades are those of its best line. */
struct edge {
	size_t from, to;
	enum link link;
	enum evidence evidence;
};

struct graph {
	struct lineage *l;
	VEC(struct vertex) nodes;
	VEC(struct edge) edges;
	struct map node_index, edge_index; /* each counted from 1 */
};

void graph_init(struct graph *g, struct lineage *l);

/* Each returns -1 if the record is damaged. This adds all that skills hold now.
 */
int graph_add_all(struct graph *g);

/* Where the lines of a version come from. */
int graph_add_origins(struct graph *g, const struct version_view *page);

/* Where the lines of a source went. */
int graph_add_descendants(struct graph *g,
			  const struct source_spec *source_spec);

/* Call it once, after adding and before reading. */
void graph_finish(struct graph *g);
void graph_release(struct graph *g);

#endif
