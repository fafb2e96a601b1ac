#include "agent/cli/cells.h"
#include "agent/cli/command.h"
#include "agent/cli/operands.h"
#include "agent/lineage/answers.h"

#define ROUTE_END 4

/* The skills between, from the nearest. A long way loses its middle. */
static void cell_route(struct grid *g, const struct hop *path)
{
	const struct hop **hops = hop_list(path);
	size_t n = path->count - 1;
	struct buf text = { 0 };

	for (size_t i = 0; i < n; i++)
		if (i < ROUTE_END || n - i <= ROUTE_END)
			buf_addf(&text, "%s%s", i ? " <- " : "through ",
				 hops[i]->origin.source->locator);
		else if (i == ROUTE_END)
			buf_adds(&text, " <- ...");
	grid_text(g, DIM, buf_span(&text));
	buf_release(&text);
	free(hops);
}

static void fingerprint(struct invocation *in, const struct version_view *page,
			const struct trace *t)
{
	const struct version *v = &page->version;
	struct grid g = { .indent = 2 };
	struct buf writer = { 0 };

	format_writer(&writer, &page->attribution.writer);
	output_line(&in->out, BOLD, "%s@%lld, %s %s, %s", v->name,
		    (long long)v->number, change_name(v->change),
		    output_time(v->time).s, buf_str(&writer));
	EACH (traced, *t) {
		const struct hop *path = traced->path;

		cells_source(&g, path->origin.source, path->link,
			     path->evidence, 0);
		grid_cell(&g, PLAIN, "%zu line%s", traced->lines,
			  plural((int64_t)traced->lines));
		cell_route(&g, path);
		grid_end_row(&g);
	}
	grid_print(&g, &in->out);
	if (!t->n)
		output_line(&in->out, DIM, "  no source found");
	if (flag(in, "weak") && page->attribution.unlisted)
		output_line(&in->out, DIM,
			    "  and %lld more that the writer saw earlier",
			    (long long)page->attribution.unlisted);
	print_limits(&in->out, &t->limits);
	buf_release(&writer);
}

static enum status run(struct invocation *in)
{
	struct lineage l = { .store = in->store, .weak = flag(in, "weak") };
	const struct version_view *page;
	struct version v;
	struct trace t;
	int rc;

	if (operand_existing(in->store, in->operands[0], &v) < 0)
		return STATUS_FAILED;
	page = lineage_view(&l, v.skill, v.number);
	rc = trace_version(&t, &l, page);
	if (rc == 0 && in->json)
		answer_trace(in->json, page, &t);
	else if (rc == 0)
		fingerprint(in, page, &t);
	trace_release(&t);
	lineage_release(&l);
	version_release(&v);
	return rc < 0 ? STATUS_FAILED : STATUS_FINE;
}

const struct command trace_command = {
	.name = "trace",
	.operands = "SKILL[@N]",
	.summary =
		"list the sources that a skill holds, through other skills too",
	.min = 1,
	.max = 1,
	.run = run,
	.flags = { { "weak", NULL, "also follow what the writers merely saw",
		     0 } },
	.reports = true,
	.queries = true,
};
