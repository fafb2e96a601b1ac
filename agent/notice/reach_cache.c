#include "agent/notice/reach_cache.h"

#include "agent/notice/reach_context.h"
#include "agent/notice/shown.h"
#include "agent/store/chain.h"
#include "scanner/base/clock.h"
#include "scanner/base/file_deps.h"
#include "scanner/base/path.h"

#define CACHED_MAX 8
/* The hook waits 1.5 s, and the watcher records nothing meanwhile. */
#define WALK_TIME (SECOND / 2)

struct cached_reach {
	struct reach_summary summary;
	struct map loads;
	char *harness, *cwd, *routes;
	bool complete; /* false if a retry might find more */
	struct head head;
	struct file_deps deps;
	uint64_t tick; /* the mirror's, when all deps last held; or 0 */
	/* The deps that the mirror did not watch at `tick`. */
	VEC(const struct file_dep *) unwatched;
};

static void cached_reach_free(struct cached_reach *c)
{
	EACH (route, c->summary.routes) {
		free(route->name);
		free(route->reason);
		free(route->file);
	}
	free(c->summary.routes.v);
	buf_release(&c->summary.keys);
	free(c->summary.unreadable);
	map_release(&c->loads);
	free(c->harness);
	free(c->cwd);
	free(c->routes);
	file_deps_release(&c->deps);
	free(c->unwatched.v);
	free(c);
}

void reach_cache_release(struct reach_cache *cache)
{
	EACH (c, cache->list)
		cached_reach_free(*c);
	free(cache->list.v);
}

/* A skill on another branch must not make a route of "run `lint`". */
static bool is_broken(const struct reach_context *context,
		      const struct route *route)
{
	const struct route_verdict *r = route->verdict;

	return r->kind != VERDICT_REACHABLE &&
	       (r->kind != VERDICT_GONE || route->as_skill ||
		!reach_context_put_away(context, r->name));
}

static void summarise(struct reach_summary *out,
		      const struct reach_context *context,
		      const struct reach_report *report)
{
	struct buf unreadable = { 0 };
	struct table seen = { 0 };

	EACH (route, report->routes) {
		const struct route_verdict *r = route->verdict;
		char *what = xformat("%d %s", r->kind, r->name);

		if (is_broken(context, route) &&
		    table_add(&seen, span_of(what))) {
			struct broken_route broken = { .verdict = r->kind,
						       .name = xstrdup(r->name),
						       .line = route->line,
						       .key = shown_key(what) };
			struct buf file = { 0 };

			reach_context_path(context, &file, route->file);
			broken.file = buf_detach(&file);
			str_set(&broken.reason, r->reason);
			PUSH(out->routes, broken);
			buf_addf(&out->keys, "%s ", broken.key.s);
		}
		free(what);
	}
	if (report->unreadable.n)
		path_abbreviate(&unreadable, report->unreadable.v[0]);
	if (report->unreadable.n > 1)
		buf_addf(&unreadable, " (and %zu more)",
			 report->unreadable.n - 1);
	out->unreadable = unreadable.p;
	table_release(&seen, NULL);
}

static bool is_current(struct cached_reach *c, const struct mirror *m,
		       struct store *s)
{
	struct head head;

	if (!s || !c->complete || c->deps.too_recent)
		return false;
	head = chain_head(s);
	if (!digest_eq(&head.hash, &c->head.hash))
		return false;
	if (m && m->tick == c->tick) {
		EACH (dep, c->unwatched)
			if (!file_dep_is_current(*dep))
				return false;
		return true;
	}
	c->unwatched.n = 0;
	EACH (dep, c->deps.list) {
		if (!file_dep_is_current(dep))
			return false;
		if (!m || dep->hard_linked ||
		    !mirror_is_watching(m, dep->path,
					dep->kind == DEPENDS_ON_CONTENT))
			PUSH(c->unwatched, dep);
	}
	c->tick = m ? m->tick : 0;
	return true;
}

static struct cached_reach *compute(const struct reach_cache *cache,
				    const struct settings *settings,
				    struct store *s,
				    const struct reach_key *key)
{
	struct cached_reach *c = xcalloc(1, sizeof(*c));
	struct reach_report report;
	struct reach_context context;
	int harness = -1;

	c->summary.loads = &c->loads;
	c->harness = xstrdup(key->harness);
	c->cwd = xstrdup(key->cwd);
	c->routes = xstrdup(key->routes);
	if (s)
		c->head = chain_head(s);
	if (cache->keep)
		file_deps_begin(&c->deps);
	/* The mirror does not watch the path that leads to the home folder. */
	file_deps_note(path_home() ? path_home() : "/", DEPENDS_ON_TARGET);
	if (reach_context_load(&context, settings) == 0)
		harness = reach_context_harness(&context, c->harness);
	if (harness >= 0) {
		context.options.deadline = clock_steady() + WALK_TIME;
		reach_context_open(&context, s, c->cwd, c->routes, false);
		reach_judge(&context.reach, (size_t)harness, &report);
		summarise(&c->summary, &context, &report);
		c->complete = s && !store_failed(s) && !report.unreadable.n &&
			      !context.reach.inventory.late;
		reach_report_release(&report);
	}
	reach_context_close(&context);
	file_deps_end();
	if (harness >= 0)
		return c;
	cached_reach_free(c);
	return NULL;
}

const struct reach_summary *reach_cache_get(struct reach_cache *cache,
					    const struct settings *settings,
					    struct store *s,
					    const struct reach_key *key)
{
	struct cached_reach *c = NULL;
	size_t n = 0;

	EACH (it, cache->list)
		if (str_eq((*it)->harness, key->harness) &&
		    str_eq((*it)->cwd, key->cwd) &&
		    str_eq((*it)->routes, key->routes))
			c = *it;
		else
			cache->list.v[n++] = *it;
	cache->list.n = n;
	if (c && !is_current(c, cache->mirror, s)) {
		cached_reach_free(c);
		c = NULL;
	}
	if (!c && !(c = compute(cache, settings, s, key)))
		return NULL;
	if (cache->list.n == CACHED_MAX)
		cached_reach_free(cache->list.v[--cache->list.n]);
	PUSH(cache->list, c);
	memmove(cache->list.v + 1, cache->list.v,
		(cache->list.n - 1) * sizeof(struct cached_reach *));
	cache->list.v[0] = c;
	return &c->summary;
}
