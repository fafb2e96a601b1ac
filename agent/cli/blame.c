#include "agent/cli/cells.h"
#include "agent/cli/command.h"
#include "agent/cli/subject.h"
#include "agent/lineage/answers.h"

/* On a terminal. `trace` and --json have them whole. */
#define LOCATOR_WIDTH 36

static void add_line(struct grid *g, const struct blamed *line, size_t number,
		     size_t width)
{
	size_t i = 0;

	do {
		const struct origin *o =
			i < line->origins.n ? &line->origins.v[i] : NULL;

		grid_cell(g, YELLOW, i ? "%.0d" : "@%d",
			  i ? 0 : (int)line->version);
		if (o) {
			cells_source(g, o->source, o->link, o->evidence, width);
		} else {
			grid_text(g, PLAIN, span_of(""));
			grid_text(g, DIM,
				  span_of(span_trim(line->text).n
						  ? "no source found"
						  : ""));
			grid_text(g, PLAIN, span_of(""));
		}
		grid_cell(g, DIM, "%.0zu", i ? 0 : number);
		grid_text(g, PLAIN, i ? span_of("") : line->text);
		grid_end_row(g);
	} while (++i < line->origins.n);
}

static int ascending(const void *a, const void *b)
{
	return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* Who wrote each of the versions that the lines name, and when. */
static void print_versions(struct output *out, struct lineage *l, int64_t skill,
			   const struct blame *b)
{
	VEC(int64_t) numbers = { 0 };
	struct grid g = { 0 };

	EACH (line, b->lines)
		PUSH(numbers, line->version);
	SORT(numbers, ascending);
	EACH (number, numbers) {
		const struct page *p = lineage_page(l, skill, *number);

		if (number > numbers.v && *number == number[-1])
			continue;
		grid_cell(&g, YELLOW, "@%lld", (long long)*number);
		grid_cell(&g, DIM, "%s", output_time(p->version.time).s);
		grid_cell(&g, PLAIN, "%s", change_name(p->version.change));
		cell_writer(&g, &p->attribution.writer);
		grid_cell(&g, RED, "%s",
			  p->attribution.partial ? "only its first 1 MiB of "
						   "added text was looked at"
						 : "");
		grid_end_row(&g);
	}
	buf_adds(&out->text, numbers.n ? "\n" : "");
	grid_print(&g, out);
	free(numbers.v);
}

static int print(struct invocation *in, struct lineage *l,
		 const struct page *page, const struct tree_file *file)
{
	struct grid g = { .right = 1 << 4 };
	struct blame b;
	int rc = blame_file(&b, l, page, file);

	if (rc == 0 && in->json) {
		answer_subject(in->json, &page->version);
		json_set_str(in->json, "file", file->path);
		answer_blame(in->json, l, page, &b);
	} else if (rc == 0) {
		for (size_t i = 0; i < b.lines.n; i++)
			add_line(&g, &b.lines.v[i], i + 1,
				 in->out.terminal ? LOCATOR_WIDTH : 0);
		grid_print(&g, &in->out);
		print_versions(&in->out, l, page->version.skill, &b);
	}
	blame_release(&b);
	return rc;
}

static enum status run(struct invocation *in)
{
	struct lineage l = { .store = in->store, .weak = flag(in, "weak") };
	const struct tree_file *file = NULL;
	const struct page *page;
	struct version v;
	char *name;
	int rc;

	if (subject_existing(in->store, in->operands[0], &v) < 0)
		return STATUS_FAILED;
	page = lineage_page(&l, v.skill, v.number);
	name = subject_file_name(&v, in->operands, in->count);
	if (!l.damaged)
		file = subject_file(&v, &page->state.tree, name);
	rc = file ? print(in, &l, page, file) : -1;
	free(name);
	lineage_release(&l);
	version_release(&v);
	return rc < 0 ? STATUS_FAILED : STATUS_FINE;
}

const struct command blame_command = {
	.name = "blame",
	.operands = "SKILL[@N] [FILE]",
	.summary = "show where each line came from",
	.min = 1,
	.max = 2,
	.run = run,
	.flags = { { "weak", NULL, "also show what the writer merely saw",
		     0 } },
	.reports = true,
	.queries = true,
};
