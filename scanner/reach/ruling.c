/* The verdict on one name or path. */
#include <fnmatch.h>
#include <sys/stat.h>

#include "scanner/base/path.h"
#include "scanner/reach/reach.h"

const char *verdict_name(enum reach_verdict verdict)
{
	static const char *const names[] = { "REACHABLE", "DARK", "DUPLICATE",
					     "GONE" };

	return names[verdict];
}

/* Takes over the reason. */
static struct ruling *ruling_new(const char *name, enum reach_verdict verdict,
				 char *reason)
{
	struct ruling *ruling = xcalloc(1, sizeof(*ruling));

	*ruling = (struct ruling){ xstrdup(name), verdict, reason, NULL, NULL };
	return ruling;
}

static int by_name(const void *name, const void *departed)
{
	return strcmp(name, ((const struct departed *)departed)->name);
}

/* A skill that lay in another project is nothing to this one. */
static bool is_our_root(const struct reach *r, const char *root)
{
	EACH (pattern, *r->more_roots)
		if (fnmatch(*pattern, root, FNM_PATHNAME) == 0)
			return true;
	return table_get(&r->inventory.by_root, span_of(root));
}

const struct departed *reach_departed(const struct reach *r, const char *name)
{
	const struct departed *d = NULL, *end = r->departed.v + r->departed.n;

	if (r->departed.n)
		d = bsearch(name, r->departed.v, r->departed.n, sizeof(*d),
			    by_name);
	while (d && d > r->departed.v && str_eq(d[-1].name, name))
		d--;
	for (; d && d < end && str_eq(d->name, name); d++)
		if (is_our_root(r, d->root))
			return d;
	return NULL;
}

static void add_other_harnesses(struct reach *r, const struct offer *o,
				struct buf *out)
{
	const char *joint = "; it loads in ";

	for (size_t i = 0; o->item->file && i < r->profiles->n; i++) {
		const struct offer *there = table_get(
			&reach_catalog(r, i)->best, ADDRESS(o->item->file));

		if (there && there->standing == STANDING_OFFERED) {
			buf_addf(out, "%s%s", joint, r->profiles->v[i].name);
			joint = ", ";
		}
	}
}

static struct ruling *rule_dark(struct reach *r, const struct catalog *c,
				const struct offer *o, const char *name)
{
	const struct departed *gone = reach_departed(r, name);
	struct buf reason = { 0 };
	struct ruling *ruling;

	if (o->standing != STANDING_FOREIGN) {
		path_abbreviate(&reason, o->route);
		buf_adds(&reason, ": ");
	}
	if (o->reason &&
	    (o->standing > STANDING_SHADOWED || !str_eq(o->misnomer, name)))
		buf_adds(&reason, o->reason);
	else
		buf_addf(&reason, "%s knows it only as '%s'",
			 c->setting->profile->name, o->name);
	if (o->standing == STANDING_FOREIGN)
		add_other_harnesses(r, o, &reason);
	/* What is left may be a stale copy of the one that used to load. */
	if (gone && (o->standing >= STANDING_MISPLACED || !o->item->file))
		buf_addf(&reason, "; note that %s", gone->story);
	ruling = ruling_new(name, VERDICT_DARK, buf_detach(&reason));
	ruling->fix = offer_fix(o, c->setting, name);
	return ruling;
}

static bool model_can_load(const struct offer *o, bool for_person)
{
	return o->standing <= STANDING_UNLISTED ||
	       (for_person && o->standing <= STANDING_USER_ONLY);
}

struct ruling *rule_on_name(struct reach *r, const struct catalog *c,
			    const char *name, bool for_person)
{
	const struct contest *contest = table_get(&c->names, span_of(name));
	const struct departed *gone = reach_departed(r, name);
	struct ruling *ruling = NULL;
	struct claimants all;

	catalog_claimants(c, name, &all);
	if (all.offers.n + all.bundled > 1 && !all.identical)
		ruling = ruling_new(
			name, VERDICT_DUPLICATE,
			claimants_describe(&all, c->setting->profile));
	else if (all.offers.n && !model_can_load(all.offers.v[0], for_person))
		ruling = rule_dark(r, c, all.offers.v[0], name);
	else if (all.offers.n || all.bundled)
		ruling = ruling_new(name, VERDICT_REACHABLE, NULL);
	else if (contest)
		ruling = rule_dark(r, c, contest->offers.v[0], name);
	else if (gone)
		ruling = ruling_new(name, VERDICT_GONE, xstrdup(gone->story));
	if (ruling && ruling->verdict == VERDICT_DUPLICATE && all.offers.n > 1)
		ruling->compare =
			offer_compare(all.offers.v[0], all.offers.v[1]);
	free(all.offers.v);
	return ruling;
}

static bool leads_to_skill(const char *dir, const char *path)
{
	char *full = path_absolute(dir, path),
	     *file = full ? path_join(full, SKILL_FILE) : NULL;
	struct stat st;
	bool found =
		full && stat(span_ends(span_of(full), SKILL_FILE) ? full : file,
			     &st) == 0;

	free(full);
	free(file);
	return found;
}

/* The model reads a path for itself, so no loader's rules apply to it. */
struct ruling *rule_on_path(struct reach *r, const struct catalog *c,
			    const char *path, const char *from)
{
	char *dir = xstrdup(from), *folder = path_absolute("/", path);
	const struct contest *contest;
	const struct departed *gone;
	struct ruling *ruling = NULL;
	struct buf reason = { 0 };
	const char *name;
	bool found;

	path_up(dir);
	found = leads_to_skill(dir, path);
	for (size_t i = 0; i < r->site.dirs.n && i <= r->site.top; i++)
		found = found || leads_to_skill(r->site.dirs.v[i], path);
	if (folder && str_eq(path_base(folder), SKILL_FILE))
		path_up(folder);
	name = path_base(folder ? folder : path);
	contest = table_get(&c->names, span_of(name));
	gone = reach_departed(r, name);
	if (found || (contest &&
		      span_ends(span_of(contest->offers.v[0]->route), path))) {
		ruling = ruling_new(name, VERDICT_REACHABLE, NULL);
	} else if (contest && span_has(span_of(path), SKILL_FILE)) {
		buf_addf(&reason, "there is no %s; the skill is at ", path);
		path_abbreviate(&reason, contest->offers.v[0]->route);
		ruling = ruling_new(name, VERDICT_DARK, buf_detach(&reason));
	} else if (gone && !contest) {
		ruling = ruling_new(name, VERDICT_GONE, xstrdup(gone->story));
	}
	free(folder);
	free(dir);
	return ruling;
}
