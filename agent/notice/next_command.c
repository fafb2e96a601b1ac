#include "agent/notice/next_command.h"

#include "agent/store/label.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"

static void add_version(struct buf *out, struct store *s,
			const struct version *v)
{
	buf_addc(out, ' ');
	label_operand(out, s, v->name, v->path);
	buf_addf(out, "@%lld", (long long)v->number);
}

static void point_to_item(struct buf *out, struct store *s,
			  const struct recent_item *item)
{
	const struct version *to = &item->to;

	buf_adds(out, "'skilltrail diff");
	/* The folder of a clone's top skill also names the pack. */
	if (str_eq(to->path, to->work_tree))
		buf_adds(out, " --skill");
	if (item->from.skill && item->from.number != to->previous)
		add_version(out, s, &item->from);
	add_version(out, s, to);
	buf_addc(out, '\'');
}

void point_to_items(struct buf *out, struct store *s,
		    const struct recent_items *items)
{
	int64_t first = INT64_MAX;

	if (items->n == 1) {
		point_to_item(out, s, items->v);
		return;
	}
	EACH (item, *items)
		first = MIN(first, item->to.time);
	buf_addf(out, "'skilltrail log --since %s'",
		 clock_local(first, "%Y-%m-%dT%H:%M").s);
}

static void add_revision(struct buf *out, const char *word, int64_t number)
{
	const char *below = path_home() ? path_below(word, path_home()) : NULL;

	buf_adds(out, below ? " ~/" : " ");
	label_word(out, below ? below : word);
	if (number)
		buf_addf(out, "@%lld", (long long)number);
}

/* `from` is 0 for an install. */
static void point_to_revisions(struct buf *out, struct store *s,
			       const struct packs *packs,
			       const struct pack *pack, int64_t from)
{
	bool shared = *pack->name == '-';
	struct versions skills = { 0 };
	const struct pack *latest = pack;
	const char *word = pack->name;

	EACH (other, *packs)
		if (other->install == pack->install)
			latest = other;
		else
			shared |= !other->gone && str_eq(other->name, word) &&
				  (pack->worktree || !other->worktree);
	if (shared)
		word = latest->folder ? latest->folder : pack_origin(latest);
	else
		versions_named(s, word, &skills);
	buf_addf(out, "'skilltrail %s%s", from ? "diff" : "log",
		 shared || skills.n ? " --pack" : "");
	if (from && from + 1 != pack->number)
		add_revision(out, word, from);
	add_revision(out, word,
		     from && (from + 1 != pack->number ||
			      pack->number != latest->number)
			     ? pack->number
			     : 0);
	buf_addc(out, '\'');
	versions_release(&skills);
}

void point_to_update(struct buf *out, struct store *s,
		     const struct packs *packs, const struct update *u)
{
	point_to_revisions(out, s, packs, u->to, u->from ? u->from->number : 0);
}

/* The first revision that has the item as it is in `v`, or NULL. */
static const struct pack *revision_with(const struct packs *revisions,
					const struct version *v)
{
	bool listed = false;

	EACH (p, *revisions) {
		const struct pack_member *m = pack_member_of(p, v->skill);

		if (v->change == CHANGE_REMOVED
			    ? listed && !m && p->seq > v->seq
			    : m && m->version == v->number)
			return p;
		listed = m;
	}
	return NULL;
}

/* The last revision before `to` that has the item as it was before the pull. */
static int64_t revision_before(const struct packs *revisions,
			       const struct pack *to,
			       const struct recent_item *item)
{
	int64_t number = 0;

	EACH (p, *revisions) {
		const struct pack_member *m = pack_member_of(p, item->to.skill);

		if (p == to)
			break;
		if (item->from.skill ? m && m->version <= item->from.number
				     : !m)
			number = p->number;
	}
	return number;
}

/* A repository's revisions have its skills, but not its instruction files. */
void point_to_pull(struct buf *out, struct store *s, const struct packs *packs,
		   const struct recent_group *pull)
{
	const struct recent_item *other = NULL;
	struct packs revisions = { 0 };
	const struct pack *last = NULL;
	int64_t first = INT64_MAX;
	size_t others = 0;

	EACH (p, *packs)
		if (!p->record && !p->gone && str_eq(p->place, pull->place) &&
		    !revisions.n)
			pack_revisions(s, p->install, &revisions);
	EACH (item, pull->items) {
		const struct pack *to = revision_with(&revisions, &item->to);
		int64_t from = to ? revision_before(&revisions, to, item) : 0;

		if (from) {
			first = MIN(first, from);
			last = last && last > to ? last : to;
		} else {
			other = item;
			others++;
		}
	}
	if (last && others <= 1) {
		point_to_revisions(out, s, packs, last, first);
		buf_adds(out, other ? " and " : "");
		if (other)
			point_to_item(out, s, other);
	} else {
		point_to_items(out, s, &pull->items);
	}
	packs_release(&revisions);
}
