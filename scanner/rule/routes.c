#include "scanner/rule/routes.h"

#include <unistd.h>

#include "scanner/reach/repository.h"

static const struct route_finding kinds[] = {
	[ROUTE_MISSING] = { .rule = "MISSING",
			    .summary = "Instructions ask for a skill that no "
				       "root has",
			    .help = "Add the skill or correct the name, unless "
				    "everyone has the skill installed.",
			    .level = LEVEL_NOTE },
	[ROUTE_DUPLICATE] = { .rule = "DUPLICATE",
			      .summary = "Distinct skills claim a name that "
					 "instructions use",
			      .help = "Rename or remove one of the skills.",
			      .level = LEVEL_WARNING },
	[ROUTE_DARK] = { .rule = "DARK",
			 .summary = "A skill that instructions name exists, "
				    "but will not load",
			 .help = "Make the skill load, or change the line that "
				 "asks for it. 'skilltrail reach --all' offers "
				 "a fix.",
			 .level = LEVEL_ERROR },
	[ROUTE_GONE] = { .rule = "GONE",
			 .summary = "A skill that instructions name is no "
				    "longer there",
			 .help = "Bring the skill back, or change the line "
				 "that asks for it.",
			 .level = LEVEL_ERROR },
};

void routes_add_sarif_rules(json_object *log)
{
	for (size_t i = 0; i < LEN(kinds); i++)
		if (kinds[i].rule)
			sarif_add_rule(log, kinds[i].rule, kinds[i].summary,
				       kinds[i].help);
}

struct route_diff {
	const struct profiles *profiles;
	struct repository_routes now, before; /* without a base, all zeros */
	/* For each route of `now`, the same route in `before`, or NULL. */
	VEC(const struct repository_route *) earlier;
};

/* What two routes to one name must share to be taken for one. */
enum { SAME_FILE = 1, SAME_WORDING = 2 };

static char *pairing_key(const struct repository_route *route, unsigned same)
{
	return xformat("%s\n%llx\n%s", route->name,
		       same & SAME_WORDING ? (unsigned long long)route->wording
					   : 0,
		       same & SAME_FILE ? route->file : "");
}

struct candidates {
	VEC(const struct repository_route *) routes; /* the last comes first */
};

static void candidates_free(void *value)
{
	struct candidates *c = value;

	free(c->routes.v);
	free(c);
}

static void pair_by(struct route_diff *c, unsigned same, struct table *paired)
{
	struct table by_key = { 0 };
	struct candidates *found;
	char *key;

	for (size_t i = c->before.list.n; i > 0; i--) {
		const struct repository_route *route = c->before.list.v[i - 1];

		if (table_get(paired, POINTER_KEY(route)))
			continue;
		key = pairing_key(route, same);
		if (!(found = table_get(&by_key, span_of(key)))) {
			found = xcalloc(1, sizeof(*found));
			table_put(&by_key, span_of(key), found);
		}
		PUSH(found->routes, route);
		free(key);
	}
	for (size_t i = 0; i < c->now.list.n; i++) {
		key = pairing_key(c->now.list.v[i], same);
		found = table_get(&by_key, span_of(key));
		if (!c->earlier.v[i] && found && found->routes.n) {
			c->earlier.v[i] = found->routes.v[--found->routes.n];
			table_add(paired, POINTER_KEY(c->earlier.v[i]));
		}
		free(key);
	}
	table_release(&by_key, candidates_free);
}

/* A route stays the same if it moves to another file, or is reworded. */
static void pair(struct route_diff *c)
{
	struct table paired = { 0 };

	while (c->earlier.n < c->now.list.n)
		PUSH(c->earlier, NULL);
	pair_by(c, SAME_FILE | SAME_WORDING, &paired);
	pair_by(c, SAME_WORDING, &paired);
	pair_by(c, SAME_FILE, &paired);
	table_release(&paired, NULL);
}

static bool is_broken(enum route_state state)
{
	return state > ROUTE_MISSING;
}

/* A pack's skills count only for a name that leads to no other. */
static const struct route_outcome *outcome_of(const struct harness_outcomes *by)
{
	enum route_state here = by->here.state;
	bool nowhere = here == ROUTE_UNSEEN || here == ROUTE_MISSING ||
		       here == ROUTE_GONE;

	return nowhere && by->installed.state ? &by->installed : &by->here;
}

static bool is_seen(const struct route_diff *c,
		    const struct repository_route *route, const bool *by)
{
	for (size_t i = 0; by && i < c->profiles->n; i++)
		if (by[i] && outcome_of(&route->by[i])->state)
			return true;
	return false;
}

/* The harnesses whose word counts, or NULL if no sign says which. */
static const bool *judges_of(const struct route_diff *c,
			     const struct repository_route *route)
{
	if (is_seen(c, route, c->now.used))
		return c->now.used;
	return is_seen(c, route, c->before.used) ? c->before.used : NULL;
}

static bool works_anywhere(const struct route_diff *c,
			   const struct repository_route *route,
			   const bool *judges)
{
	for (size_t i = 0; i < c->profiles->n; i++)
		if ((!judges || judges[i]) &&
		    outcome_of(&route->by[i])->state == ROUTE_WORKS)
			return true;
	return false;
}

/* How the route did before. If this harness did not see it, others say. */
static enum route_state state_before(const struct route_diff *c,
				     const struct repository_route *earlier,
				     size_t harness)
{
	enum route_state state = ROUTE_UNSEEN;

	if (!earlier)
		return state;
	if ((state = outcome_of(&earlier->by[harness])->state))
		return state;
	if (works_anywhere(c, earlier, NULL))
		return ROUTE_UNSEEN;
	for (size_t i = 0; i < c->profiles->n; i++)
		state = MAX(state, outcome_of(&earlier->by[i])->state);
	return state;
}

