#include "scanner/reach/catalog.h"

#include "scanner/base/path.h"
#include "scanner/tree/snapshot.h"

static void contest_free(void *value)
{
	struct name_conflict *contest = value;

	free(contest->offers.v);
	free(contest);
}

void catalog_release(struct catalog *c)
{
	EACH (o, c->offers)
		load_status_release(o);
	free(c->offers.v);
	table_release(&c->names, contest_free);
	table_release(&c->best, NULL);
}

static void add_shelf(struct catalog *c, const struct site_root *root,
		      const struct root_listing *shelf)
{
	struct load_status o;

	EACH (item, shelf->items)
		if (load_status_init(&o, c->setting, root, shelf, item))
			PUSH(c->offers, o);
}

static void add_name(struct catalog *c, const char *name, struct load_status *o)
{
	struct name_conflict *contest =
		name ? table_get(&c->names, span_of(name)) : NULL;

	if (!name)
		return;
	if (!contest) {
		contest = xcalloc(1, sizeof(*contest));
		table_put(&c->names, span_of(name), contest);
	}
	PUSH(contest->offers, o);
}

static bool loads(const struct load_status *o)
{
	return o->standing < STANDING_SHADOWED;
}

static char *losing_to(const char *how, const struct load_status *winner)
{
	struct buf text = { 0 };

	buf_adds(&text, how);
	path_abbreviate(&text, winner->route);
	return buf_detach(&text);
}

/* A file loads once, by the first way to it, and a name is taken once. */
static void settle_rivals(struct catalog *c)
{
	const struct loading *l = &c->setting->profile->loading;
	struct table files = { 0 }, names = { 0 };

	EACH (o, c->offers) {
		const struct load_status *same =
			table_get(&files, ADDRESS(o->item->file));
		const struct load_status *rival =
			table_get(&names, span_of(o->name));

		if (!loads(o))
			continue;
		if (same) {
			load_status_demote(
				o, STANDING_OFF,
				xformat("it is the same file as '%s', and "
					"loads only by that name",
					same->name));
			continue;
		}
		table_put(&files, ADDRESS(o->item->file), o);
		if (!rival)
			table_put(&names, span_of(o->name), o);
		else if (l->duplicates == DUPLICATES_FIRST ||
			 (l->project_overrides && rival->root->project &&
			  !o->root->project))
			load_status_demote(
				o, STANDING_SHADOWED,
				losing_to("its name is taken by ", rival));
	}
	table_release(&files, NULL);
	table_release(&names, NULL);
}

/*
 * Of those that are out of reach, the first is the one that a fix brings in.
 * That should not be a backup: one that is hidden, or has a second name.
 */
static int staleness(const struct load_status *o)
{
	const char *path = o->item->path;

	if (o->standing < STANDING_MISPLACED)
		return 0;
	if (!o->item->file || path[0] == '.' || strstr(path, "/."))
		return 2;
	return o->alias || o->misnomer;
}

/* Those that load keep the order of their roots. */
static int by_standing(const void *pa, const void *pb)
{
	const struct load_status *a = *(struct load_status *const *)pa,
				 *b = *(struct load_status *const *)pb;
	int order = staleness(a) - staleness(b);

	if (!order)
		order = COMPARE(MAX(a->standing, STANDING_USER_ONLY),
				MAX(b->standing, STANDING_USER_ONLY));
	return order ? order : COMPARE(a, b);
}

static void sort_contest(void *context, void *value)
{
	struct name_conflict *contest = value;

	(void)context;
	SORT(contest->offers, by_standing);
}

void catalog_init(struct catalog *c, const struct harness_config *h,
		  struct inventory *inv, const struct ignore *ignore)
{
	struct table own = { 0 };

	*c = (struct catalog){ .setting = h, .ignore = ignore };
	EACH (root, h->roots) {
		add_shelf(c, root, inventory_shelf(inv, root->path));
		table_add(&own, span_of(root->path));
	}
	EACH (shelf, inv->shelves)
		if (!table_get(&own, span_of((*shelf)->root)))
			add_shelf(c, NULL, *shelf);
	settle_rivals(c);
	EACH (o, c->offers) {
		const struct load_status *best =
			table_get(&c->best, ADDRESS(o->item->file));

		if (!best || o->standing < best->standing)
			table_put(&c->best, ADDRESS(o->item->file), o);
		add_name(c, o->name, o);
		add_name(c, o->alias, o);
		add_name(c, o->bare, o);
		add_name(c, o->misnomer, o);
	}
	table_each(&c->names, sort_contest, NULL);
	table_release(&own, NULL);
}

