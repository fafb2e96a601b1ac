#include "scanner/reach/catalog.h"

#include "scanner/base/path.h"
#include "scanner/tree/snapshot.h"

static void conflict_free(void *value)
{
	struct name_conflict *conflict = value;

	free(conflict->skills.v);
	free(conflict);
}

void catalog_release(struct catalog *c)
{
	EACH (o, c->skills)
		load_status_release(o);
	free(c->skills.v);
	table_release(&c->names, conflict_free);
	table_release(&c->best, NULL);
}

static void add_listing(struct catalog *c, const struct harness_root *root,
			const struct root_listing *listing)
{
	struct load_status o;

	EACH (item, listing->items)
		if (load_status_init(&o, c->config, root, listing, item))
			PUSH(c->skills, o);
}

static void add_name(struct catalog *c, const char *name, struct load_status *o)
{
	struct name_conflict *conflict =
		name ? table_get(&c->names, span_of(name)) : NULL;

	if (!name)
		return;
	if (!conflict) {
		conflict = xcalloc(1, sizeof(*conflict));
		table_put(&c->names, span_of(name), conflict);
	}
	PUSH(conflict->skills, o);
}

static bool loads(const struct load_status *o)
{
	return o->state < LOAD_SHADOWED;
}

static char *losing_to(const char *how, const struct load_status *winner)
{
	struct buf text = { 0 };

	buf_adds(&text, how);
	path_abbreviate(&text, winner->route);
	return buf_detach(&text);
}

/* A file loads only by the first path to it, and a name goes to the first file.
 */
static void resolve_duplicates(struct catalog *c)
{
	const struct loading *l = &c->config->profile->loading;
	struct table files = { 0 }, names = { 0 };

	EACH (o, c->skills) {
		const struct load_status *same =
			table_get(&files, ADDRESS(o->item->file));
		const struct load_status *rival =
			table_get(&names, span_of(o->name));

		if (!loads(o))
			continue;
		if (same) {
			load_status_demote(
				o, LOAD_OFF,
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
				o, LOAD_SHADOWED,
				losing_to("its name is taken by ", rival));
	}
	table_release(&files, NULL);
	table_release(&names, NULL);
}

/*
 * Ranks the skills that do not load, since a fix is offered for the first. One
 * that is hidden, or has a second name, is likely a backup and comes later.
 */
static int backup_rank(const struct load_status *o)
{
	const char *path = o->item->path;

	if (o->state < LOAD_MISPLACED)
		return 0;
	if (!o->item->file || path[0] == '.' || strstr(path, "/."))
		return 2;
	return o->alias || o->misnomer;
}

/* Those that load keep the order of their roots. */
static int by_state(const void *pa, const void *pb)
{
	const struct load_status *a = *(struct load_status *const *)pa,
				 *b = *(struct load_status *const *)pb;
	int order = backup_rank(a) - backup_rank(b);

	if (!order)
		order = COMPARE(MAX(a->state, LOAD_USER_ONLY),
				MAX(b->state, LOAD_USER_ONLY));
	return order ? order : COMPARE(a, b);
}

static void sort_conflict(void *context, void *value)
{
	struct name_conflict *conflict = value;

	(void)context;
	SORT(conflict->skills, by_state);
}

void catalog_init(struct catalog *c, const struct harness_config *h,
		  struct inventory *inv, const struct ignore *ignore)
{
	struct table own = { 0 };

	*c = (struct catalog){ .config = h, .ignore = ignore };
	EACH (root, h->roots) {
		add_listing(c, root, inventory_list(inv, root->path));
		table_add(&own, span_of(root->path));
	}
	EACH (listing, inv->listings)
		if (!table_get(&own, span_of((*listing)->root)))
			add_listing(c, NULL, *listing);
	resolve_duplicates(c);
	EACH (o, c->skills) {
		const struct load_status *best =
			table_get(&c->best, ADDRESS(o->item->file));

		if (!best || o->state < best->state)
			table_put(&c->best, ADDRESS(o->item->file), o);
		add_name(c, o->name, o);
		add_name(c, o->alias, o);
		add_name(c, o->bare, o);
		add_name(c, o->misnomer, o);
	}
	table_each(&c->names, sort_conflict, NULL);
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
	if (o->state > LOAD_SHADOWED)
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
	const struct loading *l = &c->config->profile->loading;
	const struct name_conflict *conflict =
		table_get(&c->names, span_of(name));
	uint64_t first = 0;
	int top = 1;

	*out = (struct claimants){ .bundled = strings_has(&l->bundled, name) };
	if (!conflict)
		return;
	EACH (o, conflict->skills)
		top = MAX(top, answer_rank(*o, l, name));
	/* A name beats a plugin's bare one, but an alias contests it. */
	for (int rank = top; rank >= MIN(top, 2); rank--)
		EACH (o, conflict->skills)
			if (answer_rank(*o, l, name) == rank)
				PUSH(out->skills, *o);
	/* Where bundled skills are files in a root, they have been counted. */
	out->bundled &= !out->skills.n || l->duplicates == DUPLICATES_FIRST;
	out->identical = out->skills.n > 1 && !out->bundled;
	for (size_t i = 0; out->identical && i < out->skills.n; i++) {
		uint64_t hash = content_hash(out->skills.v[i], c->ignore);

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
	const struct load_status *first = c->skills.v[0];
	const struct load_status *second = c->skills.v[c->skills.n > 1];
	bool rivals = c->skills.n > 1;
	bool wins = p->loading.duplicates == DUPLICATES_FIRST ||
		    (rivals && second->state == LOAD_SHADOWED);
	struct buf text = { 0 };

	add_folder(&text, first);
	for (size_t i = 1; i < c->skills.n; i++) {
		if (i == 1 && wins && !c->identical)
			buf_adds(&text, " wins over ");
		else
			buf_adds(&text, i + 1 < c->skills.n ? ", " : " and ");
		add_folder(&text, c->skills.v[i]);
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
	else if (rivals && second->listing == first->listing &&
		 str_eq(first->name, second->name))
		buf_adds(&text,
			 ", only by the order in which the folder is read");
	return buf_detach(&text);
}
