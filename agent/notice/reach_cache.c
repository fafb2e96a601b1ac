#include "agent/notice/reach_cache.h"

#include "agent/notice/reach_context.h"
#include "agent/notice/shown.h"
#include "agent/store/commit.h"
#include "agent/store/pack.h"
#include "agent/store/subject.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file_deps.h"
#include "scanner/base/path.h"

#define CACHED_MAX 8
/* The hook waits 1.5 s, and the watcher records nothing meanwhile. */
#define WALK_TIME (SECOND / 2)
/* Events that lie unread for two seconds are a gap. */
#define REFRESH_TIME (3 * SECOND / 2)

struct cached_reach {
	struct reach_summary summary;
	struct map loads;
	char *harness, *cwd, *routes;
	bool complete; /* false if a retry might find more */
	bool departed; /* it rests on what became of some skill */
	int64_t asked; /* when, by the steady clock */
	struct head head;
	struct file_deps deps;
	uint64_t tick; /* the mirror's, when all deps last held; or 0 */
	/* The deps that the mirror did not watch at `tick`. */
	struct dep_set unwatched;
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
	scope_free(c->summary.scope);
	free(c->harness);
	free(c->cwd);
	free(c->routes);
	file_deps_release(&c->deps);
	dep_set_release(&c->unwatched);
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

struct entry_search {
	struct store *store;
	bool found;
};

/* Only a new version of a skill, or an operation, can make one depart. */
static bool find_departure(void *context, const struct entry *e)
{
	struct entry_search *search = context;
	struct version v = { 0 };

	if (span_is(e->type, ENTRY_VERSION))
		search->found = !version_at_seq(search->store, e->seq, &v) ||
				v.kind == KIND_SKILL;
	else
		search->found = !span_in(e->type, ENTRY_ATTRIBUTION
					 " " ENTRY_COMMIT " " ENTRY_PACK);
	version_release(&v);
	return !search->found;
}

/* False if the entries after c->head may change the routes. */
static bool follow_chain(struct cached_reach *c, struct store *s)
{
	struct entry_search search = { s, false };
	struct head head = chain_head(s);
	struct digest hash;

	if (digest_eq(&head.hash, &c->head.hash))
		return true;
	hash = subject_hash(s, c->head.seq);
	if (c->departed || !digest_eq(&hash, &c->head.hash))
		return false;
	subjects_after(s, c->head.seq, find_departure, &search);
	c->head = head;
	map_release(&c->loads);
	scope_forget_walk(c->summary.scope);
	return !search.found && !store_failed(s);
}

/* Call it when all deps hold. Later changes then advance the mirror's tick. */
static void list_unwatched(struct cached_reach *c, const struct mirror *m)
{
	dep_set_release(&c->unwatched);
	c->tick = m ? m->tick : 0;
	if (!m)
		return;
	EACH (dep, c->deps.list)
		if (dep->hard_linked ||
		    !mirror_is_watching(m, dep->path,
					dep->kind == DEPENDS_ON_CONTENT))
			dep_set_add(&c->unwatched, dep);
	/* The first check is the slow one. */
	dep_set_is_current(&c->unwatched);
}

static bool is_kept(const struct cached_reach *c)
{
	return c->complete && !c->deps.too_recent;
}

static bool is_current(struct cached_reach *c, const struct mirror *m,
		       struct store *s)
{
	if (!s || !is_kept(c) || !follow_chain(c, s))
		return false;
	if (m && m->tick == c->tick && dep_set_is_current(&c->unwatched))
		return true;
	EACH (dep, c->deps.list)
		if (!file_dep_is_current(dep))
			return false;
	scope_forget_walk(c->summary.scope);
	list_unwatched(c, m);
	return true;
}

static void find_routes(struct cached_reach *c, struct reach_context *context,
			size_t harness)
{
	struct reach_report report;

	reach_judge(&context->reach, harness, &report);
	summarise(&c->summary, context, &report);
	c->complete = context->store && !store_failed(context->store) &&
		      !report.unreadable.n && !context->reach.inventory.late &&
		      !context->reach.inventory.interrupted;
	c->departed = context->departed;
	reach_report_release(&report);
}

/* `interrupt` is 0 if a session waits. */
static struct cached_reach *compute(struct reach_cache *cache,
				    const struct settings *settings,
				    struct store *s,
				    const struct reach_key *key, int interrupt)
{
	struct cached_reach *c = xcalloc(1, sizeof(*c));
	struct reach_context context;
	const struct inventory *inv = &context.reach.inventory;
	int harness = -1;

	c->summary.loads = &c->loads;
	c->harness = xstrdup(key->harness);
	c->cwd = xstrdup(key->cwd);
	c->routes = xstrdup(key->routes);
	c->summary.scope = scope_new(settings, c->harness, c->cwd);
	if (s)
		c->head = chain_head(s);
	if (cache->keep)
		file_deps_begin(&c->deps);
	/* The mirror does not watch the path that leads to the home folder. */
	file_deps_note(path_home() ? path_home() : "/", DEPENDS_ON_TARGET);
	if (reach_context_load(&context, settings) == 0)
		harness = reach_context_harness(&context, c->harness);
	if (harness >= 0) {
		context.options.no_fixes = true;
		context.options.deadline =
			clock_steady() + (interrupt ? REFRESH_TIME : WALK_TIME);
		context.options.interrupt = interrupt;
		reach_context_open(&context, s, c->cwd, c->routes, false);
		if (!inv->interrupted)
			find_routes(c, &context, (size_t)harness);
		if (cache->keep && !inv->interrupted)
			scope_open(c->summary.scope);
		cache->unfinished |= interrupt ? inv->interrupted : inv->late;
	}
	reach_context_close(&context);
	file_deps_end();
	if (harness < 0) {
		cached_reach_free(c);
		return NULL;
	}
	if (cache->keep && is_kept(c))
		list_unwatched(c, cache->mirror);
	return c;
}

static bool has_key(const struct cached_reach *c, const struct reach_key *key)
{
	return str_eq(c->harness, key->harness) && str_eq(c->cwd, key->cwd) &&
	       str_eq(c->routes, key->routes);
}

static const struct cached_reach *
get(struct reach_cache *cache, const struct settings *settings, struct store *s,
    const struct reach_key *key, int interrupt)
{
	struct cached_reach *c;
	size_t at = 0;

	while (at < cache->list.n && !has_key(cache->list.v[at], key))
		at++;
	if (at < cache->list.n &&
	    is_current(cache->list.v[at], cache->mirror, s))
		return cache->list.v[at];
	if (!(c = compute(cache, settings, s, key, interrupt))) {
		if (at < cache->list.n)
			cache->list.v[at]->complete = false;
		return NULL;
	}
	if (at < cache->list.n) {
		c->asked = cache->list.v[at]->asked;
		cached_reach_free(cache->list.v[at]);
		cache->list.v[at] = c;
	} else {
		if (cache->list.n == CACHED_MAX)
			cached_reach_free(cache->list.v[--cache->list.n]);
		PUSH(cache->list, c);
	}
	return c;
}

const struct reach_summary *reach_cache_get(struct reach_cache *cache,
					    const struct settings *settings,
					    struct store *s,
					    const struct reach_key *key)
{
	const struct cached_reach *c = get(cache, settings, s, key, 0);

	return c ? &c->summary : NULL;
}

bool reach_cache_refresh(struct reach_cache *cache,
			 const struct settings *settings, struct store *s,
			 const struct reach_key *key, int interrupt)
{
	const struct cached_reach *c = get(cache, settings, s, key, interrupt);

	if (!c)
		error_clear();
	return c && is_kept(c);
}

void reach_cache_touch(struct reach_cache *cache,
		       const struct reach_summary *summary)
{
	struct cached_reach *c;
	size_t at = 0;

	while (&(c = cache->list.v[at])->summary != summary)
		at++;
	memmove(cache->list.v + 1, cache->list.v,
		at * sizeof(struct cached_reach *));
	cache->list.v[0] = c;
	c->asked = clock_steady();
}

bool reach_cache_key(const struct reach_cache *cache, size_t place,
		     int64_t since, struct reach_key *key)
{
	const struct cached_reach *c =
		place < cache->list.n ? cache->list.v[place] : NULL;

	if (!c || c->asked < since)
		return false;
	*key = (struct reach_key){ c->harness, c->cwd, c->routes };
	return true;
}
