#include "agent/lineage/trace.h"
#include "agent/cli/cells.h"
#include "agent/cli/command.h"
#include "agent/cli/operands.h"

/* The skills that are named at each end of a long route. */
#define ROUTE_END 4

struct trace_result {
	struct store *store;
	const struct version_view *view;
	struct trace trace;
	bool weak;
};

/* Names the skills between the version and the source, the nearest first. */
static void cell_route(struct grid *g, struct store *s, const struct hop *path)
{
	const struct hop **hops = hop_list(path);
	size_t n = path->count - 1;
	struct buf text = { 0 };

	for (size_t i = 0; i < n; i++)
		if (i < ROUTE_END || n - i <= ROUTE_END) {
			buf_adds(&text, i ? " <- " : "through ");
			label_source(&text, s, hops[i]->origin.source);
		} else if (i == ROUTE_END) {
			buf_adds(&text, " <- ...");
		}
	grid_buf(g, DIM, &text);
	free(hops);
}

static void print(struct output *out, const struct trace_result *r)
{
	const struct trace *t = &r->trace;
	const struct version *v = &r->view->version;
	struct grid g = { .indent = 2 };
	struct buf label = { 0 }, writer = { 0 };

	label_version(&label, r->store, v);
	format_writer(&writer, &r->view->attribution.writer);
	output_line(out, BOLD, "%s, %s %s, %s", buf_str(&label),
		    version_change_name(v), output_time(v->time).s,
		    buf_str(&writer));
	EACH (source, *t) {
		const struct hop *path = source->path;

		cells_source(&g, r->store, path->origin.source, path->link,
			     path->evidence, 0);
		grid_cell(&g, PLAIN, "%zu line%s", source->lines,
			  plural((int64_t)source->lines));
		cell_route(&g, r->store, path);
		grid_end_row(&g);
	}
	grid_print(&g, out);
	if (!t->n)
		output_line(out, DIM, "  no source found");
	if (r->weak && r->view->attribution.unlisted)
		output_line(out, DIM,
			    "  and %lld more that the writer saw earlier",
			    (long long)r->view->attribution.unlisted);
	print_limits(out, r->store, &t->limits);
	buf_release(&label);
	buf_release(&writer);
}

static void encode(json_object *o, const struct trace_result *r)
{
	json_object *sources;

	version_describe_name(o, &r->view->version);
	version_describe_writer(o, &r->view->version,
				&r->view->attribution.writer);
	sources = json_set_array(o, "sources");
	EACH (source, r->trace) {
		const struct hop *path = source->path, *via = path->before;
		json_object *item = cited_describe(sources, path->origin.source,
						   path->link, path->evidence);

		describe_source_path(item, r->store,
				     path->origin.source->skill);
		json_set_int(item, "lines", (int64_t)source->lines);
		json_set_int(item, "hops", (int64_t)path->count);
		json_set_str(item, "via",
			     via ? via->origin.source->locator : NULL);
		hop_describe_route(item, path);
	}
	limits_met_describe(o, &r->trace.limits);
}

static enum status run(struct invocation *in)
{
	struct trace_result r = { .store = in->store,
				  .weak = flag(in, "weak") };
	struct lineage l;
	struct version v;
	int rc;

	if (operand_existing(in->store, in->operands[0], &v) < 0)
		return STATUS_FAILED;
	lineage_init(&l, in->store);
	l.weak = r.weak;
	r.view = lineage_view(&l, v.skill, v.number);
	rc = trace_version(&r.trace, &l, r.view);
	if (rc == 0)
		OUTPUT_RESULT(in, &r, print, encode);
	trace_release(&r.trace);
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
