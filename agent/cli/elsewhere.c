#include "agent/cli/elsewhere.h"

#include "agent/cli/grid.h"
#include "scanner/base/path.h"

/* Rows of each kind, and paths in a row. */
#define ROWS_SHOWN 10
#define PATHS_SHOWN 2

/* Of a revision that is a commit's id. */
#define ID_DIGITS 12
#define ID_LENGTH 40

static void add_paths(struct buf *text, const struct strings *paths)
{
	for (size_t i = 0; i < MIN(paths->n, PATHS_SHOWN); i++)
		buf_addf(text, "%s%s", i ? ", " : "", paths->v[i]);
	if (paths->n > PATHS_SHOWN)
		buf_addf(text, " and %zu more", paths->n - PATHS_SHOWN);
}

static void add_row(struct grid *g, const struct holding *h)
{
	const char *where = h->source	   ? h->source
			    : h->work_tree ? h->work_tree
					   : h->repository;
	struct span revision = span_of(h->revision);
	struct buf text = { 0 };

	grid_cell(g, PLAIN, "%s", elsewhere_kind_name(h->kind));
	buf_adds(&text, h->kind == ELSEWHERE_INDEX ? "(staged)" : h->name);
	if (h->kind == ELSEWHERE_BRANCH && h->work_tree)
		buf_adds(&text, " (checked out)");
	if (revision.n) {
		buf_addc(&text, '@');
		buf_add(&text, revision.n == ID_LENGTH
				       ? span_take(revision, ID_DIGITS)
				       : revision);
	}
	grid_buf(g, YELLOW, &text);
	if (where)
		path_abbreviate(&text, where);
	grid_buf(g, PLAIN, &text);
	add_paths(&text, &h->paths);
	if (h->presumed)
		buf_adds(&text, " (as installed; upstream not seen)");
	grid_buf(g, DIM, &text);
	grid_end_row(g);
}

static void print_holdings(struct output *out, const struct elsewhere *list)
{
	size_t counts[ELSEWHERE_KINDS] = { 0 }, shown = 0;
	struct grid g = { .indent = 2 };
	bool checked_out = false;

	output_line(out, YELLOW, "These would bring it back:");
	EACH (h, *list) {
		checked_out |= h->work_tree != NULL;
		if (counts[h->kind]++ < ROWS_SHOWN) {
			add_row(&g, h);
			shown++;
		}
	}
	grid_print(&g, out);
	output_more(out, list->n, shown);
	if (checked_out)
		output_line(out, PLAIN,
			    "Stage and commit the removal, or 'git checkout .' "
			    "undoes it.");
	if (counts[ELSEWHERE_PACK])
		output_line(out, PLAIN,
			    "Do not update or reinstall such a pack until its "
			    "source is mended.");
}

static void print_unsearched(struct output *out, const struct elsewhere *list)
{
	size_t n = list->unsearched.n;

	for (size_t i = 0; i < MIN(n, ROWS_SHOWN); i++) {
		const struct repository_gap *u = &list->unsearched.v[i];
		struct buf name = { 0 };

		path_abbreviate(&name,
				u->repository ? u->repository : "repositories");
		output_line(out, YELLOW, "Not searched in full: %s: %s.",
			    buf_str(&name), u->reason);
		buf_release(&name);
	}
	output_more(out, n, ROWS_SHOWN);
}

void print_elsewhere(struct output *out, const struct elsewhere *list)
{
	if (list->n)
		print_holdings(out, list);
	print_unsearched(out, list);
}