bool catalog_is_best(const struct catalog *c, const struct load_status *o)
{
	return o->item->file &&
	       table_get(&c->best, ADDRESS(o->item->file)) == o;
}

/* 3 for its name, 2 for its alias, 1 for its name without the plugin's. */
static int answer_rank(const struct load_status *o, const struct loading *l,
		       const char *name)
{
	if (o->standing > STANDING_SHADOWED)
		return 0;
	if (str_eq(o->name, name))
		return 3;
	if (str_eq(o->alias, name))
		return 2;
	return l->plugins.bare && str_eq(o->bare, name);
}

static void keep_nothing(void *context, const struct digest *hash,
			 struct span content)
{
	(void)context;
	(void)hash;
	(void)content;
}

/* Of the names and content of all its files; 0 if that cannot be had. */
static uint64_t content_hash(const struct load_status *o,
			     const struct ignore *ignore)
{
	static const struct tree nothing;
	struct snapshot shot = { .ignore = ignore,
				 .known = &nothing,
				 .keep = keep_nothing };
	char *dir = path_real_dir(o->route);
	uint64_t hash = 0;

	path_up(dir);
	if (o->item->shape == SHAPE_SKILL && snapshot_take(&shot, dir) == 0)
		EACH (f, shot.tree)
			hash = hash * 31 + (hash_bytes(span_of(f->path)) ^
					    (uint64_t)digest_short(&f->hash));
	tree_release(&shot.tree);
	free(dir);
	return hash;
}

void catalog_claimants(const struct catalog *c, const char *name,
		       struct claimants *out)
{
	const struct loading *l = &c->setting->profile->loading;
	const struct name_conflict *contest =
		table_get(&c->names, span_of(name));
	uint64_t first = 0;
	int top = 1;

	*out = (struct claimants){ .bundled = strings_has(&l->bundled, name) };
	if (!contest)
		return;
	EACH (o, contest->offers)
		top = MAX(top, answer_rank(*o, l, name));
	/* A name beats a plugin's bare one, but an alias contests it. */
	for (int rank = top; rank >= MIN(top, 2); rank--)
		EACH (o, contest->offers)
			if (answer_rank(*o, l, name) == rank)
				PUSH(out->offers, *o);
	/* Where bundled skills are files in a root, they have been counted. */
	out->bundled &= !out->offers.n || l->duplicates == DUPLICATES_FIRST;
	out->identical = out->offers.n > 1 && !out->bundled;
	for (size_t i = 0; out->identical && i < out->offers.n; i++) {
		uint64_t hash = content_hash(out->offers.v[i], c->ignore);

		first = i ? first : hash;
		out->identical = hash && hash == first;
	}
}

static void add_folder(struct buf *out, const struct load_status *o)
{
	char *path = xstrdup(o->route);

	if (o->item->shape != SHAPE_FLAT)
		path_up(path);
	path_abbreviate(out, path);
	free(path);
}

char *claimants_describe(const struct claimants *c, const struct profile *p)
{
	const struct load_status *first = c->offers.v[0];
	const struct load_status *second = c->offers.v[c->offers.n > 1];
	bool rivals = c->offers.n > 1;
	bool wins = p->loading.duplicates == DUPLICATES_FIRST ||
		    (rivals && second->standing == STANDING_SHADOWED);
	struct buf text = { 0 };

	add_folder(&text, first);
	for (size_t i = 1; i < c->offers.n; i++) {
		if (i == 1 && wins && !c->identical)
			buf_adds(&text, " wins over ");
		else
			buf_adds(&text, i + 1 < c->offers.n ? ", " : " and ");
		add_folder(&text, c->offers.v[i]);
	}
	if (c->bundled)
		buf_addf(&text, "%s the one built into %s",
			 rivals ? ", and" : " wins over", p->name);
	if (c->identical)
		buf_adds(&text, " are identical copies");
	else if (!wins)
		buf_adds(&text, p->loading.duplicates == DUPLICATES_VARY
					? " differ, and which one wins varies "
					  "from run to run"
					: " differ, and none wins: the name "
					  "alone loads neither");
	else if (rivals && second->shelf == first->shelf &&
		 str_eq(first->name, second->name))
		buf_adds(&text,
			 ", only by the order in which the folder is read");
	return buf_detach(&text);
}
