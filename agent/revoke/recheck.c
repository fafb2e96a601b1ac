#include "agent/revoke/recheck.h"

#include "agent/revoke/screen.h"
#include "agent/store/commit.h"
#include "agent/store/holder.h"
#include "agent/store/screen_rows.h"

/* The last entry that has been checked. */
#define META_RECHECKED "screened"

/* The bytes that one commit searches, over all revocations. */
#define SEARCH_MAX (128 * (int64_t)1024)

/* So many revocations are as quick to check as to screen. */
#define FEW 2

enum { NEW_ATTRIBUTION = 1, NEW_OTHER = 2, NEW_DEFERRED = 4 };

/* The entries since the last check. */
struct new_entries {
	struct store *store;
	int64_t since;	    /* the last entry that had been checked */
	struct map skills;  /* to their NEW_ flags */
	VEC(int64_t) order; /* the same skills, by their first entry */
	bool revoked;	    /* one may change what a revocation covers */
	bool packed;	    /* one is a pack's */
	bool erased;	    /* one has erased something, or replaced the key */
	int64_t budget;	    /* what is left of SEARCH_MAX */

	struct screen *screen; /* NULL until it is needed */
	struct screen_packs packs;
	struct map due;	      /* the revocations that need a full check */
	struct map passed;    /* those among them with entries of their own */
	struct table bearing; /* pairs of a skill and one that may be in it */
};

static struct screen *screen_of(struct new_entries *n)
{
	if (!n->screen)
		n->screen = screen_get(n->store);
	return n->screen;
}

static void add_pass(struct new_entries *n, const struct entry *e)
{
	json_object *body = json_parse(e->body, NULL);
	int64_t id = json_int(body, "revocation");

	*map_at(&n->passed, (uint64_t)(id ? id : e->seq)) = 1;
	*map_at(&n->due, (uint64_t)(id ? id : e->seq)) = 1;
	json_object_put(body);
}

static bool add_entry(void *context, const struct entry *e)
{
	struct new_entries *n = context;

	n->packed |= span_is(e->type, ENTRY_PACK);
	n->erased |= span_in(e->type, ENTRY_FORGET " " ENTRY_KEY);
	if (span_in(e->type, ENTRY_REVOCATION " " ENTRY_REVOKED_TEXT))
		add_pass(n, e);
	n->revoked = n->packed || n->passed.n;
	if (span_is(e->type, ENTRY_ATTRIBUTION)) {
		json_object *body = json_parse(e->body, NULL);

		screen_attribution(screen_of(n), body, &n->due);
		json_object_put(body);
	}
	if (e->skill &&
	    !span_in(e->type, ENTRY_COMMIT " " ENTRY_TAINT " " ENTRY_WAIVER)) {
		uint64_t *kinds = map_at(&n->skills, (uint64_t)e->skill);

		if (!*kinds)
			PUSH(n->order, e->skill);
		*kinds |= span_is(e->type, ENTRY_ATTRIBUTION) ? NEW_ATTRIBUTION
							      : NEW_OTHER;
	}
	return true;
}

/* Takes the files' size from the budget, if that much is left. */
static bool can_afford_files(const struct tree *files, int64_t *budget)
{
	int64_t size = 0;

	EACH (f, *files)
		size += tree_has_content(f) ? f->size : 0;
	if (size > *budget)
		return false;
	*budget -= size;
	return true;
}

static bool can_afford(struct store *s, const struct version *v,
		       int64_t *budget)
{
	struct version_files files;
	bool can;

	version_read_files(s, v, &files);
	can = can_afford_files(&files.tree, budget);
	version_files_release(&files);
	return can;
}

static bool is_latest(struct store *s, int64_t skill, int64_t number)
{
	struct version v;
	bool latest = version_latest(s, skill, &v) && v.number == number;

	version_release(&v);
	return latest;
}

