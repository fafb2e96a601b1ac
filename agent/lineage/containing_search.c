#include "agent/lineage/containing_search.h"

/* The text needs no lineage, so its lines have the empty path. */
static const struct hop no_hops;

static size_t count_lines(const struct version_view *view, size_t file)
{
	const struct linemap *map = &view->files.map;

	return file < map->n ? file_map_lines(&map->v[file]) : 0;
}

bool containing_whole_file(struct file_searcher *searcher,
			   const struct version_view *view, size_t file)
{
	EACH (m, *file_search(searcher, &view->files.tree.v[file]))
		if (!m->line || !count_lines(view, file))
			return true;
	return false;
}

/* Adds the lines from `first` up to `end`, which may overlap the last range. */
static void add_range(struct descendant_lines *out, size_t file, size_t first,
		      size_t end)
{
	struct descendant_range *last = out->n ? &out->v[out->n - 1] : NULL;

	if (!last || last->file != file || last->line + last->count < first) {
		PUSH(*out,
		     (struct descendant_range){ file, first, 0, &no_hops });
		last = &out->v[out->n - 1];
	}
	out->total -= last->count;
	last->count = MAX(last->count, end - last->line);
	out->total += last->count;
	out->best = &no_hops;
}

static void find_lines(struct file_searcher *searcher,
		       const struct version_view *view,
		       struct descendant_lines *out)
{
	for (size_t file = 0; file < view->files.tree.n; file++) {
		if (containing_whole_file(searcher, view, file)) {
			add_range(out, file, 0,
				  MAX(count_lines(view, file), 1));
			continue;
		}
		EACH (m, *file_search(searcher, &view->files.tree.v[file]))
			add_range(out, file, m->line - 1, m->last);
	}
}

static bool holds(struct lineage *l, struct file_searcher *searcher,
		  const struct version *v)
{
	struct version_files files;
	bool found = false;

	l->damaged |= version_read_files(l->store, v, &files) < 0;
	EACH (f, files.tree)
		found = found || file_search(searcher, f)->n;
	version_files_release(&files);
	return found;
}

/* A worktree that came and went unchanged says no more than its original. */
static bool is_gone_checkout(const struct version *latest,
			     const struct version *held)
{
	return latest->change == CHANGE_REMOVED && latest->checkout &&
	       held->checkout && !held->previous;
}

static void add_holder(struct descendants *d, struct file_searcher *searcher,
		       const struct version *latest)
{
	struct descendant out = { .best_ever = &no_hops };
	struct lineage *l = d->lineage;
	struct version v = { .skill = latest->skill }, next;
	int64_t last = 0;

	for (; version_next(l->store, &v, &next); v = next) {
		version_release(&v);
		if (!holds(l, searcher, &next))
			continue;
		last = next.number;
		out.first = out.first ? out.first : last;
	}
	version_release(&v);
	if (!last)
		return;
	out.latest = lineage_latest(l, latest->skill);
	out.view = lineage_view(l, latest->skill, last);
	out.now = last == latest->number;
	find_lines(searcher, out.view, &out.lines);
	if (out.lines.n && !is_gone_checkout(latest, &out.view->version))
		PUSH(d->list, out);
	else
		free(out.lines.v);
}

static int present_first(const void *pa, const void *pb)
{
	const struct descendant *a = pa, *b = pb;
	const struct version *x = &a->latest->version, *y = &b->latest->version;
	int names = strcmp(x->name, y->name);

	if (a->now != b->now)
		return COMPARE(b->now, a->now);
	return names ? names : COMPARE(x->skill, y->skill);
}

void containing_find_holders(struct descendants *d,
			     struct file_searcher *searcher)
{
	const struct containing *c = &d->spec->containing;
	struct file_searcher own = { 0 };
	struct versions all = { 0 };

	if (!c->content || d->list.n)
		return;
	if (!searcher)
		file_search_init(searcher = &own, d->lineage->store,
				 &c->indicator);
	versions_latest(d->lineage->store, &all);
	EACH (v, all)
		add_holder(d, searcher, v);
	SORT(d->list, present_first);
	versions_release(&all);
	file_search_release(&own);
}
