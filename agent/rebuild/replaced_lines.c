#include "agent/rebuild/replaced_lines.h"

/* Lines that one version put in the place of others. */
struct replacement {
	size_t first, end, old_first, old_end;
	bool was_replaced; /* all of the old ones, by the stained lines */
	bool offered;
};

/* One file of a version against the version before. */
struct difference {
	const struct file_view *new, *old;
	VEC(struct replacement) hunks;
	struct table carried; /* the lines that others are moves or edits of */
};

static void difference_free(void *value)
{
	struct difference *d = value;

	table_release(&d->carried, NULL);
	free(d->hunks.v);
	free(d);
}

void replaced_lines_release(struct replaced_lines *o)
{
	table_release(&o->diffs, difference_free);
	table_release(&o->done, NULL);
}

static struct line_run run_of(const struct file_view *sheet, size_t line)
{
	return linemap_line(&sheet->page->state.map, sheet->file, line);
}

static bool is_orphan(const struct difference *d, size_t line)
{
	struct line_id born = file_view_first_written(d->old, line);

	return !table_get(&d->carried, KEY(born));
}

/*
 * Where clean lines came as well, they may be what replaced the old ones. One
 * stained line in a rewritten page must not bring all of the old page back.
 */
static void add_hunk(struct difference *d, struct replacement h)
{
	size_t clean = 0, stained = 0, orphans = 0;

	for (size_t i = h.first; i < h.end; i++) {
		struct line_run run = run_of(d->new, i);

		if (run.birth != BIRTH_NEW)
			table_add(&d->carried, KEY(run.from));
		if (d->new->stained[i])
			stained++;
		else
			clean += run.birth == BIRTH_NEW &&
				 span_trim(d->new->lines.v[i]).n;
	}
	for (size_t i = h.old_first; i < h.old_end; i++)
		orphans += is_orphan(d, i) && span_trim(d->old->lines.v[i]).n;
	h.was_replaced = !clean || orphans <= stained;
	if (h.first < h.end)
		PUSH(d->hunks, h);
}

static void find_hunks(struct difference *d)
{
	size_t *pairs = diff_pair(&d->old->lines, &d->new->lines);
	struct replacement h = { 0 };

	for (; h.end <= d->new->lines.n; h.end++) {
		h.old_end = h.end < d->new->lines.n ? pairs[h.end]
						    : d->old->lines.n;
		if (h.old_end == DIFF_NONE)
			continue;
		add_hunk(d, h);
		h.first = h.end + 1;
		h.old_first = h.old_end + 1;
	}
	free(pairs);
}

static const struct difference *difference_of(struct replaced_lines *o,
					      const struct file_view *sheet)
{
	const int64_t key[] = { sheet->page->version.number,
				(int64_t)sheet->file };
	struct difference *d = table_get(&o->diffs, KEY(key));

	if (d)
		return d;
	d = xcalloc(1, sizeof(*d));
	d->new = sheet;
	d->old = revoked_lines_view(o->revoked_lines, key[0] - 1,
				    view_file(sheet->page, sheet->file));
	if (d->old)
		find_hunks(d);
	table_put(&o->diffs, KEY(key), d);
	return d;
}

static int locate(const void *line, const void *hunk)
{
	const struct replacement *h = hunk;
	size_t at = *(const size_t *)line;

	return at < h->first ? -1 : at >= h->end;
}

static void offer(struct replaced_lines *o, const struct file_view *sheet,
		  size_t line)
{
	struct line_id born;

	if (!sheet || line >= sheet->lines.n)
		return;
	born = file_view_first_written(sheet, line);
	if (sheet->stained[line])
		replaced_lines_by(o, sheet, line);
	else if (table_add(&o->done, KEY(born)))
		o->take(o->context, sheet, line);
}

/* `edited` is the birthplace of the line that this one is an edit of. */
static void offer_hunk(struct replaced_lines *o, const struct difference *d,
		       struct replacement *h, size_t line,
		       struct line_id edited)
{
	size_t first = h->old_first, end = h->old_end;

	if (end - first == h->end - h->first) {
		first += line - h->first;
		end = first + 1;
	} else if (!h->was_replaced || h->offered) {
		return;
	}
	h->offered = true;
	for (size_t i = first; i < end; i++) {
		struct line_id born = file_view_first_written(d->old, i);

		if (is_orphan(d, i) || span_eq(KEY(born), KEY(edited)))
			offer(o, d->old, i);
	}
}

void replaced_lines_by(struct replaced_lines *o, const struct file_view *sheet,
		       size_t line)
{
	struct line_id born = file_view_first_written(sheet, line),
		       edited = { 0 };
	const struct difference *d;
	struct replacement *h = NULL;
	struct line_run run;

	if (!table_add(&o->done, KEY(born)) ||
	    !(sheet = revoked_lines_view_at(o->revoked_lines, born)))
		return;
	run = run_of(sheet, born.line);
	if (run.birth == BIRTH_EDITED)
		edited = run.from;
	d = difference_of(o, sheet);
	if (d->hunks.n)
		h = bsearch(&born.line, d->hunks.v, d->hunks.n, sizeof(*h),
			    locate);
	if (h)
		offer_hunk(o, d, h, born.line, edited);
	if (edited.version)
		offer(o, revoked_lines_view_at(o->revoked_lines, edited),
		      edited.line);
}
