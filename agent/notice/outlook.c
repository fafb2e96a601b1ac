#include "agent/notice/outlook.h"

#include "agent/notice/inquiry.h"
#include "agent/notice/told.h"
#include "agent/store/chain.h"
#include "scanner/base/clock.h"
#include "scanner/base/footprint.h"
#include "scanner/base/path.h"

#define KEPT_MAX 8
/* The hook waits 1.5 s, and the watcher records nothing meanwhile. */
#define WALK_TIME (SECOND / 2)

struct kept {
	struct outlook outlook;
	char *harness, *cwd, *routes;
	bool lasting; /* another try would not have found more */
	struct head head;
	struct footprint footprint;
	uint64_t tick; /* the mirror's, when every track last held; or 0 */
	VEC(const struct track *) unheard; /* by the mirror, as it was then */
};

static void kept_free(struct kept *k)
{
	EACH (route, k->outlook.lost) {
		free(route->name);
		free(route->reason);
		free(route->file);
	}
	free(k->outlook.lost.v);
	buf_release(&k->outlook.keys);
	free(k->outlook.unreadable);
	free(k->harness);
	free(k->cwd);
	free(k->routes);
	footprint_release(&k->footprint);
	free(k->unheard.v);
	free(k);
}

void outlooks_release(struct outlooks *all)
{
	EACH (k, all->list)
		kept_free(*k);
	free(all->list.v);
}

static void add_lost(struct outlook *o, const struct inquiry *q,
		     const struct route *route, const char *what)
{
	const struct ruling *r = route->ruling;
	struct lost_route lost = { .verdict = r->verdict,
				   .name = xstrdup(r->name),
				   .line = route->line,
				   .key = told_key(what) };
	struct buf file = { 0 };

	inquiry_path(q, &file, route->file);
	lost.file = buf_detach(&file);
	str_set(&lost.reason, r->reason);
	PUSH(o->lost, lost);
	buf_addf(&o->keys, "%s ", lost.key.s);
}

static void summarise(struct outlook *o, const struct inquiry *q,
		      const struct reach_report *report)
{
	struct buf unreadable = { 0 };
	struct table seen = { 0 };

	EACH (route, report->routes) {
		const struct ruling *r = route->ruling;
		char *what = xformat("%d %s", r->verdict, r->name);

		if (r->verdict != VERDICT_REACHABLE &&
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
	struct inquiry q;
	int harness = inquiry_load(&q, settings) < 0
			      ? -1
			      : inquiry_harness(&q, k->harness);

	if (harness >= 0) {
		q.reach.inventory.deadline = clock_steady() + WALK_TIME;
		inquiry_open(&q, s, k->cwd, k->routes, false);
		reach_judge(&q.reach, (size_t)harness, &report);
		summarise(&k->outlook, &q, &report);
		k->lasting = s && !store_failed(s) && !report.unreadable.n &&
			     !q.reach.inventory.late;
		reach_report_release(&report);
	}
	inquiry_close(&q);
	return harness;
}

static bool all_tracks_hold(struct kept *k, const struct mirror *m)
{
	k->unheard.n = 0;
	EACH (t, k->footprint.tracks) {
		if (!track_holds(t))
			return false;
		if (!m || t->shared ||
		    !mirror_hears(m, t->path, t->aspect == ASPECT_CONTENT))
			PUSH(k->unheard, t);
	}
	k->tick = m ? m->tick : 0;
	return true;
}

static bool is_current(struct kept *k, const struct mirror *m, struct store *s)
{
	struct head head;

	if (!s || !k->lasting || k->footprint.doubtful)
		return false;
	head = chain_head(s);
	if (!digest_eq(&head.hash, &k->head.hash))
		return false;
	if (!m || m->tick != k->tick)
		return all_tracks_hold(k, m);
	EACH (t, k->unheard)
		if (!track_holds(*t))
			return false;
	return true;
}

static struct kept *look(const struct outlooks *all,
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
		footprint_begin(&k->footprint);
	/* No mirror hears of the way to it. */
	footprint_note(path_home() ? path_home() : "/", ASPECT_TARGET);
	rc = judge(k, settings, s);
	footprint_end();
	if (rc >= 0)
		return k;
	kept_free(k);
	return NULL;
}

/* Takes it off the list. */
static struct kept *take(struct outlooks *all, const struct viewpoint *from)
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

const struct outlook *outlook_get(struct outlooks *all,
				  const struct settings *settings,
				  struct store *s, const struct viewpoint *from)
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
	return &k->outlook;
}
