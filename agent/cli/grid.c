#include "agent/cli/grid.h"

#include <stdarg.h>

#include "scanner/base/utf8.h"

#define GUTTER 2

void grid_text(struct grid *g, enum colour colour, struct span text)
{
	struct buf safe = { 0 };
	size_t width;

	utf8_escape(&safe, text);
	width = utf8_width(buf_span(&safe));
	PUSH(g->cells, (struct cell){ buf_detach(&safe), width, colour });
}

void grid_buf(struct grid *g, enum colour colour, struct buf *text)
{
	grid_text(g, colour, buf_span(text));
	buf_release(text);
}

void grid_cell(struct grid *g, enum colour colour, const char *fmt, ...)
{
	struct buf text = { 0 };
	va_list ap;

	va_start(ap, fmt);
	buf_vaddf(&text, fmt, ap);
	va_end(ap);
	grid_buf(g, colour, &text);
}

void grid_end_row(struct grid *g)
{
	PUSH(g->cells, (struct cell){ 0 });
}

void grid_print(struct grid *g, struct output *out)
{
	size_t widths[GRID_COLUMNS] = { 0 }, column = 0, padding = g->indent;

	EACH (cell, g->cells) {
		if (cell->text && cell[1].text && column < GRID_COLUMNS)
			widths[column] = MAX(widths[column], cell->width);
		column = cell->text ? column + 1 : 0;
	}
	column = 0;
	EACH (cell, g->cells) {
		size_t width = column < GRID_COLUMNS ? widths[column] : 0;
		size_t slack = width - MIN(width, cell->width);
		bool right = column < GRID_COLUMNS && (g->right >> column & 1);

		if (!cell->text) {
			buf_addc(&out->text, '\n');
			column = 0;
			padding = g->indent;
			continue;
		}
		/* Padding waits for text, so that no line ends in spaces. */
		padding += right ? slack : 0;
		if (*cell->text) {
			buf_addf(&out->text, "%*s", (int)padding, "");
			output_paint(out, cell->colour, span_of(cell->text));
			padding = 0;
		}
		padding += (right ? 0 : slack) + (width ? GUTTER : 0);
		column++;
		free(cell->text);
	}
	free(g->cells.v);
	*g = (struct grid){ 0 };
}
