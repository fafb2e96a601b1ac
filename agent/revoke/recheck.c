#include "agent/revoke/recheck.h"

#include "agent/revoke/check.h"
#include "agent/store/commit.h"

/* The last entry that has been checked. */
#define META_RECHECKED "screened"

/* The bytes that one commit searches, over all revocations. */
#define SEARCH_MAX (128 * (int64_t)1024)

enum { NEW_ATTRIBUTION = 1, NEW_OTHER = 2 };

/* The entries since the last check. */
struct new_entries {
	struct map skills;  /* to their NEW_ flags */
	VEC(int64_t) order; /* the same skills, by their first entry */
	bool revoked;	    /* one may change what a revocation covers */
	int64_t budget;	    /* what is left of SEARCH_MAX */
};

static bool add_entry(void *context, const struct entry *e)
{
	struct new_entries *n = context;

	n->revoked |= span_in(e->type, ENTRY_REVOCATION " " ENTRY_REVOKED_TEXT
							" " ENTRY_PACK);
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

/* Takes the version's size from the budget, if that much is left. */
static bool can_afford(struct store *s, const struct version *v,
		       int64_t *budget)
{
	struct version_files files;
	int64_t size = 0;

	version_read_files(s, v, &files);
	EACH (f, files.tree)
		size += tree_has_content(f) ? f->size : 0;
	version_files_release(&files);
	if (size > *budget)
		return false;
	*budget -= size;
	return true;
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
		search = (kinds & NEW_OTHER) ||
			 (kinds && before.lineage.ground != GROUND_NONE) ||
			 (kinds && revoke_check_descendant(c, skill)) ||
			 ((kinds || n->revoked) && before.unchecked);
		deferred = search && !can_afford(s, &v, &n->budget);
		t = revoke_check_taint(c, &v, search && !deferred);
		if (deferred) {
			t.text = before.text;
			recheck_pending_set(s, skill, true);
		}
		taint_put(s, &t);
	}
	version_release(&v);
}

/* Evidence on one skill can taint, or clear, all that were made from it. */
static void recheck(struct store *s, const struct revocation *r,
		    struct new_entries *n, const struct versions *tainted)
{
	struct map done = { 0 };
	struct revoke_check c;

	/* The result is ignored, since each taint allows for damage. */
	revoke_check_open(&c, s, r);
	if (c.source.skill)
		recheck_skill(&c, n, c.source.skill, &done);
	EACH (d, c.descendants.list)
		recheck_skill(&c, n, d->latest->version.skill, &done);
	EACH (skill, n->order)
		recheck_skill(&c, n, *skill, &done);
	EACH (v, *tainted)
		recheck_skill(&c, n, v->skill, &done);
	revoke_check_close(&c);
	map_release(&done);
}

void recheck_new_entries(struct store *s)
{
	int64_t seq = store_get(s, META_RECHECKED);
	struct revocations list = { 0 };
	struct versions tainted = { 0 };
	struct new_entries n = { .budget = SEARCH_MAX };

	if (!revocations_exist(s) || seq == chain_head(s).seq)
		return;
	/* A chain that has lost its last entries may have lost taints. */
	if (seq > chain_head(s).seq)
		seq = 0;
	chain_each(s, seq, add_entry, &n);
	if (n.revoked || n.order.n) {
		revocations_get(s, &list);
		taints_latest(s, &tainted);
	}
	EACH (r, list)
		if (revocation_in_force(r))
			recheck(s, r, &n, &tainted);
	store_set(s, META_RECHECKED, chain_head(s).seq);
	revocations_release(&list);
	versions_release(&tainted);
	map_release(&n.skills);
	free(n.order.v);
}

void recheck_search(struct store *s, const struct versions *versions,
		    struct taints *out)
{
	struct revocations list = { 0 };

	revocations_get(s, &list);
	EACH (r, list) {
		struct revoke_check c;

		if (!revocation_in_force(r))
			continue;
		revoke_check_open(&c, s, r);
		EACH (v, *versions)
			if (v->change != CHANGE_REMOVED)
				PUSH(*out, revoke_check_taint(&c, v, true));
		revoke_check_close(&c);
	}
	revocations_release(&list);
}

static bool is_latest(struct store *s, int64_t skill, int64_t number)
{
	struct version v;
	bool latest = version_latest(s, skill, &v) && v.number == number;

	version_release(&v);
	return latest;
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
