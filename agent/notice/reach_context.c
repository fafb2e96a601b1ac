#include "agent/notice/reach_context.h"

#include <errno.h>

#include "agent/change/quarantine.h"
#include "agent/lineage/descendants.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/git/layout.h"
#include "scanner/source/address.h"

#define DESCENDANTS_NAMED 3

struct known_name {
	VEC(int64_t) skills;
	bool asked;	 /* `departure` has been computed */
	bool put_away;	 /* it went with a checkout */
	char *departure; /* from describe_departure() */
};

static void name_free(void *value)
{
	struct known_name *name = value;

	free(name->skills.v);
	free(name->departure);
	free(name);
}

static void add_name(void *context, struct span text, int64_t skill)
{
	struct reach_context *c = context;
	struct known_name *name = table_get(&c->names, text);

	if (!name) {
		name = xcalloc(1, sizeof(*name));
		table_put(&c->names, text, name);
	}
	PUSH(name->skills, skill);
}

/* A skill that cannot be read is not known to be gone, and counts as there. */
static bool is_still_there(struct reach_context *c, const struct version *v)
{
	struct mirror *m = inventory_mirror(&c->reach.inventory);
	struct node *dir = mirror_resolve(m, m->root, v->logical_path);
	struct node *file = dir ? mirror_resolve(m, dir, SKILL_FILE) : NULL;
	char *real;
	bool there;

	if (!file)
		return errno != ENOENT && errno != ENOTDIR && errno != ELOOP;
	real = node_path(dir);
	there = file->type == NODE_FILE && str_eq(real, v->path);
	free(real);
	return there;
}

static int most_lines_first(const void *pa, const void *pb)
{
	const struct descendant *a = pa, *b = pb;

	if (a->now != b->now)
		return COMPARE(b->now, a->now);
	if (a->lines.total != b->lines.total)
		return COMPARE(b->lines.total, a->lines.total);
	return strcmp(a->latest->version.name, b->latest->version.name);
}

/* Adds a clause such as "its text is now in ops-all", or returns false. */
static bool format_descendants(struct buf *out, struct store *s, int64_t skill)
{
	struct source_spec spec = { .kind = SOURCE_SPEC_SKILL, .skill = skill };
	char *address = address_of_skill(skill, 0);
	struct descendants d = { 0 };
	bool copied = false;
	struct lineage l;
	size_t n = 0;

	lineage_init(&l, s);
	/* Most skills are cited nowhere, and cost only one index lookup. */
	if (source_index_has(s, address) &&
	    descendants_find(&d, &l, &spec) == 0) {
		SORT(d.list, most_lines_first);
		for (; n < d.list.n && d.list.v[n].now; n++)
			copied |= d.list.v[n].lines.best->link == LINK_STRONG;
	}
	if (n)
		buf_adds(out, copied ? "its text is now in "
				     : "its text seems to live on in ");
	for (size_t i = 0; i < MIN(n, DESCENDANTS_NAMED); i++)
		buf_addf(out, "%s%s", i ? ", " : "",
			 d.list.v[i].latest->version.name);
	if (n > DESCENDANTS_NAMED)
		buf_addf(out, " and %zu more", n - DESCENDANTS_NAMED);
	descendants_release(&d);
	lineage_release(&l);
	free(address);
	return n;
}

/* Did it go with a switch to another branch? */
static bool is_put_away(const struct version *v)
{
	struct git_layout git;
	bool put_away = v->change == CHANGE_REMOVED && v->checkout &&
			git_layout_around(v->path, &git);

	if (put_away)
		git_layout_release(&git);
	return put_away;
}

