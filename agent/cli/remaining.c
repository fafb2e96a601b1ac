#include "agent/cli/remaining.h"

#include "agent/cli/grid.h"
#include "scanner/base/path.h"

#define ROWS_SHOWN 20

static void add_holder(struct grid *g, const struct remaining_item *holder)
{
	struct buf text = { 0 };

	path_abbreviate(&text, holder->path);
	grid_buf(g, RED, &text);
	EACH (name, holder->harnesses)
		buf_addf(&text, "%s%s", text.n ? ", " : "", *name);
	if (!text.n)
		buf_adds(&text, "no known harness");
	grid_buf(g, DIM, &text);
	grid_text(g, PLAIN, span_of(holder->reason));
	grid_end_row(g);
}

static void add_unseen(struct grid *g, const struct unseen_place *place)
{
	struct buf text = { 0 };

	path_abbreviate(&text, place->path);
	grid_buf(g, YELLOW, &text);
	grid_text(g, PLAIN, span_of(place->reason));
	grid_end_row(g);
}

static void print_list(struct output *out, const char *title, struct grid *g,
		       size_t n)
{
	if (n)
		output_line(out, BOLD, "%s", title);
	g->indent = 2;
	grid_print(g, out);
	output_more(out, n, ROWS_SHOWN);
}

void print_remaining(struct output *out, const struct remaining *r,
		     bool preview)
{
	struct grid g = { 0 };

	for (size_t i = 0; i < MIN(r->holders.n, ROWS_SHOWN); i++)
		add_holder(&g, &r->holders.v[i]);
	print_list(out, preview ? "Would remain:" : "Remaining:", &g,
		   r->holders.n);
	for (size_t i = 0; i < MIN(r->unseen.n, ROWS_SHOWN); i++)
		add_unseen(&g, &r->unseen.v[i]);
	print_list(out, "Could not look at:", &g, r->unseen.n);
}

static void add_clause(struct buf *out, size_t n, const char *noun,
		       const char *rest)
{
	if (n)
		buf_addf(out, "%s%zu %s%s %s", out->n ? "; " : "", n, noun,
			 plural((int64_t)n), rest);
}

void format_remaining(struct buf *out, const struct remaining *r, bool preview)
{
	add_clause(out, r->holders.n, "holder",
		   preview ? "could still be loaded" : "can still be loaded");
	add_clause(out, r->undecided.n, "item",
		   r->undecided.n == 1 ? "is unresolved" : "are unresolved");
	add_clause(out, r->unseen.n, "place", "could not be looked at");
}
