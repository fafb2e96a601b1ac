#include "agent/attribute/ledger.h"

#include "agent/attribute/timing.h"
#include "agent/attribute/uses.h"
#include "scanner/base/path.h"

/* One file that the version changed. */
struct change_of_file {
	char *path;
	int64_t before, after;
	const struct delta_file *lines; /* NULL if the file is gone */
};

/* The same content may come back later, by another hand. */
static bool may_explain(const struct ledger_row *t, const struct delta *d)
{
	if (t->used)
		return t->used == d->version.seq;
	return (t->at.time >= d->previous.written - CLOCK_TICK &&
		t->at.time <= d->version.time + LEDGER_LAG) ||
	       llabs(t->arrived - d->version.written) <= LEDGER_LAG;
}

/*
 * Follows the vouchers from `first` on, back from the new content. Returns
 * whether they lead to the old, so that nobody else wrote in between.
 */
static bool trace_back(struct ledger *l, size_t first, const struct delta *d,
		       const struct change_of_file *c)
{
	const struct ledger_row *newest = NULL;
	int64_t wanted = c->after;
	bool whole = false;

	for (size_t i = first; i < l->ledger_rows.n; i++) {
		const struct ledger_row *t = &l->ledger_rows.v[i];

		if (!may_explain(t, d))
			continue;
		/* Archiving a merged skill makes two entries. */
		if (newest && !c->after && !t->after &&
		    t->before == newest->before &&
		    newest->at.time - t->at.time <= LEDGER_LAG) {
			PUSH(l->matched, i);
		} else if (!whole && t->after == wanted) {
			PUSH(l->matched, i);
			newest = newest ? newest : t;
			wanted = t->before;
			whole = wanted == c->before || !wanted;
		}
	}
	return whole;
}

static bool has_session(const struct ledger *l, size_t from, int64_t session)
{
	for (size_t i = from; i < l->matched.n; i++)
		if (l->ledger_rows.v[l->matched.v[i]].session == session)
			return true;
	return false;
}

/* A call of the same session says more. A hash outweighs any other's. */
static void assign_file(struct ledger *l, struct authorship *a,
			struct recorder *r, struct delta *d,
			const struct change_of_file *c)
{
	size_t first = l->ledger_rows.n, from = l->matched.n;
	const struct ledger_row *t;
	struct call_write *call_write;
	bool whole;

	ledger_rows_on(r->store, c->path, &l->ledger_rows);
	uses_amend_ledger_rows(r->uses, &l->ledger_rows);
	whole = trace_back(l, first, d, c);
	if (l->matched.n == from)
		return;
	t = &l->ledger_rows.v[l->matched.v[from]];
	call_write = xmalloc(sizeof(*call_write));
	*call_write = (struct call_write){ .id = INT64_MAX,
					   .session = t->session,
					   .at = t->at,
					   .started = t->at.time,
					   .ended = t->at.time,
					   .arrived = t->arrived };
	PUSH(l->call_writes, call_write);
	if (!a->lines) {
		delta_read_lines(d, r);
		a->lines = xcalloc(d->lines.n, sizeof(*a->lines));
	}
	for (size_t i = c->lines ? c->lines->first : 0;
	     c->lines && i < c->lines->end; i++) {
		const struct call_write *call = a->lines[i].call_write;

		if (!call || (whole && !has_session(l, from, call->session)))
			a->lines[i] =
				(struct line_author){ .call_write = call_write,
						      .doubtful = !whole };
	}
}

static int64_t hash_of(const struct tree_file *f)
{
	return f ? digest_short(&f->hash) : 0;
}

static void assign_files(struct ledger *l, struct authorship *a,
			 struct recorder *r, struct delta *d,
			 const struct tree *before)
{
	const char *old = d->previous.path;
	struct tree_pair at = { 0 };
	struct table lines = { 0 };

	EACH (f, d->files)
		if (f->file)
			table_put(&lines, span_of(f->file->path), f);
	while (tree_next_pair(&at, before, &d->after.tree)) {
		const char *name = (at.b ? at.b : at.a)->path;
		struct change_of_file c = { path_join(d->version.path, name),
					    hash_of(at.a), hash_of(at.b),
					    table_get(&lines, span_of(name)) };

		if (c.before != c.after)
			assign_file(l, a, r, d, &c);
		free(c.path);
	}
	table_release(&lines, NULL);
	if (old && !str_eq(old, d->version.path)) {
		struct change_of_file c = { .path = path_join(old, SKILL_FILE),
					    .before = hash_of(tree_find(
						    before, SKILL_FILE)) };

		assign_file(l, a, r, d, &c);
		free(c.path);
	}
}

static void choose_writer(struct ledger *l, struct authorship *a,
			  const struct delta *d)
{
	const struct call_write *newest = l->call_writes.v[0];
	bool has_lines = false;

	EACH (call_write, l->call_writes)
		if ((*call_write)->started > newest->started)
			newest = *call_write;
	for (size_t i = 0; a->last && i < d->lines.n; i++)
		has_lines |= a->lines[i].call_write == a->last;
	/* A call that the ledger does not see, as in a shell, came later. */
	if (has_lines && a->last->started > newest->started &&
	    !has_session(l, 0, a->last->session))
		return;
	a->last = newest;
	EACH (i, l->matched)
		if (!l->last &&
		    l->ledger_rows.v[*i].at.offset == newest->at.offset)
			l->last = &l->ledger_rows.v[*i];
}

void ledger_find(struct ledger *l, struct authorship *a, struct recorder *r,
		 struct delta *d)
{
	struct version_files before = { 0 };

	if (!ledger_rows_exist(r->store))
		return;
	if (d->previous.skill)
		version_read_files(r->store, &d->previous, &before);
	assign_files(l, a, r, d, &before.tree);
	version_files_release(&before);
	EACH (i, l->matched)
		uses_set_ledger_row(r->uses, &l->ledger_rows.v[*i],
				    d->version.seq);
	if (l->call_writes.n)
		choose_writer(l, a, d);
	if (l->last && d->lines.n)
		merge_load(&l->merge, r, l->last, &d->version);
}

void ledger_add_sources(const struct ledger *l, struct store *s,
			int64_t session, struct sources *sources)
{
	if (l->last && l->last->session == session)
		merge_add_sources(&l->merge, s, sources);
}

void ledger_describe(const struct ledger *l, struct attribution *a)
{
	struct writer *w = &a->writer;

	if (!l->last)
		return;
	str_set(&w->actor, l->last->actor);
	str_set(&w->action, *l->last->action ? l->last->action : NULL);
	EACH (i, l->matched)
		if (*l->ledger_rows.v[*i].into)
			str_set(&w->merged_into, l->ledger_rows.v[*i].into);
	merge_name_skills(&l->merge, a, &w->merged_from);
}

void ledger_release(struct ledger *l)
{
	ledger_rows_release(&l->ledger_rows);
	free(l->matched.v);
	EACH (call_write, l->call_writes)
		free(*call_write);
	free(l->call_writes.v);
	merge_release(&l->merge);
}
