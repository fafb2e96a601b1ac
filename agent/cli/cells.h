/* How parts of the record look in a grid, the same in every command. */
#ifndef CLI_CELLS_H
#define CLI_CELLS_H

#include "agent/cli/grid.h"
#include "agent/lineage/limits.h"
#include "agent/store/coverage.h"
#include "agent/store/label.h"
#include "agent/store/link.h"

/* Adds the harness and a short session id, or "writer unknown". */
void format_writer(struct buf *out, const struct writer *w);

/* The label is "GAP", "POLLING" or such; the text is "PATH: what happened". */
const char *gap_label(const struct gap *gap);
void format_gap(struct buf *out, const struct gap *gap);

void cell_writer(struct grid *g, const struct writer *w);

/* Adds kind, locator and grades. A `width` above 0 limits the locator. */
void cells_source(struct grid *g, struct store *s, const struct cited *source,
		  enum link link, enum evidence evidence, size_t width);

/* The version and line that a hop leads to. */
void cell_citing_skill(struct grid *g, struct store *s, const struct hop *hop);

/* Adds rows to a log, for the links that came and went during a version. */
void rows_links(struct grid *g, const struct version *v,
		const struct link_history *changes);

/* Prints a line for each limit and version, and counts those past the third. */
void print_limits(struct output *out, struct store *s,
		  const struct limits_met *m);

#endif
