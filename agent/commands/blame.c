#include "agent/cli/cells.h"
#include "agent/cli/command.h"
#include "agent/cli/operands.h"
#include "agent/lineage/answers.h"
#include "scanner/text/mask.h"

/* On a terminal. `trace` and --json have them whole. */
#define LOCATOR_WIDTH 36

#define TEXT_COLUMN 5

/* Goes in the column of the text, and empties `text`. */
static void add_remark(struct grid *g, struct buf *text)
{
	for (int i = 0; i < TEXT_COLUMN; i++)
		grid_text(g, PLAIN, span_of(""));
	grid_text(g, DIM, buf_span(text));
	grid_end_row(g);
	buf_resize(text, 0);
}

static void add_why(struct grid *g, struct explainer *e, struct span line,
		    const struct origin *o)
{
	struct buf text = { 0 };
	struct why w;

	why_find(&w, e, line, o);
	if (w.shared.n || o->hidden)
		buf_addf(&text, "  shares %d%%", o->score);
	if (o->hidden)
		buf_addf(&text, ", with %zu phrase%s rare in the whole store",
			 o->rare, plural((int64_t)o->rare));
	EACH (part, w.shared)
		buf_addf(&text, "%s \"%s\"", part == w.shared.v ? ":" : ",",
			 *part);
	if (text.n)
		add_remark(g, &text);
	if (w.missing)
		buf_addf(&text, "  no quotation: %s", w.missing);
	else
		buf_addf(&text, "  > %s", buf_str(&w.passage));
	if (!w.repeated)
		add_remark(g, &text);
	why_release(&w);
	buf_release(&text);
}

static void add_line(struct grid *g, const struct blamed *line, size_t number,
		     size_t width, struct explainer *e)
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
		if (o && e && o->link != LINK_CONTEXT)
			add_why(g, e, line->text, o);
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
		const struct version_view *p = lineage_view(l, skill, *number);

		if (number > numbers.v && *number == number[-1])
			continue;
		grid_cell(&g, YELLOW, "@%lld", (long long)*number);
		grid_cell(&g, DIM, "%s", output_time(p->version.time).s);
		grid_cell(&g, PLAIN, "%s", change_name(p->version.change));
		cell_writer(&g, &p->attribution.writer);
		grid_end_row(&g);
	}
	buf_adds(&out->text, numbers.n ? "\n" : "");
	grid_print(&g, out);
	free(numbers.v);
}

/* All at once, since a private key spans lines. They then borrow `masked`. */
static void mask_lines(struct blame *b, struct buf *masked)
{
	struct buf text = { 0 };
	struct span rest;

	EACH (line, b->lines) {
		buf_add(&text, line->text);
		buf_addc(&text, '\n');
	}
	mask_secrets(masked, buf_span(&text));
	rest = buf_span(masked);
	EACH (line, b->lines)
		span_cut(&rest, '\n', &line->text);
	buf_release(&text);
}

static int fingerprint(struct invocation *in, struct lineage *l,
		       const struct version_view *page,
		       const struct tree_file *file)
{
	struct grid g = { .right = 1 << 4 };
	struct explainer explainer = { 0 };
	struct explainer *e = flag(in, "why") ? &explainer : NULL;
	struct buf masked = { 0 };
	struct blame b;
	int rc = blame_file(&b, l, page, file);

	if (flag(in, "mask"))
		mask_lines(&b, &masked);
	if (rc == 0 && e)
		rc = explainer_open(e, l, &in->settings);
	if (rc == 0 && in->json) {
		answer_subject(in->json, &page->version);
		json_set_str(in->json, "file", file->path);
		answer_blame(in->json, l, page, &b, e);
	} else if (rc == 0) {
		for (size_t i = 0; i < b.lines.n; i++)
			add_line(&g, &b.lines.v[i], i + 1,
				 in->out.terminal ? LOCATOR_WIDTH : 0, e);
		grid_print(&g, &in->out);
		print_versions(&in->out, l, page->version.skill, &b);
		print_limits(&in->out, &b.limits);
	}
	explainer_close(&explainer);
	blame_release(&b);
	buf_release(&masked);
	return rc;
}

static enum status run(struct invocation *in)
{
	struct lineage l = { .store = in->store, .weak = flag(in, "weak") };
	const struct tree_file *file = NULL;
	const struct version_view *page;
	struct version v;
	char *name;
	int rc;

	if (operand_existing(in->store, in->operands[0], &v) < 0)
		return STATUS_FAILED;
	page = lineage_view(&l, v.skill, v.number);
	name = operand_file_name(&v, in->operands, in->count);
	if (!l.damaged)
		file = operand_file(&v, &page->state.tree, name);
	rc = file ? fingerprint(in, &l, page, file) : -1;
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
	.flags = { { "weak", NULL, "also show what the writer merely saw", 0 },
		   { "why", NULL, "show what is shared, and quote the source",
		     0 },
		   { "mask", NULL, "hide what looks like a secret", 0 } },
	.reports = true,
	.queries = true,
};
