#include "agent/record/ledger.h"

#include "agent/record/timing.h"
#include "scanner/base/path.h"

/* An entry follows its change, and two about one change follow each other. */
#define LEDGER_LAG MINUTE

/* One file that the version changed. */
struct change_of_file {
	char *path;
	int64_t before, after;
	const struct delta_file *lines; /* NULL if the file is gone */
};

static void queue_reviews(const struct recorder *r, const struct voucher *t,
			  const char *path)
{
	int64_t key = recorder_hash(r, "path", span_of(path));

	review_touches(r->store, key, t->at.time - LEDGER_LAG, t->at.time);
	review_touches(r->store, key, t->arrived - LEDGER_LAG, t->arrived);
}

void ledger_take(const struct intake *in, const struct mutation *mutation,
		 int64_t entry, int64_t arrived)
{
	struct voucher t = { .session = in->session,
			     .entry = entry,
			     .actor = (char *)mutation->actor,
			     .action = (char *)mutation->action,
			     .skill = (char *)mutation->skill,
			     .into = (char *)mutation->into,
			     .at = in->at,
			     .arrived = arrived };

	EACH (f, mutation->files) {
		t.path = path_real_dir(f->path);
		t.before = f->before;
		t.after = f->after;
		if (voucher_put(in->recorder->store, &t)) {
			queue_reviews(in->recorder, &t, t.path);
			/* A move touches the folder, and no file in it. */
			if (str_eq(path_base(t.path), SKILL_FILE) &&
			    path_up(t.path))
				queue_reviews(in->recorder, &t, t.path);
		}
		free(t.path);
	}
	if (*mutation->into)
		review_merge(in->recorder->store, &t);
}

/* The same content may come back later, by another hand. */
static bool may_explain(const struct voucher *t, const struct delta *d)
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
	const struct voucher *newest = NULL;
	int64_t wanted = c->after;
	bool whole = false;

	for (size_t i = first; i < l->vouchers.n; i++) {
		const struct voucher *t = &l->vouchers.v[i];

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
		if (l->vouchers.v[l->matched.v[i]].session == session)
			return true;
	return false;
}

/* A call of the same session says more. A hash outweighs any other's. */
static void assign_file(struct ledger *l, struct authorship *a,
			struct recorder *r, struct delta *d,
			const struct change_of_file *c)
{
	size_t first = l->vouchers.n, from = l->matched.n;
	const struct voucher *t;
	struct claim *claim;
	bool whole;

	vouchers_on(r->store, c->path, &l->vouchers);
	uses_amend_vouchers(&r->uses, &l->vouchers);
	whole = trace_back(l, first, d, c);
	if (l->matched.n == from)
		return;
	t = &l->vouchers.v[l->matched.v[from]];
	claim = xmalloc(sizeof(*claim));
	*claim = (struct claim){ .id = INT64_MAX,
				 .session = t->session,
				 .at = t->at,
				 .started = t->at.time,
				 .ended = t->at.time,
				 .arrived = t->arrived };
	PUSH(l->claims, claim);
	if (!a->lines) {
		delta_read_lines(d, r);
		a->lines = xcalloc(d->lines.n, sizeof(*a->lines));
	}
	for (size_t i = c->lines ? c->lines->first : 0;
	     c->lines && i < c->lines->end; i++) {
		const struct claim *call = a->lines[i].claim;

		if (!call || (whole && !has_session(l, from, call->session)))
			a->lines[i] =
				(struct line_author){ .claim = claim,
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
	const struct claim *newest = l->claims.v[0];
	bool has_lines = false;

	EACH (claim, l->claims)
		if ((*claim)->started > newest->started)
			newest = *claim;
	for (size_t i = 0; a->last && i < d->lines.n; i++)
		has_lines |= a->lines[i].claim == a->last;
	/* A call that the ledger does not see, as in a shell, came later. */
	if (has_lines && a->last->started > newest->started &&
	    !has_session(l, 0, a->last->session))
		return;
	a->last = newest;
	EACH (i, l->matched)
		if (!l->last &&
		    l->vouchers.v[*i].at.offset == newest->at.offset)
			l->last = &l->vouchers.v[*i];
}

void ledger_find(struct ledger *l, struct authorship *a, struct recorder *r,
		 struct delta *d)
{
	struct state before = { 0 };

	if (!vouchers_exist(r->store))
		return;
	if (d->previous.skill)
		version_state(r->store, &d->previous, &before);
	assign_files(l, a, r, d, &before.tree);
	state_release(&before);
	EACH (i, l->matched)
		uses_set_voucher(&r->uses, &l->vouchers.v[*i], d->version.seq);
	if (l->claims.n)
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
		if (*l->vouchers.v[*i].into)
			str_set(&w->merged_into, l->vouchers.v[*i].into);
	merge_name_skills(&l->merge, a, &w->merged_from);
}

void ledger_release(struct ledger *l)
{
	vouchers_release(&l->vouchers);
	free(l->matched.v);
	EACH (claim, l->claims)
		free(*claim);
	free(l->claims.v);
	merge_release(&l->merge);
}