/*
 * Has the parent of `v` been searched under every revocation, with nothing
 * found? A lineage, a replay or damage could have hidden a find.
 */
static bool is_clean_parent(struct new_entries *n, const struct version *parent,
			    const struct version *v)
{
	struct taints taints = { 0 };
	struct map bearing = { 0 };
	struct store *s = n->store;
	bool clean = v->kind == KIND_SKILL && parent->kind == KIND_SKILL &&
		     parent->change != CHANGE_REMOVED &&
		     parent->seq <= n->since && v->seq > n->since &&
		     (parent->skill == v->skill ||
		      is_latest(s, parent->skill, parent->number)) &&
		     !recheck_pending_has(s, parent->skill) &&
		     !chain_last(s, ENTRY_REPLAY) &&
		     taints_get(s, parent, &taints);

	if (clean)
		screen_lineage(n->screen, parent, &bearing);
	clean = clean && !bearing.n;
	map_release(&bearing);
	free(taints.v);
	return clean;
}

/* An edit or a checkout of a clean skill costs only the files that are new. */
static bool adds_nothing(struct new_entries *n, const struct version *v)
{
	struct version_files before = { 0 }, now = { 0 };
	struct tree changed = { 0 }; /* borrowed */
	struct version parent = { 0 };
	bool nothing = version_parent(n->store, v, &parent) &&
		       is_clean_parent(n, &parent, v) &&
		       version_read_files(n->store, &parent, &before) == 0 &&
		       version_read_files(n->store, v, &now) == 0;

	EACH (f, now.tree)
		if (f->link ||
		    !tree_same_file(f, tree_find(&before.tree, f->path)))
			PUSH(changed, *f);
	nothing = nothing && can_afford_files(&changed, &n->budget) &&
		  screen_finds_nothing(n->screen, &changed);
	free(changed.v);
	version_files_release(&now);
	version_files_release(&before);
	version_release(&parent);
	return nothing;
}

/* Finds the revocations that the skill's new entries could bear on. */
static void screen_skill(struct new_entries *n, int64_t skill)
{
	uint64_t *kinds = map_at(&n->skills, (uint64_t)skill);
	struct map bearing = { 0 };
	struct version v;

	if (!version_latest(n->store, skill, &v))
		return;
	screen_lineage(screen_of(n), &v, &bearing);
	if ((*kinds & NEW_OTHER) && v.change != CHANGE_REMOVED &&
	    !adds_nothing(n, &v)) {
		if (can_afford(n->store, &v, &n->budget)) {
			screen_text(n->screen, &v, &bearing);
		} else {
			*kinds |= NEW_DEFERRED;
			recheck_pending_set(n->store, skill, true);
		}
	}
	for (size_t i = 0; i < bearing.cap; i++) {
		const int64_t pair[] = { skill, (int64_t)bearing.pairs[i].key };

		if (pair[1]) {
			*map_at(&n->due, bearing.pairs[i].key) = 1;
			table_add(&n->bearing, KEY(pair));
		}
	}
	map_release(&bearing);
	version_release(&v);
}

static bool is_screened(const struct new_entries *n, int64_t revocation)
{
	return screen_covers(n->screen, revocation) &&
	       !map_get(&n->passed, (uint64_t)revocation);
}

static bool may_bear(const struct new_entries *n, int64_t revocation,
		     int64_t skill)
{
	const int64_t pair[] = { skill, revocation };

	return !is_screened(n, revocation) || table_get(&n->bearing, KEY(pair));
}

