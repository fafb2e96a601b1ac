#include "agent/notice/changes.h"

#include "agent/notice/highlight.h"
#include "agent/notice/next_command.h"
#include "agent/store/commit.h"
#include "agent/store/label.h"
#include "scanner/base/path.h"

/* Lines for pulls and packs, authors in a line, and names after each verb. */
#define ARRIVALS_SHOWN 6
#define AUTHORS_SHOWN 2
#define CHANGED_SHOWN 3

/* The items' names by what became of them, each name once. */
struct change_names {
	struct strings names[SKILL_SAME];
	size_t skills[SKILL_SAME]; /* which come first */
};

/* Adds "a", "a and b", "a, b and c", or "a, b, c and 2 more". */
static void add_series(struct buf *out, const struct strings *names,
		       size_t most)
{
	size_t shown = names->n == most + 1 ? names->n : MIN(names->n, most);

	for (size_t i = 0; i < shown; i++)
		buf_addf(out, "%s%s",
			 !i		    ? ""
			 : i + 1 < names->n ? ", "
					    : " and ",
			 names->v[i]);
	if (shown < names->n)
		buf_addf(out, " and %zu more", names->n - shown);
}

static void tally_add(struct change_names *t, enum skill_change change,
		      const struct version *v)
{
	struct strings *names = &t->names[change];
	size_t count = names->n;

	strings_add_once(names, plain(v->name));
	if (names->n > count && v->kind == KIND_SKILL) {
		char **place = &names->v[t->skills[change]++];
		char *name = names->v[count];

		names->v[count] = *place;
		*place = name;
	}
}

/* Either version may be all zeros. To a harness, a new name is a new item. */
static void tally_change(struct change_names *t, const struct version *from,
			 const struct version *to)
{
	bool stays = to->skill && to->change != CHANGE_REMOVED;

	if (from->skill && stays && str_eq(from->name, to->name)) {
		tally_add(t, SKILL_CHANGED, to);
		return;
	}
	if (from->skill)
		tally_add(t, SKILL_REMOVED, from);
	if (stays)
		tally_add(t, SKILL_ADDED, to);
}

/* Returns "added a; changed b and c", to be freed, and releases the tally. */
static char *tally_finish(struct change_names *t)
{
	static const enum skill_change order[] = { SKILL_ADDED, SKILL_CHANGED,
						   SKILL_REMOVED };
	struct buf out = { 0 };

	for (size_t i = 0; i < LEN(order); i++)
		if (t->names[order[i]].n) {
			buf_addf(&out, "%s%s ", out.n ? "; " : "",
				 skill_change_name(order[i]));
			add_series(&out, &t->names[order[i]], CHANGED_SHOWN);
		}
	for (size_t i = 0; i < LEN(t->names); i++)
		strings_release(&t->names[i]);
	return buf_detach(&out);
}

static void add_authors(struct buf *out, struct store *s,
			const struct recent_items *items)
{
	struct strings names = { 0 };

	EACH (item, *items) {
		struct commit commit;

		if (commit_get(s, &item->to, &commit) && commit.exact &&
		    commit.author) {
			struct span who = span_of(commit.author);
			char *name =
				span_dup(span_take(who, span_find(who, " <")));

			strings_add_once(&names, name);
			free(name);
		}
		commit_release(&commit);
	}
	buf_adds(out, names.n ? ", with changes by " : "");
	add_series(out, &names, AUTHORS_SHOWN);
	strings_release(&names);
}

static void say_pull(struct composer *c, struct highlighter *h,
		     const struct packs *packs, const struct recent_group *pull)
{
	struct buf text = { 0 }, commands = { 0 };
	struct change_names tally = { 0 };
	char *what;

	EACH (item, pull->items)
		tally_change(&tally, &item->from, &item->to);
	what = tally_finish(&tally);
	path_abbreviate(&text, pull->place);
	add_authors(&text, c->store, &pull->items);
	buf_addf(&text, ": %s", what);
	highlight_items(&text, h, &pull->items);
	point_to_pull(&commands, c->store, packs, pull);
	say_see(&c->user, buf_str(&commands), "pulled into %s", buf_str(&text));
	say(&c->model, "A pull into %s %s.", plain(path_base(pull->place)),
	    what);
	buf_release(&text);
	buf_release(&commands);
	free(what);
}

