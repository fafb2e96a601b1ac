/* Text in aligned columns. All zeros is an empty grid. */
#ifndef CLI_GRID_H
#define CLI_GRID_H

#include "agent/cli/output.h"

#define GRID_COLUMNS 10

struct grid {
	VEC(struct cell {
		char *text; /* NULL ends a row */
		size_t width;
		enum colour colour;
	}) cells;
	unsigned right; /* a bit for each column that is aligned to the right */
	size_t indent;
};

/* Each escapes its text. The last cell of a row does not widen its column. */
void grid_cell(struct grid *g, enum colour colour, const char *fmt, ...)
	PRINTF(3, 4);
void grid_text(struct grid *g, enum colour colour, struct span text);

/* As grid_text(), and leaves `text` released and empty. */
void grid_buf(struct grid *g, enum colour colour, struct buf *text);

void grid_end_row(struct grid *g);

/* Prints the grid, and leaves it released and all zeros. */
void grid_print(struct grid *g, struct output *out);

#endif