static void recheck_skill(struct revoke_check *c, struct new_entries *n,
			  int64_t skill, struct map *done)
{
	uint64_t kinds = map_get(&n->skills, (uint64_t)skill);
	struct store *s = c->lineage.store;
	struct taint before, t;
	struct version v;
	bool search, deferred;

	if ((*map_at(done, (uint64_t)skill))++ || !version_latest(s, skill, &v))
		return;
	if (v.change != CHANGE_REMOVED) {
		before = taint_last(s, c->revocation, &v);
		/* A new attribution can change only a descendant's match. */
		search = ((kinds & NEW_OTHER) &&
			  may_bear(n, c->revocation, skill)) ||
			 (kinds && before.lineage.ground != GROUND_NONE) ||
			 (kinds && revoke_check_descendant(c, skill)) ||
			 ((kinds || n->revoked) && before.unchecked);
		deferred = (kinds & NEW_DEFERRED) ||
			   (search && !can_afford(s, &v, &n->budget));
		if (search && !deferred && is_screened(n, c->revocation))
			screen_rule_out(n->screen, &v, c);
		t = revoke_check_taint(c, &v, search && !deferred);
		if (deferred) {
			t.text = before.text;
			recheck_pending_set(s, skill, true);
		}
		taint_put(s, &t);
	}
	version_release(&v);
}

/*
 * Evidence on one skill can taint, or clear, all that were made from it.
 * Returns whether the revocation's row in the screen has changed.
 */
static bool recheck(struct store *s, const struct revocation *r,
		    struct new_entries *n, const struct versions *tainted)
{
	struct map done = { 0 };
	struct buf row = { 0 };
	struct revoke_check c;
	bool changed;

	/* The result is ignored, since each taint allows for damage. */
	revoke_check_open(&c, s, r);
	screen_row_make(&row, &c, &n->packs);
	changed = screen_rows_put(s, r->id, buf_span(&row));
	if (c.source.skill)
		recheck_skill(&c, n, c.source.skill, &done);
	EACH (part, c.source.parts)
		recheck_skill(&c, n, part->skill, &done);
	EACH (d, c.descendants.list)
		recheck_skill(&c, n, d->latest->version.skill, &done);
	EACH (skill, n->order)
		recheck_skill(&c, n, *skill, &done);
	EACH (v, *tainted)
		recheck_skill(&c, n, v->skill, &done);
	revoke_check_close(&c);
	map_release(&done);
	buf_release(&row);
	return changed;
}

static void recheck_due(struct store *s, struct new_entries *n)
{
	bool all = !screen_is_complete(n->screen), changed = all;
	struct revocations list = { 0 };
	struct versions tainted = { 0 };

	revocations_get(s, &list);
	taints_live(s, &tainted);
	EACH (r, list)
		if (all || map_get(&n->due, (uint64_t)r->id))
			changed |= revocation_in_force(r)
					   ? recheck(s, r, n, &tainted)
					   : screen_rows_drop(s, r->id);
	if (changed)
		screen_rows_seal(s);
	revocations_release(&list);
	versions_release(&tainted);
}

static void screen_entries(struct store *s, struct new_entries *n)
{
	/* Twins are found through this index, which must not lag. */
	holders_update(s);
	screen_outdated(screen_of(n), &n->due);
	if (n->packed)
		screen_packs_changed(n->screen, &n->packs, &n->due);
	if (n->revoked)
		revocations_unchecked(s, &n->due);
	if (screen_is_complete(n->screen) && screen_has_rows(n->screen))
		EACH (skill, n->order)
			screen_skill(n, *skill);
}

void recheck_new_entries(struct store *s)
{
	int64_t seq = store_get(s, META_RECHECKED), head = chain_head(s).seq;
	struct new_entries n = { .store = s,
				 .since = seq,
				 .budget = SEARCH_MAX };

	if (!revocations_exist(s) || (seq == head && screen_rows_stamp(s)))
		return;
	/* A chain that has lost its last entries may have lost taints. */
	chain_each(s, seq > head ? 0 : seq, add_entry, &n);
	if (n.erased || seq > head) {
		screen_rows_clear(s);
		n.screen = NULL;
	}
	if (n.revoked || n.order.n || !screen_rows_stamp(s)) {
		screen_entries(s, &n);
		if (n.due.n || !screen_is_complete(n.screen))
			recheck_due(s, &n);
	}
	store_set(s, META_RECHECKED, chain_head(s).seq);
	screen_packs_release(&n.packs);
	table_release(&n.bearing, NULL);
	map_release(&n.passed);
	map_release(&n.due);
	map_release(&n.skills);
	free(n.order.v);
}

