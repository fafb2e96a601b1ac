#include "agent/lineage/parts.h"

#include "agent/store/copy.h"

/*
 * A copy's numbers may have holes, so `first` is moved up to one that it has.
 */
static void add(struct source_parts *list, struct store *s,
		struct source_part one)
{
	struct version before = { .skill = one.skill, .number = one.first - 1 };
	struct version first;

	if (version_next(s, &before, &first) && first.number <= one.last) {
		one.first = first.number;
		PUSH(*list, one);
	}
	version_release(&first);
}

void source_parts_add_skill(struct source_parts *list, struct store *s,
			    int64_t skill)
{
	add(list, s, (struct source_part){ skill, 1, INT64_MAX });
}

void source_parts_add_packs(struct source_parts *list, struct store *s,
			    pack_test *test, const void *context)
{
	struct tenures all;

	tenures_get(s, &all);
	EACH (it, all.all) {
		const struct tenure *t = *it;

		if (test(context, t->pack))
			add(list, s,
			    (struct source_part){ t->skill, t->first,
						  t->last });
	}
	tenures_release(&all);
}

static bool has_leftover(const struct pack *p, int64_t skill)
{
	EACH (each, p->leftovers)
		if (*each == skill)
			return true;
	return false;
}

/*
 * A plugin that is read in place has a cached copy too, which its harness may
 * come to load. The two are not recorded as one item.
 */
static void add_cached(struct source_parts *list, struct store *s,
		       int64_t skill)
{
	struct versions named = { 0 };
	struct packs packs = { 0 };
	struct version v;

	if (version_latest(s, skill, &v))
		versions_named(s, v.name, &named);
	if (named.n > 1)
		packs_latest(s, &packs);
	EACH (p, packs)
		EACH (other, named)
			if (p->market && other->skill != skill &&
			    (pack_member_of(p, skill)
				     ? has_leftover(p, other->skill)
				     : has_leftover(p, skill) &&
					       pack_member_of(p, other->skill)))
				source_parts_add_skill(list, s, other->skill);
	packs_release(&packs);
	versions_release(&named);
	version_release(&v);
}

void source_parts_add_copies(struct source_parts *list, struct store *s,
			     int64_t skill)
{
	struct versions copies = { 0 };

	copies_of(s, skill, &copies);
	EACH (v, copies)
		if (v->skill != skill)
			source_parts_add_skill(list, s, v->skill);
	versions_release(&copies);
	add_cached(list, s, skill);
}

static int by_skill(const void *a, const void *b)
{
	return COMPARE(((const struct source_part *)a)->skill,
		       ((const struct source_part *)b)->skill);
}

void source_parts_sort(struct source_parts *list)
{
	SORT(*list, by_skill);
}

bool source_parts_have(const struct source_parts *list, int64_t skill,
		       int64_t version)
{
	const struct source_part wanted = { .skill = skill }, *at;

	at = list->n ? bsearch(&wanted, list->v, list->n, sizeof(*at), by_skill)
		     : NULL;
	while (at && at > list->v && at[-1].skill == skill)
		at--;
	for (; at && at < list->v + list->n && at->skill == skill; at++)
		if (version >= at->first && version <= at->last)
			return true;
	return false;
}