/* What became of a skill that once had the name. NULL if nothing did. */
static char *describe_departure(struct reach_context *c, const char *name,
				const struct version *v)
{
	struct store *s = c->store;
	struct quarantine q;
	struct clock_text when = clock_local(v->time, "%Y-%m-%d %H:%M");
	bool removed = v->change == CHANGE_REMOVED;
	struct buf departure = { 0 };

	if (quarantine_find(s, v, &q)) {
		path_abbreviate(&departure, v->logical_path);
		buf_addf(&departure,
			 " was put in quarantine on %s by revocation %lld; see "
			 "'skilltrail resolve' and 'skilltrail waive'",
			 when.s, (long long)q.op.revocation);
	} else if (is_put_away(v)) {
		path_abbreviate(&departure, v->logical_path);
		buf_adds(&departure, " is not in this checkout");
	} else if (removed || !is_still_there(c, v)) {
		path_abbreviate(&departure, v->logical_path);
		buf_adds(&departure,
			 removed ? " was removed on " : " has been removed");
		buf_addf(&departure, "%s; ", removed ? when.s : "");
		if (format_descendants(&departure, s, v->skill))
			buf_adds(&departure, "; ");
		buf_adds(&departure, "'skilltrail restore' can bring it back");
	} else if (!str_eq(name, v->name) && !str_eq(name, v->declared)) {
		buf_adds(&departure, "it has been renamed to ");
		path_abbreviate(&departure, v->logical_path);
	} else if (v->change == CHANGE_MOVED) {
		/* It may have been merged into another, and then archived. */
		c->departed = true;
		format_descendants(&departure, s, v->skill);
	}
	quarantine_release(&q);
	return departure.p;
}

static const char *departed(void *context, const char *text)
{
	struct reach_context *c = context;
	struct known_name *name = table_get(&c->names, span_of(text));

	if (!name || name->asked)
		return name ? name->departure : NULL;
	name->asked = true;
	EACH (skill, name->skills) {
		struct version v = { 0 };

		/* Single files, and skills of other projects, are ignored. */
		if (!name->departure && version_latest(c->store, *skill, &v) &&
		    v.kind == KIND_SKILL && reach_has_root(&c->reach, v.root)) {
			name->departure = describe_departure(c, text, &v);
			name->put_away = is_put_away(&v);
		}
		version_release(&v);
	}
	c->departed |= name->departure != NULL;
	return name->departure;
}

bool reach_context_put_away(const struct reach_context *c, const char *name)
{
	const struct known_name *known = table_get(&c->names, span_of(name));

	return known && known->put_away;
}

int reach_context_load(struct reach_context *c, const struct settings *settings)
{
	const char *dir = settings->rules_dir;

	*c = (struct reach_context){ 0 };
	c->options = (struct reach_options){
		.profiles = &c->profiles,
		.keywords = &c->keywords,
		.ignore = &c->ignore,
		.more_roots = &settings->roots,
		.more_routes = &c->routes,
		.departed = departed,
		.context = c,
	};
	if (profiles_load(&c->profiles, dir) < 0 ||
	    keywords_load(&c->keywords, dir) < 0)
		return -1;
	return ignore_load(&c->ignore, dir);
}

void reach_context_open(struct reach_context *c, struct store *s,
			const char *cwd, const char *routes,
			bool repository_only)
{
	struct span rest = span_of(routes), item;

	while (span_cut(&rest, ':', &item)) {
		char *given = span_dup(item),
		     *path = *given ? path_absolute(cwd, given) : NULL;

		if (path)
			PUSH(c->routes, path);
		free(given);
	}
	c->store = s;
	if (s && !repository_only) {
		versions_names(s, add_name, c);
		versions_declared(s, add_name, c);
	}
	reach_open(&c->reach, &c->options, cwd, repository_only);
}

void reach_context_close(struct reach_context *c)
{
	reach_close(&c->reach);
	table_release(&c->names, name_free);
	strings_release(&c->routes);
	ignore_release(&c->ignore);
	keywords_release(&c->keywords);
	profiles_release(&c->profiles);
}

int reach_context_harness(const struct reach_context *c, const char *name)
{
	const struct profile *named = profile_named(&c->profiles, name);
	struct buf known = { 0 };

	if (named && named->loading.known)
		return (int)(named - c->profiles.v);
	if (named)
		return error_invalid(
			"cannot judge %s: its loading rules are not known",
			name);
	EACH (p, c->profiles)
		buf_addf(&known, "%s%s", known.n ? ", " : "", p->name);
	error_invalid("there is no harness '%s'; there are %s", name,
		      buf_str(&known));
	buf_release(&known);
	return -1;
}

void reach_context_path(const struct reach_context *c, struct buf *out,
			const char *path)
{
	const char *cwd = c->reach.project.dirs.v[0];
	const char *below = cwd[1] ? path_below(path, cwd) : NULL;

	if (below)
		buf_adds(out, below);
	else
		path_abbreviate(out, path);
}
