#include "scanner/reach/catalog.h"

#include "scanner/base/path.h"
#include "scanner/tree/snapshot.h"

static void named_free(void *value)
{
	struct named_skills *named = value;

	free(named->skills.v);
	free(named);
}

void catalog_release(struct catalog *c)
{
	EACH (skill, c->skills)
		load_status_release(skill);
	free(c->skills.v);
	table_release(&c->names, named_free);
	table_release(&c->best, NULL);
}

static int last_path_first(const void *pa, const void *pb)
{
	const struct load_status *a = pa, *b = pb;

	return strcmp(b->path, a->path);
}

static void add_listing(struct catalog *c, const struct harness_root *root,
			const struct root_listing *listing)
{
	size_t first = c->skills.n;
	struct load_status skill;

	EACH (item, listing->items)
		if (load_status_init(&skill, c->config, root, listing, item, 0))
			PUSH(c->skills, skill);
	if (c->config->profile->loading.last_wins && c->skills.n > first)
		qsort(c->skills.v + first, c->skills.n - first, sizeof(skill),
		      last_path_first);
}

static void add_name(struct catalog *c, const char *name,
		     struct load_status *skill)
{
	struct named_skills *named;

	if (!name)
		return;
	named = table_get(&c->names, span_of(name));
	if (!named) {
		named = xcalloc(1, sizeof(*named));
		table_put(&c->names, span_of(name), named);
	}
	PUSH(named->skills, skill);
}

/* Plugins that share a folder each offer its commands. */
static bool is_shared_command(const struct load_status *a,
			      const struct load_status *b)
{
	return a->root->layout.flat == FLAT_COMMAND && a->root->owner &&
	       b->root->owner && a->root->owner != b->root->owner;
}

/* A file loads only by its first path, and a name goes to the first file. */
static void resolve_duplicates(struct catalog *c)
{
	const struct loading *l = &c->config->profile->loading;
	struct table files = { 0 }, names = { 0 };

	EACH (skill, c->skills) {
		const struct load_status *same =
			table_get(&files, POINTER_KEY(skill->item->file));
		const struct load_status *winner =
			table_get(&names, span_of(skill->name));

		if (skill->state >= LOAD_SHADOWED)
			continue;
		if (same && !is_shared_command(skill, same)) {
			load_status_demote(
				skill, LOAD_OFF,
				xformat("it is the same file as '%s', and "
					"loads only by that name",
					same->name));
			continue;
		}
		table_put(&files, POINTER_KEY(skill->item->file), skill);
		if (!winner ||
		    (l->user_only_yields && winner->state == LOAD_USER_ONLY &&
		     skill->state < LOAD_USER_ONLY)) {
			table_put(&names, span_of(skill->name), skill);
		} else if (l->duplicates == DUPLICATES_FIRST ||
			   (l->project_overrides && winner->root->project &&
			    !skill->root->project)) {
			struct buf reason = { 0 };

			buf_adds(&reason, "its name is taken by ");
			path_abbreviate(&reason, winner->path);
			load_status_demote(skill, LOAD_SHADOWED,
					   buf_detach(&reason));
		}
	}
	table_release(&files, NULL);
	table_release(&names, NULL);
}

/*
 * Ranks the skills that do not load, since a fix is offered for the first. A
 * hidden skill, or one with a second name, is likely a backup and comes later.
 */
static int backup_rank(const struct load_status *skill)
{
	const char *path = skill->item->path;

	if (skill->state < LOAD_MISPLACED)
		return 0;
	if (!skill->item->file || path[0] == '.' || strstr(path, "/."))
		return 2;
	return skill->alias || skill->wrong_name;
}

/* Skills that load keep the order of their roots. */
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

static void sort_named(void *context, void *value)
{
	struct named_skills *named = value;

	(void)context;
	SORT(named->skills, by_state);
}

void catalog_init(struct catalog *c, const struct harness_config *h,
		  struct inventory *inv, const struct ignore *ignore)
{
	struct table own = { 0 };

	*c = (struct catalog){ .config = h, .ignore = ignore };
	EACH (root, h->roots) {
		const struct root_listing *listing =
			inventory_list(inv, root->path);

		add_listing(c, root, listing);
		table_add(&own, POINTER_KEY(listing));
	}
	EACH (listing, inv->listings)
		if (!table_get(&own, POINTER_KEY(*listing)))
			add_listing(c, NULL, *listing);
	resolve_duplicates(c);
	EACH (skill, c->skills) {
		const struct load_status *best =
			table_get(&c->best, POINTER_KEY(skill->item->file));

		if (!best || skill->state < best->state)
			table_put(&c->best, POINTER_KEY(skill->item->file),
				  skill);
		add_name(c, skill->name, skill);
		add_name(c, skill->alias, skill);
		add_name(c, skill->bare, skill);
		add_name(c, skill->wrong_name, skill);
	}
	table_each(&c->names, sort_named, NULL);
	table_release(&own, NULL);
}