/* The screen, or NULL if it does not know of every entry yet. */
static struct screen *current_screen(struct store *s)
{
	return store_get(s, META_RECHECKED) == chain_head(s).seq ? screen_get(s)
								 : NULL;
}

/*
 * Adds the taints of the versions on which some revocation could bear. Without
 * a `list`, the revocations are read only if some could.
 */
static int search(struct store *s, struct screen *screen,
		  const struct revocations *list, const struct version *v,
		  size_t n, struct taints *out)
{
	struct map *bearing = xcalloc(n, sizeof(*bearing));
	struct revocations all = { 0 };
	struct map outdated = { 0 };
	bool any = !screen || !screen_is_complete(screen);
	int rc = 0;

	if (screen)
		screen_outdated(screen, &outdated);
	for (size_t i = 0; screen && i < n; i++) {
		screen_lineage(screen, &v[i], &bearing[i]);
		screen_text(screen, &v[i], &bearing[i]);
		any |= bearing[i].n;
	}
	if (!list && (any || outdated.n))
		revocations_get(s, &all);
	list = list ? list : &all;
	EACH (r, *list) {
		bool covered = screen && screen_covers(screen, r->id);
		struct revoke_check c;
		bool open = false;

		for (size_t i = 0; revocation_in_force(r) && i < n; i++) {
			if (covered && !map_get(&bearing[i], (uint64_t)r->id))
				continue;
			if (!open)
				rc |= revoke_check_open(&c, s, r);
			open = true;
			if (covered)
				screen_rule_out(screen, &v[i], &c);
			PUSH(*out, revoke_check_taint(&c, &v[i], true));
		}
		if (open)
			revoke_check_close(&c);
	}
	for (size_t i = 0; i < n; i++)
		map_release(&bearing[i]);
	free(bearing);
	map_release(&outdated);
	revocations_release(&all);
	return rc;
}

void recheck_search(struct store *s, const struct versions *versions,
		    struct taints *out)
{
	struct versions live = { 0 }; /* borrowed */

	EACH (v, *versions)
		if (v->change != CHANGE_REMOVED)
			PUSH(live, *v);
	search(s, current_screen(s), NULL, live.v, live.n, out);
	free(live.v);
}

/* No writer may have run since the record was damaged, to clear the screen. */
int recheck_version(struct store *s, const struct revocations *list,
		    const struct version *v, struct taints *out)
{
	bool screened = list->n > FEW && revocations_are_sound(s);

	return search(s, screened ? current_screen(s) : NULL, list, v, 1, out);
}

/* The lineage may have changed since the search, so the stored match wins. */
void recheck_put_taint(struct store *s, const struct taint *searched)
{
	struct version v = { .skill = searched->skill,
			     .number = searched->version };
	struct taint t = *searched;

	t.lineage = taint_get(s, t.revocation, &v).lineage;
	if (is_latest(s, v.skill, v.number))
		taint_put(s, &t);
}

void recheck_finish(struct store *s, const struct version *v, bool searched)
{
	struct revocations list = { 0 };

	if (!is_latest(s, v->skill, v->number))
		return;
	recheck_pending_set(s, v->skill, false);
	if (!searched)
		revocations_get(s, &list);
	EACH (r, list) {
		struct taint t = taint_get(s, r->id, v);

		t.unchecked = true;
		if (revocation_in_force(r))
			taint_put(s, &t);
	}
	revocations_release(&list);
}

void recheck_after(struct store *s, int64_t seq)
{
	store_set(s, META_RECHECKED, seq);
}
