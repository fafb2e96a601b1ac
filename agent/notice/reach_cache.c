#include "agent/notice/reach_cache.h"

#include "agent/notice/reach_context.h"
#include "agent/notice/shown.h"
#include "agent/store/chain.h"
#include "scanner/base/clock.h"
#include "scanner/base/file_deps.h"
#include "scanner/base/path.h"

#define KEPT_MAX 8
/* The hook waits 1.5 s, and the watcher records nothing meanwhile. */
#define WALK_TIME (SECOND / 2)

struct kept {
	struct reach_summary reach_summary;
	char *harness, *cwd, *routes;
	bool lasting; /* another try would not have found more */
	struct head head;
	struct file_deps file_deps;
	uint64_t tick; /* the mirror's, when every track last held; or 0 */
	VEC(const struct file_dep *)
	unheard; /* by the mirror, as it was then */
};

static void kept_free(struct kept *k)
{
	EACH (route, k->reach_summary.lost) {
		free(route->name);
		free(route->reason);
		free(route->file);
	}
	free(k->reach_summary.lost.v);
	buf_release(&k->reach_summary.keys);
	free(k->reach_summary.unreadable);
	free(k->harness);
	free(k->cwd);
	free(k->routes);
	file_deps_release(&k->file_deps);
	free(k->unheard.v);
	free(k);
}

void reach_cache_release(struct reach_cache *all)
{
	EACH (k, all->list)
		kept_free(*k);
	free(all->list.v);
}

static void add_lost(struct reach_summary *o, const struct reach_context *q,
		     const struct route *route, const char *what)
{
	const struct route_verdict *r = route->verdict;
	struct lost_route lost = { .verdict = r->kind,
				   .name = xstrdup(r->name),
				   .line = route->line,
				   .key = shown_key(what) };
	struct buf file = { 0 };

	reach_context_path(q, &file, route->file);
	lost.file = buf_detach(&file);
	str_set(&lost.reason, r->reason);
	PUSH(o->lost, lost);
	buf_addf(&o->keys, "%s ", lost.key.s);
}

static void summarise(struct reach_summary *o, const struct reach_context *q,
		      const struct reach_report *report)
{
	struct buf unreadable = { 0 };
	struct table seen = { 0 };

	EACH (route, report->routes) {
		const struct route_verdict *r = route->verdict;
		char *what = xformat("%d %s", r->kind, r->name);

		if (r->kind != VERDICT_REACHABLE &&
		    table_add(&seen, span_of(what)))
			add_lost(o, q, route, what);
		free(what);
	}
	if (report->unreadable.n)
		path_abbreviate(&unreadable, report->unreadable.v[0]);
	if (report->unreadable.n > 1)
		buf_addf(&unreadable, " (and %zu more)",
			 report->unreadable.n - 1);
	o->unreadable = unreadable.p;
	o->blind = report->routes.n ? NULL : report->blind;
	table_release(&seen, NULL);
}

static int judge(struct kept *k, const struct settings *settings,
		 struct store *s)
{
	struct reach_report report;
	struct reach_context q;
	int harness = reach_context_load(&q, settings) < 0
			      ? -1
			      : reach_context_harness(&q, k->harness);

	if (harness >= 0) {
		q.options.deadline = clock_steady() + WALK_TIME;
		reach_context_open(&q, s, k->cwd, k->routes, false);
		reach_judge(&q.reach, (size_t)harness, &report);
		summarise(&k->reach_summary, &q, &report);
		k->lasting = s && !store_failed(s) && !report.unreadable.n &&
			     !q.reach.inventory.late;
		reach_report_release(&report);
	}
	reach_context_close(&q);
	return harness;
}

static bool all_tracks_hold(struct kept *k, const struct mirror *m)
{
	k->unheard.n = 0;
	EACH (t, k->file_deps.tracks) {
		if (!file_dep_holds(t))
			return false;
		if (!m || t->shared ||
		    !mirror_hears(m, t->path, t->aspect == DEPENDS_ON_CONTENT))
			PUSH(k->unheard, t);
	}
	k->tick = m ? m->tick : 0;
	return true;
}

static bool is_current(struct kept *k, const struct mirror *m, struct store *s)
{
	struct head head;

	if (!s || !k->lasting || k->file_deps.doubtful)
		return false;
	head = chain_head(s);
	if (!digest_eq(&head.hash, &k->head.hash))
		return false;
	if (!m || m->tick != k->tick)
		return all_tracks_hold(k, m);
	EACH (t, k->unheard)
		if (!file_dep_holds(*t))
			return false;
	return true;
}

static struct kept *look(const struct reach_cache *all,
			 const struct settings *settings, struct store *s,
			 const struct viewpoint *from)
{
	struct kept *k = xcalloc(1, sizeof(*k));
	int rc;

	k->harness = xstrdup(from->harness);
	k->cwd = xstrdup(from->cwd);
	k->routes = xstrdup(from->routes);
	if (s)
		k->head = chain_head(s);
	if (all->keep)
		file_deps_begin(&k->file_deps);
	/* No mirror hears of the way to it. */
	file_deps_note(path_home() ? path_home() : "/", DEPENDS_ON_TARGET);
	rc = judge(k, settings, s);
	file_deps_end();
	if (rc >= 0)
		return k;
	kept_free(k);
	return NULL;
}

/* Takes it off the list. */
static struct kept *take(struct reach_cache *all, const struct viewpoint *from)
{
	struct kept *found = NULL;
	size_t n = 0;

	EACH (k, all->list)
		if (str_eq((*k)->harness, from->harness) &&
		    str_eq((*k)->cwd, from->cwd) &&
		    str_eq((*k)->routes, from->routes))
			found = *k;
		else
			all->list.v[n++] = *k;
	all->list.n = n;
	return found;
}

const struct reach_summary *reach_summary_get(struct reach_cache *all,
					      const struct settings *settings,
					      struct store *s,
					      const struct viewpoint *from)
{
	struct kept *k = take(all, from);

	if (k && !is_current(k, all->mirror, s)) {
		kept_free(k);
		k = NULL;
	}
	if (!k && !(k = look(all, settings, s, from)))
		return NULL;
	if (all->list.n == KEPT_MAX)
		kept_free(all->list.v[--all->list.n]);
	PUSH(all->list, k);
	memmove(all->list.v + 1, all->list.v,
		(all->list.n - 1) * sizeof(struct kept *));
	all->list.v[0] = k;
	return &k->reach_summary;
}