static void add_provenance(struct buf *out, const struct update *u)
{
	struct span to = revision_id(u->to);
	struct span from = u->from ? revision_id(u->from) : span_of("");

	if (from.n && to.n && !span_eq(from, to)) {
		buf_addf(out, " from %.*s to %.*s", (int)from.n, from.p,
			 (int)to.n, to.p);
	} else if (u->to->source) {
		buf_adds(out, " from ");
		path_abbreviate(out, u->to->source);
	} else if (u->to->market) {
		buf_addf(out, " from %s", u->to->market);
	}
}

/* An update that changed no item is told only if it has a highlight. */
static bool say_update(struct composer *c, struct highlighter *h,
		       const struct packs *packs, const struct update *u)
{
	const char *name = u->to->name;
	const char *verb = u->from ? "updated" : "installed";
	struct buf source = { 0 }, highlight = { 0 }, commands = { 0 };
	struct change_names tally = { 0 };
	char *what;
	bool told;

	EACH (skill, u->skills)
		if (skill->change != SKILL_SAME &&
		    skill->change != SKILL_REPLACED)
			tally_change(&tally, &skill->from, &skill->to);
	what = tally_finish(&tally);
	highlight_update(&highlight, h, u);
	if ((told = *what || highlight.n)) {
		if (!*what)
			str_set(&what, "changed no skill");
		add_provenance(&source, u);
		point_to_update(&commands, c->store, packs, u);
		say_see(&c->user, buf_str(&commands), "pack %s was %s%s: %s%s",
			name, verb, buf_str(&source), what,
			buf_str(&highlight));
		say(&c->model, "Pack %s was %s: %s.",
		    path_is_plain(name) ? name : plain(name), verb, what);
	}
	buf_release(&source);
	buf_release(&highlight);
	buf_release(&commands);
	free(what);
	return told;
}

static void say_arrivals(struct composer *c, const struct recent_changes *r)
{
	struct highlighter h = { .composer = c };
	size_t count = 0;

	EACH (pull, r->pulls)
		if (pull->items.n && count++ < ARRIVALS_SHOWN)
			say_pull(c, &h, &r->packs, pull);
	EACH (u, r->updates)
		if (count >= ARRIVALS_SHOWN ||
		    say_update(c, &h, &r->packs, &u->update))
			count++;
	if (count > ARRIVALS_SHOWN)
		say(&c->user, "%zu more updated; see 'skilltrail packs'",
		    count - ARRIVALS_SHOWN);
	highlighter_release(&h);
}

/* The user is told `verb` and then `detail`, which is untrusted text. */
static void say_items(struct composer *c, const struct recent_items *items,
		      const char *verb, const char *detail)
{
	struct buf number = { 0 }, commands = { 0 };
	struct item_count count = { 0 };
	struct name_list list = { 0 };

	if (!items->n)
		return;
	EACH (item, *items) {
		item_count_add(&count, item->to.kind);
		list_add(&list, c->store, NAMES_SHOWN, "", item->to.name,
			 item->to.path);
	}
	/* The command has the path twice already. */
	if (items->n == 1 && items->v->from.skill &&
	    items->v->from.number != items->v->to.previous) {
		buf_resize(&list.user, 0);
		buf_adds(&list.user, plain(items->v->to.name));
	}
	label_count(&number, count);
	point_to_items(&commands, c->store, items);
	say_see(&c->user, buf_str(&commands), "%s %s%s: %s", buf_str(&number),
		verb, detail, buf_str(&list.user));
	say(&c->model, "%s %s: %s.", buf_str(&number), verb,
	    buf_str(&list.model));
	buf_release(&number);
	buf_release(&commands);
	list_release(&list);
}

static void say_replaced(struct composer *c, const struct recent_group *g)
{
	struct buf source = { 0 };

	if (*g->place) {
		buf_adds(&source, " (");
		path_abbreviate(&source, g->place);
		buf_addc(&source, ')');
	}
	say_items(c, &g->items, "replaced from another source",
		  buf_str(&source));
	buf_release(&source);
}

static const char *verb_of(const struct recent_items *written)
{
	size_t added = 0, removed = 0;

	EACH (item, *written) {
		added += !item->from.skill;
		removed += item->to.change == CHANGE_REMOVED;
	}
	if (removed == written->n)
		return "removed by an agent";
	return added == written->n ? "added by an agent"
				   : "changed by an agent";
}

void say_changes(struct composer *c)
{
	struct recent_changes r;

	recent_get(&r, c);
	EACH (g, r.replaced)
		say_replaced(c, g);
	say_arrivals(c, &r);
	say_items(c, &r.written, verb_of(&r.written), "");
	say_items(c, &r.removed, "removed", "");
	recent_release(&r);
}
