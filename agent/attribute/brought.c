#include "agent/attribute/brought.h"

static bool brings(const struct call_write *c)
{
	return c && (c->flags & CALL_WRITE_CHECKOUT);
}

static void note_line(struct attribution *a, const struct delta_line *line)
{
	struct line_range *last =
		a->brought.n ? &a->brought.v[a->brought.n - 1] : NULL;

	if (last && last->file == line->file &&
	    last->line + last->count == line->line)
		last->count++;
	else
		PUSH(a->brought,
		     (struct line_range){ line->file, line->line, 1 });
}

/* Adds each line that is tied to another of the item's to a set. */
static void find_known_lines(const struct attribution *a, struct table *known)
{
	EACH (c, a->citations)
		for (size_t i = 0;
		     a->sources.v[c->source].same == SAME_ITEM && i < c->count;
		     i++) {
			const size_t key[] = { c->file, c->line + i };

			table_add(known, KEY(key));
		}
}

static const struct call_write *later(const struct call_write *a,
				      const struct call_write *b)
{
	return !a || (b && b->started >= a->started) ? b : a;
}

/*
 * A call's time shows only in the last write to a file. So if a session pulled
 * and then edited within one version, the pull has been given no line. Returns
 * the last call that had git change the work tree since the previous version.
 */
static const struct call_write *earlier_checkout(const struct citer *citer,
						 struct call_writes *calls)
{
	const struct recorder *r = citer->recorder;
	const struct delta *d = citer->delta;
	const struct call_write *last = NULL;

	call_writes_on_path(r->store,
			    recorder_path_key(r, d->version.work_tree),
			    d->previous.written, d->version.written, 0, calls);
	EACH (c, *calls)
		if (brings(c) && c->started > d->previous.written &&
		    c->started <= d->version.written)
			last = later(last, c);
	return last;
}

void brought_split(struct authorship *a, struct citer *citer)
{
	const struct delta *d = citer->delta;
	struct attribution *result = &citer->result;
	const struct call_write *bringer = brings(a->last) ? a->last : NULL;
	const struct call_write *writer = bringer ? NULL : a->last;
	const struct call_write *earlier = NULL;
	struct call_writes calls = { 0 };
	struct table known = { 0 };

	/* Outside a repository, the call did not do what it seemed to. */
	if (!d->version.work_tree)
		return;
	if (writer)
		earlier = earlier_checkout(citer, &calls);
	find_known_lines(result, &known);
	EACH (f, d->files)
		for (size_t i = f->first; i < f->end; i++) {
			const struct delta_line *line = &d->lines.v[i];
			const size_t key[] = { line->file, line->line };
			struct line_author *author = &a->lines[i];

			if (!author->call_write && earlier &&
			    delta_has_words(d, i))
				author->call_write = earlier;
			if (!brings(author->call_write)) {
				writer = later(writer, author->call_write);
				continue;
			}
			bringer = later(bringer, author->call_write);
			author->call_write = NULL;
			if (f->same == SAME_ITEM || table_get(&known, KEY(key)))
				author->end_pipe = author->first_pipe;
			note_line(result, line);
		}
	if (bringer)
		session_get(citer->recorder->store, bringer->session,
			    &result->brought_by);
	table_release(&known, NULL);
	call_writes_release(&calls);
	a->last = bringer ? writer : a->last;
	if (!writer)
		result->brought.n = 0;
}
