#include "agent/attribute/line_writers.h"

/* In place of a session: the line shows nothing, or there is no such line. */
#define UNDECIDED (-1)

/* The state of line_writers_name(). */
struct namer {
	struct citer *citer;
	const struct authorship *authors;
	struct map numbers; /* of the cowriters, by their sessions */
};

/* The session that wrote a line, or 0 if it is unknown. */
static int64_t session_of(const struct namer *n, size_t line)
{
	const struct query *q = &n->citer->delta->query;
	const struct call_write *c = authorship_call(n->authors, line);

	if (c)
		return c->session;
	return n->authors->lines[line].older || query_words(q, line) > 1
		       ? 0
		       : UNDECIDED;
}

/* A blank line, a fence or one word goes with the added lines around it. */
static int64_t session_between(const struct namer *n, int64_t above,
			       int64_t below)
{
	if (above == UNDECIDED && below == UNDECIDED)
		return n->citer->delta->version.change == CHANGE_FOUND
			       ? 0
			       : n->authors->last->session;
	if (above == UNDECIDED || below == UNDECIDED)
		return MAX(above, below);
	return above == below ? above : 0;
}

/* Among old lines, a call with exact hunks says nothing of a line beside it. */
static int64_t session_beside(const struct namer *n, size_t line)
{
	return n->citer->delta->version.change == CHANGE_FOUND &&
			       n->authors->lines[line].exact
		       ? UNDECIDED
		       : session_of(n, line);
}

static void name_lines(struct namer *n, struct line_range range,
		       int64_t session)
{
	struct attribution *a = &n->citer->result;
	struct other_lines *last =
		a->others.n ? &a->others.v[a->others.n - 1] : NULL;
	uint64_t none = 0, *number = &none;

	if (session == n->authors->last->session || !range.count)
		return;
	if (session)
		number = map_at(&n->numbers, (uint64_t)session);
	if (session && !*number) {
		struct writer w = { 0 };

		session_get(n->citer->recorder->store, session, &w);
		w.recovered = a->writer.recovered;
		PUSH(a->cowriters, w);
		*number = a->cowriters.n;
	}
	if (last && last->writer == *number && last->range.file == range.file &&
	    last->range.line + last->range.count == range.line)
		last->range.count += range.count;
	else
		PUSH(a->others, (struct other_lines){ range, *number });
}

/* Names the delta's lines from `first` to `end`, which are adjacent. */
static void name_run(struct namer *n, size_t first, size_t end)
{
	const struct delta_line *lines = n->citer->delta->lines.v;
	int64_t above = UNDECIDED;

	for (size_t i = first, from = first; i <= end; i++) {
		int64_t here = i < end ? session_of(n, i) : UNDECIDED;
		int64_t beside = i < end ? session_beside(n, i) : UNDECIDED;

		if (i < end && here == UNDECIDED)
			continue;
		if (from < i)
			name_lines(n,
				   (struct line_range){ lines[from].file,
							lines[from].line,
							i - from },
				   session_between(n, above, beside));
		if (i < end)
			name_lines(n,
				   (struct line_range){ lines[i].file,
							lines[i].line, 1 },
				   here);
		above = beside;
		from = i + 1;
	}
}

static void name_file(struct namer *n, const struct delta_file *f)
{
	const struct delta *d = n->citer->delta;
	size_t file = (size_t)(f->file - d->after.tree.v);
	size_t total = file_map_lines(&d->after.map.v[file]);
	size_t read = f->first < f->end ? d->lines.v[f->end - 1].line + 1 : 0;

	for (size_t i = f->first, end = i; i < f->end; i = end) {
		while (end < f->end &&
		       d->lines.v[end].line - d->lines.v[i].line == end - i)
			end++;
		name_run(n, i, end);
	}
	/* Lines past the limit were not examined, and may be old. */
	if (d->version.change == CHANGE_FOUND && read < total)
		name_lines(n, (struct line_range){ file, read, total - read },
			   0);
}

static int by_line(const void *pa, const void *pb)
{
	const struct line_range *a = &((const struct other_lines *)pa)->range;
	const struct line_range *b = &((const struct other_lines *)pb)->range;

	return a->file != b->file ? COMPARE(a->file, b->file)
				  : COMPARE(a->line, b->line);
}

void line_writers_name(struct citer *citer, const struct authorship *authors)
{
	struct namer n = { citer, authors, { 0 } };

	if (!authors->last || !authors->lines)
		return;
	EACH (f, citer->delta->files)
		if (f->file)
			name_file(&n, f);
	SORT(citer->result.others, by_line);
	map_release(&n.numbers);
}
