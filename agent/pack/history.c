#include "agent/pack/history.h"

#include "agent/pack/edits.h"

/* The versions of one skill that are in the history. */
struct stretch {
	int64_t skill, first, last;
	int64_t arrived; /* the version that completed its first install */
	const struct pack *revision; /* the last that has the skill */
};

struct stretches {
	struct stretch *v;
	size_t n, cap;
	struct map index;	/* by skill, plus 1 */
	struct table installed; /* a set of struct version_id */
};

static void add_member(struct stretches *all, struct store *s,
		       const struct pack *p, const struct pack_member *m,
		       const struct pack *next)
{
	uint64_t *index = map_at(&all->index, (uint64_t)m->skill);
	struct version_id id = { m->skill, m->version };
	struct version last = { 0 }, cleaned = { 0 };

	if (!*index) {
		PUSH(*all, (struct stretch){ m->skill, m->first, INT64_MAX,
					     m->version, p });
		*index = all->n;
	}
	all->v[*index - 1].revision = p;
	table_add(&all->installed, KEY(id));
	if (next)
		edits_left(s, m, next, &last, &cleaned);
	id.version = cleaned.number;
	table_add(&all->installed, KEY(id));
	version_release(&last);
	version_release(&cleaned);
}

/* Leaves out what a later revision or another pack put in the skill's place. */
static void find_end(struct stretch *st, struct store *s,
		     const struct tenures *tenures, const char *key,
		     const struct pack *next)
{
	const struct pack_member *then =
		next ? pack_member_of(next, st->skill) : NULL;
	struct version last;

	EACH (t, tenures->all)
		if ((*t)->skill == st->skill && (*t)->last >= st->first &&
		    str_eq((*t)->pack->key, key))
			st->last = (*t)->last;
	if (!then)
		return;
	pack_member_edited(s, pack_member_of(st->revision, st->skill), next,
			   &last);
	st->last = MIN(st->last, last.number);
	version_release(&last);
}

/* A skill that is not in the newest revision was removed by an update. */
static bool is_edit(const struct stretches *all, const struct stretch *st,
		    const struct pack *newest, const struct version *v)
{
	struct version_id id = { v->skill, v->number };

	return !table_get(&all->installed, KEY(id)) &&
	       v->number > st->arrived && !v->checkout &&
	       (v->change != CHANGE_REMOVED || st->revision == newest) &&
	       (v->change != CHANGE_MOVED || v->changed);
}

static int newest_first(const void *a, const void *b)
{
	return COMPARE(((const struct version *)b)->seq,
		       ((const struct version *)a)->seq);
}

static void keep_newest(struct versions *list, int64_t limit)
{
	SORT(*list, newest_first);
	while ((int64_t)list->n > limit)
		version_release(&list->v[--list->n]);
}

static void add_versions(struct pack_history *h, struct store *s,
			 const struct stretches *all, const struct stretch *st,
			 const struct pack *newest, struct history_range range)
{
	struct version upto = { .skill = st->skill, .number = st->last };
	struct versions list = { 0 };

	versions_before(s, range.before, &upto, range.since, INT64_MAX, &list);
	EACH (v, list) {
		struct version copy;

		if (v->number < st->first)
			continue;
		if (is_edit(all, st, newest, v) &&
		    version_get(s, v->skill, v->number, &copy))
			PUSH(h->edits, copy);
		PUSH(h->versions, *v);
		*v = (struct version){ 0 };
	}
	versions_release(&list);
}

int pack_history_get(struct pack_history *h, struct store *s,
		     const struct packs *revisions, const struct pack *upto,
		     struct history_range range)
{
	const struct pack *newest = &revisions->v[revisions->n - 1];
	struct stretches all = { 0 };
	struct tenures tenures;
	int rc = 0;

	*h = (struct pack_history){ 0 };
	for (size_t i = (size_t)(upto - revisions->v) + 1; rc == 0 && i--;) {
		const struct pack *p = &revisions->v[i];
		struct update u;

		if (p->seq >= range.before || p->time < range.since ||
		    (int64_t)h->updates.n >= range.limit)
			continue;
		update_init(&u, s, i ? p - 1 : NULL, p);
		rc = edits_find_dropped(&u, s, revisions);
		PUSH(h->updates, u);
	}
	for (const struct pack *p = revisions->v; p <= upto; p++)
		EACH (m, p->members)
			add_member(&all, s, p, m, p < newest ? p + 1 : NULL);
	tenures_get(s, &tenures);
	EACH (st, all) {
		find_end(st, s, &tenures, newest->key,
			 st->revision == upto && upto != newest ? upto + 1
								: NULL);
		add_versions(h, s, &all, st, newest, range);
	}
	keep_newest(&h->versions, range.limit);
	keep_newest(&h->edits, range.limit);
	tenures_release(&tenures);
	table_release(&all.installed, NULL);
	map_release(&all.index);
	free(all.v);
	return rc;
}

void pack_history_release(struct pack_history *h)
{
	EACH (u, h->updates)
		update_release(u);
	free(h->updates.v);
	versions_release(&h->versions);
	versions_release(&h->edits);
}
