/* The verdict on one name or path. */
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/reach/reach.h"

const char *verdict_name(enum reach_verdict verdict)
{
	static const char *const names[] = { "REACHABLE", "DARK", "DUPLICATE",
					     "GONE" };

	return names[verdict];
}

/* Takes over the reason. */
static struct route_verdict *
ruling_new(const char *name, enum reach_verdict verdict, char *reason)
{
	struct route_verdict *ruling = xcalloc(1, sizeof(*ruling));

	*ruling = (struct route_verdict){ xstrdup(name), verdict, reason, NULL,
					  NULL };
	return ruling;
}

static void add_other_harnesses(struct reach *r, const struct load_status *o,
				struct buf *out)
{
	const char *joint = "; it loads in ";

	for (size_t i = 0; o->item->file && i < r->profiles->n; i++) {
		const struct load_status *there = table_get(
			&reach_catalog(r, i)->best, ADDRESS(o->item->file));

		if (there && there->standing == STANDING_OFFERED) {
			buf_addf(out, "%s%s", joint, r->profiles->v[i].name);
			joint = ", ";
		}
	}
}

static struct route_verdict *rule_dark(struct reach *r, const struct catalog *c,
				       const struct load_status *o,
				       const char *name)
{
	const char *gone = r->departed(r->context, name);
	struct buf reason = { 0 };
	struct route_verdict *ruling;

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
		buf_addf(&reason, "; note that %s", gone);
	ruling = ruling_new(name, VERDICT_DARK, buf_detach(&reason));
	ruling->fix = load_status_fix(o, c->setting, name);
	return ruling;
}

static bool model_can_load(const struct load_status *o, bool for_person)
{
	return o->standing <= STANDING_UNLISTED ||
	       (for_person && o->standing <= STANDING_USER_ONLY);
}

struct route_verdict *rule_on_name(struct reach *r, const struct catalog *c,
				   const char *name, bool for_person)
{
	const struct name_conflict *contest =
		table_get(&c->names, span_of(name));
	struct route_verdict *ruling = NULL;
	struct claimants all;
	const char *gone;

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
	else if ((gone = r->departed(r->context, name)))
		ruling = ruling_new(name, VERDICT_GONE, xstrdup(gone));
	if (ruling && ruling->verdict == VERDICT_DUPLICATE && all.offers.n > 1)
		ruling->compare =
			load_status_compare(all.offers.v[0], all.offers.v[1]);
	free(all.offers.v);
	return ruling;
}

static bool leads_to_skill(const char *dir, const char *path)
{
	char *full = path_absolute(dir, path),
	     *file = full ? path_join(full, SKILL_FILE) : NULL;
	struct stat st;
	bool found =
		full &&
		file_stat(span_ends(span_of(full), SKILL_FILE) ? full : file,
			  &st) == 0;

	free(full);
	free(file);
	return found;
}

/* The model reads a path for itself, so no loader's rules apply to it. */
struct route_verdict *rule_on_path(struct reach *r, const struct catalog *c,
				   const char *path, const char *from)
{
	char *dir = xstrdup(from), *folder = path_absolute("/", path);
	const struct name_conflict *contest;
	struct route_verdict *ruling = NULL;
	struct buf reason = { 0 };
	const char *name, *gone;
	bool found;

	path_up(dir);
	found = leads_to_skill(dir, path);
	for (size_t i = 0; i < r->site.dirs.n && i <= r->site.top; i++)
		found = found || leads_to_skill(r->site.dirs.v[i], path);
	if (folder && str_eq(path_base(folder), SKILL_FILE))
		path_up(folder);
	name = path_base(folder ? folder : path);
	contest = table_get(&c->names, span_of(name));
	gone = r->departed(r->context, name);
	if (found || (contest &&
		      span_ends(span_of(contest->offers.v[0]->route), path))) {
		ruling = ruling_new(name, VERDICT_REACHABLE, NULL);
	} else if (contest && span_has(span_of(path), SKILL_FILE)) {
		buf_addf(&reason, "there is no %s; the skill is at ", path);
		path_abbreviate(&reason, contest->offers.v[0]->route);
		ruling = ruling_new(name, VERDICT_DARK, buf_detach(&reason));
	} else if (gone && !contest) {
		ruling = ruling_new(name, VERDICT_GONE, xstrdup(gone));
	}
	free(folder);
	free(dir);
	return ruling;
}