static bool is_in_repository(const struct route_diff *c, const char *name)
{
	const char *prefix = strrchr(name, ':');

	return table_get(&c->now.names, span_of(name)) ||
	       (prefix && table_get(&c->now.names, span_of(prefix + 1)));
}

/* The outcome for which one harness blames the repository, or NULL. */
static const struct route_outcome *blame(const struct route_diff *c, size_t at,
					 size_t harness, const bool *judges)
{
	const struct repository_route *route = c->now.list.v[at];
	const struct repository_route *earlier = c->earlier.v[at];
	const struct harness_outcomes *by = &route->by[harness];
	const struct route_outcome *now = outcome_of(by);
	enum route_state before = state_before(c, earlier, harness);
	bool in_pack;

	/* A skill that has moved into a pack no longer loads here. */
	if (earlier && earlier->by[harness].here.state == ROUTE_WORKS)
		now = &by->here;
	in_pack = now == &by->installed;
	if (now->state <= ROUTE_WORKS || is_broken(before))
		return NULL;
	/* The old words may have worked only because they spoke to a person. */
	if (now->user_only && earlier && earlier->wording != route->wording)
		before = ROUTE_UNSEEN;
	/* A pack is for any harness, but a project that shows none needs one.
	 */
	if (before == ROUTE_WORKS && is_broken(now->state) &&
	    (judges || in_pack))
		return now;
	if ((!judges || in_pack || now->state == ROUTE_MISSING) &&
	    now->state != ROUTE_GONE && works_anywhere(c, route, judges))
		return NULL;
	if (before == ROUTE_WORKS)
		return now;

	if (now->state == ROUTE_MISSING || now->state == ROUTE_GONE)
		return is_in_repository(c, route->name) || before == now->state
			       ? NULL
			       : now;
	/* Skills and packs list other skills, for reference. */
	if ((in_pack || route->in_skill) && !route->firm)
		return NULL;
	/* A pack tells its user what to type, and paths depend on the install.
	 */
	if (in_pack && (now->user_only || route->by_path))
		return NULL;
	return now;
}

/* One finding stands for all harnesses, and gives the worst outcome. */
static void judge_route(struct route_findings *out, const struct route_diff *c,
			size_t at)
{
	const struct repository_route *route = c->now.list.v[at];
	const bool *judges = judges_of(c, route);
	const struct route_outcome *worst = NULL, *o;
	struct buf harnesses = { 0 };
	struct route_finding f;

	for (size_t i = 0; i < c->profiles->n; i++) {
		if ((judges && !judges[i]) || !(o = blame(c, at, i, judges)))
			continue;
		if (!worst || o->state > worst->state) {
			worst = o;
			buf_resize(&harnesses, 0);
		}
		if (o->state == worst->state)
			buf_addf(&harnesses, "%s%s", harnesses.n ? ", " : "",
				 c->profiles->v[i].name);
	}
	if (!worst)
		return;
	f = kinds[worst->state];
	f.file = xstrdup(route->file);
	f.line = route->line;
	f.name = xstrdup(route->name);
	if (worst->state == ROUTE_MISSING)
		f.message = xformat("%s: no skill in the repository has this "
				    "name",
				    f.name);
	else if (worst->state == ROUTE_GONE)
		f.message = xformat("%s: %s", f.name, worst->reason);
	else
		f.message = xformat("%s (%s): %s", f.name, buf_str(&harnesses),
				    worst->reason);
	PUSH(out->list, f);
	buf_release(&harnesses);
}

static void compare(struct route_findings *out,
		    const struct reach_options *options,
		    const struct route_tree *tree,
		    const struct route_tree *base)
{
	struct route_diff c = { .profiles = options->profiles };

	if (base)
		repository_routes_find(&c.before, options, base->dir,
				       base->files, NULL);
	repository_routes_find(&c.now, options, tree->dir, tree->files,
			       base ? &c.before : NULL);
	pair(&c);
	for (size_t i = 0; i < c.now.list.n; i++)
		judge_route(out, &c, i);
	EACH (what, c.now.unread)
		strings_add(&out->unread, *what);
	free(c.earlier.v);
	repository_routes_release(&c.now);
	repository_routes_release(&c.before);
}

int routes_check(struct route_findings *out, const struct route_tree *tree,
		 const struct route_tree *base, const char *rules_dir)
{
	static char *no_variables[] = { NULL };
	char **variables = environ;
	struct profiles profiles = { 0 };
	struct keywords keywords = { 0 };
	struct ignore ignore = { 0 };
	struct mention_cache mentions = { 0 };
	struct reach_options options = { .profiles = &profiles,
					 .keywords = &keywords,
					 .ignore = &ignore,
					 .mentions = &mentions };
	int rc = -1;

	*out = (struct route_findings){ 0 };
	/* Profiles and settings name variables, and the home is one of them. */
	environ = no_variables;
	if (profiles_load(&profiles, rules_dir) == 0 &&
	    keywords_load(&keywords, rules_dir) == 0 &&
	    ignore_load(&ignore, rules_dir) == 0) {
		compare(out, &options, tree, base);
		rc = 0;
	}
	environ = variables;
	mention_cache_release(&mentions);
	ignore_release(&ignore);
	keywords_release(&keywords);
	profiles_release(&profiles);
	return rc;
}

void route_findings_release(struct route_findings *findings)
{
	EACH (f, findings->list) {
		free(f->file);
		free(f->name);
		free(f->message);
	}
	free(findings->list.v);
	strings_release(&findings->unread);
}
