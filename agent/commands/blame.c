#include "agent/lineage/blame.h"
#include "agent/cli/cells.h"
#include "agent/cli/command.h"
#include "agent/cli/operands.h"
#include "agent/cli/version_log.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/text/mask.h"

/* The width of a locator on a terminal. `trace` and --json do not cut it. */
#define LOCATOR_WIDTH 36

#define TEXT_COLUMN 6

struct blame_result {
	struct lineage *lineage;
	const struct version_view *view;
	const struct tree_file *file;
	struct blame blame;
	struct explainer *explainer; /* with --why; else NULL */
};

/* Adds a row with only a remark, under the line's text. Empties `text`. */
static void row_remark(struct grid *g, struct buf *text)
{
	for (int i = 0; i < TEXT_COLUMN; i++)
		grid_text(g, PLAIN, span_of(""));
	grid_buf(g, DIM, text);
	grid_end_row(g);
}

static void rows_explanation(struct grid *g, struct explainer *e,
			     struct span line, const struct origin *o)
{
	struct buf text = { 0 };
	struct explanation x;

	explain_origin(&x, e, line, o);
	if (x.shared.n || o->hidden)
		buf_addf(&text, "  shares %d%%", o->score);
	if (o->hidden)
		buf_addf(&text, ", with %zu phrase%s rare in the whole store",
			 o->rare_phrases, plural((int64_t)o->rare_phrases));
	EACH (part, x.shared)
		buf_addf(&text, "%s \"%s\"", part == x.shared.v ? ":" : ",",
			 *part);
	if (text.n)
		row_remark(g, &text);
	if (x.missing)
		buf_addf(&text, "  no quotation: %s", x.missing);
	else
		buf_addf(&text, "  > %s", buf_str(&x.passage));
	if (!x.repeated)
		row_remark(g, &text);
	explanation_release(&x);
	buf_release(&text);
}

/* A column without any text takes no room. */
static void cell_commit(struct grid *g, const struct commit *c)
{
	struct buf text = { 0 };

	if (c)
		commit_format(&text, c);
	grid_buf(g, CYAN, &text);
}