bool catalog_is_best(const struct catalog *c, const struct load_status *skill)
{
	return skill->item->file &&
	       table_get(&c->best, POINTER_KEY(skill->item->file)) == skill;
}

/* 3 for the skill's name, 2 for its alias, 1 for its bare name, or else 0. */
static int match_rank(const struct load_status *skill, const struct loading *l,
		      const char *name)
{
	if (skill->state > LOAD_SHADOWED)
		return 0;
	if (str_eq(skill->name, name))
		return 3;
	if (str_eq(skill->alias, name))
		return 2;
	return l->plugins.bare && str_eq(skill->bare, name);
}

/* A hash of the names and content of all the skill's files; 0 on failure. */
static uint64_t content_hash(const struct load_status *skill,
			     const struct ignore *ignore)
{
	struct snapshot_options options = { .ignore = ignore };
	struct snapshot shot = { 0 };
	char *dir = path_real_dir(skill->path);
	uint64_t hash = 0;

	path_up(dir);
	if (skill->item->shape == SHAPE_SKILL &&
	    snapshot_take(&shot, &options, dir) == 0)
		EACH (f, shot.tree)
			hash = hash * 31 + (hash_bytes(span_of(f->path)) ^
					    (uint64_t)digest_short(&f->hash));
	tree_release(&shot.tree);
	free(dir);
	return hash;
}

void catalog_match(const struct catalog *c, const char *name,
		   struct name_match *out)
{
	const struct loading *l = &c->config->profile->loading;
	const struct named_skills *named = table_get(&c->names, span_of(name));
	uint64_t first = 0;
	int top = 1;

	*out = (struct name_match){ .bundled = strings_has(&l->bundled, name) };
	if (!named)
		return;
	EACH (skill, named->skills)
		top = MAX(top, match_rank(*skill, l, name));
	/* A name hides a plugin's bare name, but conflicts with an alias. */
	for (int rank = top; rank >= MIN(top, 2); rank--)
		EACH (skill, named->skills)
			if (match_rank(*skill, l, name) == rank)
				PUSH(out->skills, *skill);
	/* Where bundled skills are files in a root, they have been counted. */
	out->bundled &= !out->skills.n || l->duplicates == DUPLICATES_FIRST;
	out->identical = out->skills.n > 1 && !out->bundled;
	for (size_t i = 0; out->identical && i < out->skills.n; i++) {
		uint64_t hash = content_hash(out->skills.v[i], c->ignore);

		first = i ? first : hash;
		out->identical = hash && hash == first;
	}
}

static void add_folder(struct buf *out, const struct load_status *skill)
{
	char *path = xstrdup(skill->path);

	if (skill->item->shape != SHAPE_FLAT)
		path_up(path);
	path_abbreviate(out, path);
	free(path);
}

char *name_match_describe(const struct name_match *m, const struct profile *p)
{
	const struct load_status *first = m->skills.v[0];
	const struct load_status *second = m->skills.v[m->skills.n > 1];
	bool several = m->skills.n > 1;
	bool wins = p->loading.duplicates == DUPLICATES_FIRST ||
		    (several && second->state == LOAD_SHADOWED);
	struct buf text = { 0 };

	add_folder(&text, first);
	for (size_t i = 1; i < m->skills.n; i++) {
		if (i == 1 && wins && !m->identical)
			buf_adds(&text, " wins over ");
		else
			buf_adds(&text, i + 1 < m->skills.n ? ", " : " and ");
		add_folder(&text, m->skills.v[i]);
	}
	if (m->bundled)
		buf_addf(&text, "%s the one built into %s",
			 several ? ", and" : " wins over", p->name);
	if (m->identical)
		buf_adds(&text, " are identical copies");
	else if (!wins)
		buf_adds(&text, p->loading.duplicates == DUPLICATES_VARY
					? " differ, and which one wins varies "
					  "from run to run"
					: " differ, and none wins: the name "
					  "alone loads neither");
	else if (several && second->listing == first->listing &&
		 str_eq(first->name, second->name))
		buf_adds(&text,
			 ", only by the order in which the folder is read");
	return buf_detach(&text);
}
