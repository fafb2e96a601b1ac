#include "agent/revoke/recheck.h"

#include "agent/revoke/verdict.h"

/* The last entry that has been screened. */
#define META_SCREENED "screened"

/* The bytes that one commit searches, over all revocations. */
#define SEARCH_MAX (128 * (int64_t)1024)

enum news_kind { NEWS_ORIGINS = 1, NEWS_OTHER = 2 };

struct recheck_news {
	struct map skills; /* to the kinds of news that they have */
	VEC(int64_t) order;
	bool revoked;
	int64_t budget;
};

static bool take_news(void *context, const struct entry *e)
{
	struct recheck_news *n = context;

	n->revoked |= span_in(e->type, ENTRY_REVOCATION " " ENTRY_REVOKED_TEXT);
	if (e->skill && !span_in(e->type, ENTRY_TAINT " " ENTRY_WAIVER)) {
		uint64_t *kinds = map_at(&n->skills, (uint64_t)e->skill);

		if (!*kinds)
			PUSH(n->order, e->skill);
		*kinds |= span_is(e->type, ENTRY_ATTRIBUTION) ? NEWS_ORIGINS
							      : NEWS_OTHER;
	}
	return true;
}

/* Takes the version's size from the budget, if that much is left. */
static bool can_afford(struct store *s, const struct version *v,
		       int64_t *budget)
{
	struct version_files state;
	int64_t size = 0;

	version_read_files(s, v, &state);
	EACH (f, state.tree)
		size += tree_has_content(f) ? f->size : 0;
	version_files_release(&state);
	if (size > *budget)
		return false;
	*budget -= size;
	return true;
}

static void recheck_skill(struct revoke_check *q, struct recheck_news *n,
			  int64_t skill, struct map *done)
{
	uint64_t news = map_get(&n->skills, (uint64_t)skill);
	struct store *s = q->lineage.store;
	struct taint before, t;
	struct version v;
	bool search, put_off;

	if ((*map_at(done, (uint64_t)skill))++ || !version_latest(s, skill, &v))
		return;
	if (v.change != CHANGE_REMOVED) {
		before = taint_last(s, q->revocation, &v);
		/* New origins bear only on the text of a descendant. */
		search = (news & NEWS_OTHER) ||
			 (news && before.lineage.ground != GROUND_NONE) ||
			 (news && revoke_check_descendant(q, skill)) ||
			 ((news || n->revoked) && before.unchecked);
		put_off = search && !can_afford(s, &v, &n->budget);
		t = verdict_of(q, &v, search && !put_off);
		if (put_off) {
			t.text = before.text;
			recheck_pending_set(s, skill, true);
		}
		taint_put(s, &t);
	}
	version_release(&v);
}

/* Evidence on one skill can bring in, or clear, all that were made from it. */
static void recheck(struct store *s, const struct revocation *r,
		    struct recheck_news *n, const struct versions *tainted)
{
	struct map done = { 0 };
	struct revoke_check q;

	/* Damage has been reported, and each verdict allows for it. */
	revoke_check_open(&q, s, r);
	if (q.source_spec.skill)
		recheck_skill(&q, n, q.source_spec.skill, &done);
	EACH (each, q.descendants.list)
		recheck_skill(&q, n, each->latest->version.skill, &done);
	EACH (skill, n->order)
		recheck_skill(&q, n, *skill, &done);
	EACH (v, *tainted)
		recheck_skill(&q, n, v->skill, &done);
	revoke_check_close(&q);
	map_release(&done);
}

void recheck_news(struct store *s)
{
	int64_t seq = store_get(s, META_SCREENED);
	struct revocations list = { 0 };
	struct versions tainted = { 0 };
	struct recheck_news n = { .budget = SEARCH_MAX };

	if (!revocations_exist(s) || seq == chain_head(s).seq)
		return;
	/* A chain that has lost its last entries may have lost taints. */
	if (seq > chain_head(s).seq)
		seq = 0;
	chain_each(s, seq, take_news, &n);
	if (n.revoked || n.order.n) {
		revocations_get(s, &list);
		taints_latest(s, &tainted);
	}
	EACH (r, list)
		if (revocation_in_force(r))
			recheck(s, r, &n, &tainted);
	store_set(s, META_SCREENED, chain_head(s).seq);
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
		struct revoke_check q;

		if (!revocation_in_force(r))
			continue;
		revoke_check_open(&q, s, r);
		EACH (v, *versions)
			if (v->change != CHANGE_REMOVED)
				PUSH(*out, verdict_of(&q, v, true));
		revoke_check_close(&q);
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

/* The lineage may have changed since the search, and is kept up to date. */
void recheck_store(struct store *s, const struct taint *found)
{
	struct version v = { .skill = found->skill, .number = found->version };
	struct taint t = *found;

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

void recheck_again(struct store *s, int64_t seq)
{
	store_set(s, META_SCREENED, seq);
}
