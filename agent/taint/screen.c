#include "agent/taint/screen.h"

#include "agent/taint/verdict.h"

/* The last entry that has been screened. */
#define META_SCREENED "screened"

struct news {
	struct map skills; /* that have a new version or new evidence */
	VEC(int64_t) order;
	bool revoked;
};

static bool take_news(void *context, const struct entry *e)
{
	struct news *n = context;

	n->revoked |= span_in(e->type, ENTRY_REVOCATION " " ENTRY_REMNANTS);
	if (e->skill && !span_in(e->type, ENTRY_TAINT " " ENTRY_WAIVER) &&
	    !(*map_at(&n->skills, (uint64_t)e->skill))++)
		PUSH(n->order, e->skill);
	return true;
}

static void screen_skill(struct inquest *q, const struct news *n, int64_t skill,
			 struct map *done)
{
	struct store *s = q->lineage.store;
	struct version v;

	if ((*map_at(done, (uint64_t)skill))++ || !version_latest(s, skill, &v))
		return;
	if (v.change != CHANGE_REMOVED) {
		bool search = map_get(&n->skills, (uint64_t)skill) ||
			      (n->revoked &&
			       taint_get(s, q->revocation, &v).unchecked);
		struct taint t = verdict_of(q, &v, search);

		taint_put(s, &t);
	}
	version_release(&v);
}

/* Evidence on one skill can bring in, or clear, all that were made from it. */
static void screen(struct store *s, const struct revocation *r,
		   const struct news *n, const struct versions *tainted)
{
	struct map done = { 0 };
	struct inquest q;

	/* Damage has been reported, and each verdict allows for it. */
	inquest_open(&q, s, r);
	if (q.suspect.skill)
		screen_skill(&q, n, q.suspect.skill, &done);
	EACH (each, q.descent.list)
		screen_skill(&q, n, each->latest->version.skill, &done);
	EACH (skill, n->order)
		screen_skill(&q, n, *skill, &done);
	EACH (v, *tainted)
		screen_skill(&q, n, v->skill, &done);
	inquest_close(&q);
	map_release(&done);
}

void screen_news(struct store *s)
{
	int64_t seq = store_get(s, META_SCREENED);
	struct revocations list = { 0 };
	struct versions tainted = { 0 };
	struct news n = { 0 };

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
			screen(s, r, &n, &tainted);
	store_set(s, META_SCREENED, chain_head(s).seq);
	revocations_release(&list);
	versions_release(&tainted);
	map_release(&n.skills);
	free(n.order.v);
}

void screen_again(struct store *s, int64_t seq)
{
	store_set(s, META_SCREENED, seq);
}
