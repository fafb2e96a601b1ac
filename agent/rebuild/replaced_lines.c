#include "agent/rebuild/replaced_lines.h"

/* A hunk: the lines from `first` to `end` replaced some old ones. */
struct replacement {
	size_t first, end, old_first, old_end;
	bool by_revoked; /* the revoked lines replaced all of the old ones */
	bool emitted;
};

/* One file of a version against the version before. */
struct file_changes {
	const struct file_view *new, *old;
	VEC(struct replacement) hunks;
	struct table carried; /* old lines that were moved or edited */
};

static void changes_free(void *value)
{
	struct file_changes *d = value;

	table_release(&d->carried, NULL);
	free(d->hunks.v);
	free(d);
}

void replaced_lines_init(struct replaced_lines *r,
			 struct revoked_lines *revoked, replaced_fn *fn,
			 void *context)
{
	*r = (struct replaced_lines){ .revoked = revoked,
				      .fn = fn,
				      .context = context };
}

void replaced_lines_release(struct replaced_lines *r)
{
	table_release(&r->diffs, changes_free);
	table_release(&r->seen, NULL);
}

static struct line_run run_of(const struct file_view *fv, size_t line)
{
	return linemap_line(&fv->view->files.map, fv->file, line);
}

static bool was_removed(const struct file_changes *d, size_t line)
{
	struct line_id written = file_view_first_written(d->old, line);

	return !table_get(&d->carried, KEY(written));
}

/*
 * If the hunk has new clean lines too, those may be what replaced the old ones.
 * One revoked line in a rewritten file must not bring the whole old file back.
 */
static void add_hunk(struct file_changes *d, struct replacement h)
{
	size_t clean = 0, revoked = 0, removed = 0;

	for (size_t i = h.first; i < h.end; i++) {
		struct line_run run = run_of(d->new, i);

		if (run.change != LINE_NEW)
			table_add(&d->carried, KEY(run.from));
		if (d->new->revoked[i])
			revoked++;
		else
			clean += run.change == LINE_NEW &&
				 span_trim(d->new->lines.v[i]).n;
	}
	for (size_t i = h.old_first; i < h.old_end; i++)
		removed += was_removed(d, i) && span_trim(d->old->lines.v[i]).n;
	h.by_revoked = !clean || removed <= revoked;
	if (h.first < h.end)
		PUSH(d->hunks, h);
}

static void find_hunks(struct file_changes *d)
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

static const struct file_changes *changes_of(struct replaced_lines *r,
					     const struct file_view *fv)
{
	const struct version *v = &fv->view->version;
	const int64_t key[] = { v->skill, v->number, (int64_t)fv->file };
	struct file_changes *d = table_get(&r->diffs, KEY(key));

	if (d)
		return d;
	d = xcalloc(1, sizeof(*d));
	d->new = fv;
	d->old = revoked_lines_view(r->revoked, v->skill, v->previous,
				    view_file(fv->view, fv->file));
	if (d->old)
		find_hunks(d);
	table_put(&r->diffs, KEY(key), d);
	return d;
}

static int compare_hunk(const void *line, const void *hunk)
{
	const struct replacement *h = hunk;
	size_t at = *(const size_t *)line;

	return at < h->first ? -1 : at >= h->end;
}

/* Returns false if the line has been dealt with. */
static bool first_visit(struct replaced_lines *r, const struct file_view *fv,
			size_t line)
{
	struct line_id at = file_view_first_written(fv, line);
	const int64_t key[] = { fv->view->version.skill, at.version,
				(int64_t)at.file, (int64_t)at.line };

	return table_add(&r->seen, KEY(key));
}

static void emit(struct replaced_lines *r, const struct file_view *fv,
		 size_t line)
{
	if (!fv || line >= fv->lines.n)
		return;
	if (fv->revoked[line])
		replaced_lines_by(r, fv, line);
	else if (first_visit(r, fv, line))
		r->fn(r->context, fv, line);
}

/* `edited` is where the line that `line` is an edit of was first written. */
static void emit_hunk(struct replaced_lines *r, const struct file_changes *d,
		      struct replacement *h, size_t line, struct line_id edited)
{
	size_t first = h->old_first, end = h->old_end;

	if (end - first == h->end - h->first) {
		first += line - h->first;
		end = first + 1;
	} else if (!h->by_revoked || h->emitted) {
		return;
	}
	h->emitted = true;
	for (size_t i = first; i < end; i++) {
		struct line_id written = file_view_first_written(d->old, i);

		if (was_removed(d, i) || span_eq(KEY(written), KEY(edited)))
			emit(r, d->old, i);
	}
}

void replaced_lines_by(struct replaced_lines *r, const struct file_view *fv,
		       size_t line)
{
	struct line_id written = file_view_first_written(fv, line),
		       edited = { 0 };
	int64_t skill = fv->view->version.skill;
	const struct version_view *view;
	const struct file_changes *d;
	struct replacement *h = NULL;
	struct line_run run;

	if (!first_visit(r, fv, line))
		return;
	/* A copy that began with the line does not show what that replaced. */
	view = lineage_view(&r->revoked->lineage, skill, written.version);
	if (view->version.basis.skill && !view->version.previous)
		skill = lineage_written_in(&r->revoked->lineage, skill,
					   &written)
				->version.skill;
	if (!(fv = revoked_lines_view_at(r->revoked, skill, written)))
		return;
	run = run_of(fv, written.line);
	if (run.change == LINE_EDITED)
		edited = run.from;
	d = changes_of(r, fv);
	if (d->hunks.n)
		h = bsearch(&written.line, d->hunks.v, d->hunks.n, sizeof(*h),
			    compare_hunk);
	if (h)
		emit_hunk(r, d, h, written.line, edited);
	if (edited.version)
		emit(r, revoked_lines_view_at(r->revoked, skill, edited),
		     edited.line);
}
