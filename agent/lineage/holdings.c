#include "agent/lineage/holdings.h"

#include "agent/store/copy.h"

/* A copy's numbers may have holes, so `first` is moved up to one that it has.
 */
static void add(struct holdings *h, struct store *s, struct holding one)
{
	struct version before = { .skill = one.skill, .number = one.first - 1 };
	struct version first;

	if (version_next(s, &before, &first) && first.number <= one.last) {
		one.first = first.number;
		PUSH(*h, one);
	}
	version_release(&first);
}

void holdings_add_skill(struct holdings *h, struct store *s, int64_t skill)
{
	add(h, s, (struct holding){ skill, 1, INT64_MAX });
}

void holdings_add_packs(struct holdings *h, struct store *s, pack_test *test,
			const void *context)
{
	struct tenures all;

	tenures_get(s, &all);
	EACH (it, all.all) {
		const struct tenure *t = *it;

		if (test(context, t->pack))
			add(h, s,
			    (struct holding){ t->skill, t->first, t->last });
	}
	tenures_release(&all);
}

void holdings_add_copies(struct holdings *h, struct store *s, int64_t skill)
{
	struct versions copies = { 0 };

	copies_of(s, skill, &copies);
	EACH (v, copies)
		if (v->skill != skill)
			holdings_add_skill(h, s, v->skill);
	versions_release(&copies);
}

static int by_skill(const void *a, const void *b)
{
	return COMPARE(((const struct holding *)a)->skill,
		       ((const struct holding *)b)->skill);
}

void holdings_sort(struct holdings *h)
{
	SORT(*h, by_skill);
}

bool holdings_have(const struct holdings *h, int64_t skill, int64_t version)
{
	const struct holding wanted = { .skill = skill }, *at;

	at = h->n ? bsearch(&wanted, h->v, h->n, sizeof(*at), by_skill) : NULL;
	while (at && at > h->v && at[-1].skill == skill)
		at--;
	for (; at && at < h->v + h->n && at->skill == skill; at++)
		if (version >= at->first && version <= at->last)
			return true;
	return false;
}