static void rows_line(struct grid *g, struct store *s,
		      const struct blamed_line *line, size_t number,
		      size_t width, struct explainer *e)
{
	size_t i = 0;

	do {
		const struct origin *o =
			i < line->origins.n ? &line->origins.v[i] : NULL;

		grid_cell(g, YELLOW, i ? "%.0d" : "@%d",
			  i ? 0 : (int)line->written->version.number);
		cell_commit(g, i ? NULL : line->commit);
		if (o) {
			cells_source(g, s, o->source, o->link, o->evidence,
				     width);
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
			rows_explanation(g, e, line->text, o);
	} while (++i < line->origins.n);
}

static int oldest_first(const void *pa, const void *pb)
{
	const struct version *a =
		&(*(const struct version_view *const *)pa)->version;
	const struct version *b =
		&(*(const struct version_view *const *)pb)->version;

	return a->number != b->number ? COMPARE(a->number, b->number)
				      : COMPARE(a->seq, b->seq);
}

/* The most ranges of lines that are listed for one writer. */
#define RANGES_MAX 6

static bool is_by(const struct blamed_line *line,
		  const struct version_view *view, const struct writer *w)
{
	return line->written == view && line->writer == w && !line->brought;
}

/* Adds the lines that are by one of the version's writers, as in "5-7, 12". */
static void format_lines(struct buf *out, const struct blame *b,
			 const struct version_view *view,
			 const struct writer *w)
{
	size_t ranges = 0;

	for (size_t i = 0, end; i < b->lines.n; i = end + 1) {
		for (end = i;
		     end < b->lines.n && is_by(&b->lines.v[end], view, w);)
			end++;
		if (end == i)
			continue;
		if (ranges++ == RANGES_MAX) {
			buf_adds(out, ", ...");
			break;
		}
		buf_addf(out, ranges > 1 ? ", %zu" : "%zu", i + 1);
		if (end > i + 1)
			buf_addf(out, "-%zu", end);
	}
}

/* If not all of a version's lines are its writer's, says whose they are. */
static void rows_writers(struct grid *g, const struct blame *b,
			 const struct version_view *view)
{
	VEC(const struct writer *) writers = { 0 };
	struct buf text = { 0 };

	EACH (line, b->lines) {
		bool listed = line->written != view || line->brought;

		EACH (w, writers)
			listed |= *w == line->writer;
		if (!listed)
			PUSH(writers, line->writer);
	}
	if (writers.n == 1 && writers.v[0] == &view->attribution.writer)
		writers.n = 0;
	EACH (w, writers) {
		for (int i = 0; i < 3; i++)
			grid_text(g, PLAIN, span_of(""));
		buf_adds(&text, "  ");
		format_writer(&text, *w);
		buf_adds(&text, ": ");
		format_lines(&text, b, view, *w);
		grid_buf(g, (*w)->harness ? CYAN : DIM, &text);
		grid_end_row(g);
	}
	free(writers.v);
}

/* Who wrote a version that some line names, and when and where. */
static void row_version(struct grid *g, const struct blame_result *r,
			const struct version_view *view)
{
	const struct attribution *a = &view->attribution;
	const struct version *v = &view->version;
	struct buf text = { 0 };
	struct commit commit;

	grid_cell(g, YELLOW, "@%lld", (long long)v->number);
	grid_cell(g, DIM, "%s", output_time(v->time).s);
	grid_cell(g, PLAIN, "%s", version_change_name(v));
	commit_get(r->lineage->store, v, &commit);
	format_provenance(&text, &a->writer, &commit, &a->brought_by);
	if (v->skill != r->view->version.skill) {
		buf_adds(&text, ", in ");
		path_abbreviate(&text, v->path);
	}
	grid_buf(g, a->writer.harness || commit.id ? CYAN : DIM, &text);
	grid_end_row(g);
	rows_writers(g, &r->blame, view);
	commit_release(&commit);
}

static void print(struct output *out, const struct blame_result *r)
{
	struct grid g = { .right = 1 << (TEXT_COLUMN - 1) };
	VEC(const struct version_view *) views = { 0 };

	for (size_t i = 0; i < r->blame.lines.n; i++) {
		rows_line(&g, r->lineage->store, &r->blame.lines.v[i], i + 1,
			  out->terminal ? LOCATOR_WIDTH : 0, r->explainer);
		PUSH(views, r->blame.lines.v[i].written);
	}
	grid_print(&g, out);

	SORT(views, oldest_first);
	EACH (view, views)
		if (view == views.v || *view != view[-1])
			row_version(&g, r, *view);
	buf_adds(&out->text, views.n ? "\n" : "");
	grid_print(&g, out);
	EACH (line, r->blame.lines)
		if (line->commit) {
			output_line(
				out, DIM, "commits are of %s",
				line->commit->repository
					? line->commit->repository
					: "a repository that was forgotten");
			break;
		}
	print_limits(out, r->lineage->store, &r->blame.limits);
	free(views.v);
}

static void encode_explanation(json_object *o, struct explainer *e,
			       struct span line, const struct origin *origin)
{
	struct explanation x;

	explain_origin(&x, e, line, origin);
	o = json_set_object(o, "why");
	json_set_strings(o, "shared", &x.shared);
	json_set_str(o, "passage", x.missing ? NULL : buf_str(&x.passage));
	json_set_str(o, "missing", x.missing);
	json_set_str(o, "transcript", origin->source->transcript);
	explanation_release(&x);
}

static void encode(json_object *o, const struct blame_result *r)
{
	const struct blame *b = &r->blame;
	json_object *lines;
	bool partial = false;

	version_describe_name(o, &r->view->version);
	json_set_str(o, "file", r->file->path);
	lines = json_set_array(o, "lines");
	EACH (line, b->lines) {
		const struct attribution *a = &line->written->attribution;
		json_object *item = json_add_object(lines), *origins;

		json_set_int(item, "line", line - b->lines.v + 1);
		json_set(item, "text", json_string(line->text));
		json_set_int(item, "version", line->written->version.number);
		writer_encode(json_set_object(item, "writer"), line->writer);
		brought_by_describe(item,
				    line->brought ? &a->brought_by : NULL);
		commit_describe(item, line->commit);
		partial |= a->partial;
		origins = json_set_array(item, "origins");
		EACH (origin, line->origins) {
			json_object *added = origin_describe(origins, origin);

			describe_source_path(added, r->lineage->store,
					     origin->source->skill);
			if (r->explainer)
				encode_explanation(added, r->explainer,
						   line->text, origin);
		}
	}
	json_set_bool(o, "partial", partial);
	limits_met_describe(o, &b->limits);
}

/*
 * Masks the file as a whole, since a private key spans lines. The lines then
 * borrow from `masked`.
 */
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

static enum status run(struct invocation *in)
{
	struct lineage l;
	struct explainer explainer = { 0 };
	struct blame_result r = { .lineage = &l };
	struct buf masked = { 0 };
	struct version v;
	char *name;
	int rc;

	if (operand_existing(in->store, in->operands[0], &v) < 0)
		return STATUS_FAILED;
	lineage_init(&l, in->store);
	l.weak = flag(in, "weak");
	r.view = lineage_view(&l, v.skill, v.number);
	name = operand_file_name(&v, in->operands, in->count);
	if (!l.damaged)
		r.file = operand_file(&v, &r.view->files.tree, name);
	rc = r.file ? blame_file(&r.blame, &l, r.view, r.file) : -1;
	if (rc == 0 && r.blame.lines.n == 1 &&
	    span_has(span_trim(r.blame.lines.v[0].text), "\r"))
		log_note("the lines of '%s' end in CR alone, so they count as "
			 "one",
			 name);
	if (rc == 0)
		blame_commits(&r.blame, &l, r.view, r.file,
			      in->settings.strict);
	if (rc == 0 && flag(in, "mask"))
		mask_lines(&r.blame, &masked);
	if (rc == 0 && flag(in, "why")) {
		r.explainer = &explainer;
		rc = explainer_open(&explainer, &l, &in->settings);
	}
	if (rc == 0)
		OUTPUT_RESULT(in, &r, print, encode);
	explainer_close(&explainer);
	blame_release(&r.blame);
	buf_release(&masked);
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
