#include "agent/pack/summary.h"

#include "agent/pack/outside.h"
#include "scanner/base/path.h"

/* So many names are given in a caveat. */
#define NAMES_MAX 5

/* Adds "TEXT: a, b and 3 more", unless there are no names. */
static void add_caveat(struct update_summary *out, const char *text,
		       const struct strings *names)
{
	struct buf sentence = { 0 };

	if (!names->n)
		return;
	buf_adds(&sentence, text);
	for (size_t i = 0; i < MIN(names->n, NAMES_MAX); i++)
		buf_addf(&sentence, "%s %s", i ? "," : ":", names->v[i]);
	if (names->n > NAMES_MAX)
		buf_addf(&sentence, " and %zu more", names->n - NAMES_MAX);
	PUSH(out->caveats, buf_detach(&sentence));
}

/* Marks what a session wrote into a skill before its update was first seen. */
static void mark_local(struct novelties *news, struct store *s,
		       const struct update *u,
		       const struct updated_skill *skill)
{
	const struct pack_member *m = skill->new;
	struct composed_lines composed;

	composed_get(s, (struct version_id){ m->skill, m->version }, &composed);
	EACH (n, *news)
		if (n->places == 1 && update_skill_at(u, n->file) == skill) {
			const char *file =
				member_is_top(m) ? n->file
						 : path_below(n->file, m->path);

			n->local = composed_has(
				&composed,
				*file ? file : version_main(&skill->to),
				n->line);
		}
	composed_release(&composed);
}

static void check_skills(struct update_summary *out, struct store *s,
			 const struct update *u)
{
	struct strings partial = { 0 }, edited = { 0 }, awaited = { 0 };

	EACH (skill, u->skills) {
		const char *name = updated_version(skill)->name;
		bool mixed =
			skill->new && skill->change != SKILL_SAME &&
			u->from != u->to &&pack_member_altered(s, skill->new);

		if (skill->from.partial || skill->to.partial)
			strings_add(&partial, name);
		if (mixed)
			mark_local(&out->news, s, u, skill);
		/*
		 * Edits that were on record before a merge are on both sides.
		 */
		if ((mixed && (!skill->old ||
			       skill->from.number == skill->old->version)) ||
		    (skill->old &&
		     (skill->change != SKILL_SAME || u->from == u->to) &&
		     pack_member_altered(s, skill->old)))
			strings_add(&edited, name);
		if (skill->new && skill->new->awaited)
			strings_add(&awaited, name);
	}
	add_caveat(out, "recorded only in part", &partial);
	add_caveat(out,
		   "seen only with local edits, which cannot be told from what "
		   "was installed",
		   &edited);
	add_caveat(out,
		   "changed in the installer's record, and not on the disk",
		   &awaited);
	strings_release(&partial);
	strings_release(&edited);
	strings_release(&awaited);
}

static bool has_top_skill(const struct pack *p)
{
	EACH (m, p->members)
		if (member_is_top(m))
			return true;
	return false;
}

/* Adds the files of `more` whose paths `t` lacks. */
static void merge(struct tree *t, const struct tree *more)
{
	struct tree sorted = *t;

	EACH (f, *more) {
		sorted.v = t->v;
		if (!tree_find(&sorted, f->path))
			tree_add(t, f);
	}
	tree_sort(t);
}

/* Only a plugin keeps each revision in a folder of its own. */
static void add_outside(struct update_summary *out, struct outside *o,
			const struct trait_rules *rules, const struct update *u,
			struct tree *before, struct tree *after)
{
	const char *folder = u->to->folder;
	struct tree old = { 0 }, new = { 0 };
	struct strings hooks = { 0 };
	bool has_new;

	if (!folder || has_top_skill(u->to))
		return;
	has_new = u->to->record && outside_read(o, rules, folder, &new);
	if (has_new &&
	    (!u->from || (u->from->folder && !str_eq(u->from->folder, folder) &&
			  outside_read(o, rules, u->from->folder, &old)))) {
		merge(before, &old);
		merge(after, &new);
		if (o->partial)
			strings_add(&out->caveats,
				    "some scripts outside the pack's skills "
				    "could not be read");
	} else if (!has_new || new.n) {
		EACH (f, new)
			if (traits_of_file(rules, f->path, f->mode,
					   span_of("")) == TRAIT_HOOK)
				strings_add(&hooks, f->path);
		add_caveat(out,
			   "files outside the pack's skills are not on record, "
			   "and were not compared; it has these hooks",
			   &hooks);
		if (!hooks.n)
			strings_add(&out->caveats,
				    "files outside the pack's skills are not "
				    "on record, and were not compared");
	}
	strings_release(&hooks);
	tree_release(&old);
	tree_release(&new);
}

int update_summarize(struct update_summary *out, struct store *s,
		     const struct trait_rules *rules, const struct update *u)
{
	struct outside outside = { .store = s };
	struct tree before, after;
	int rc = update_read_trees(u, s, &before, &after);

	*out = (struct update_summary){ 0 };
	if (rc == 0) {
		add_outside(out, &outside, rules, u, &before, &after);
		novelties_find(&out->news, rules, outside_load, &outside,
			       &before, &after);
		add_caveat(out, "not searched in full", &out->news.unread);
		check_skills(out, s, u);
	}
	outside_release(&outside);
	tree_release(&before);
	tree_release(&after);
	return rc;
}

void update_glance(struct update_summary *out, struct store *s,
		   const struct trait_rules *rules, const struct update *u,
		   int64_t deadline)
{
	struct outside outside = { .store = s, .hooks_only = true };
	struct tree before, after;

	*out = (struct update_summary){ 0 };
	if (update_read_trees(u, s, &before, &after) == 0) {
		add_outside(out, &outside, rules, u, &before, &after);
		novelties_glance(&out->news, rules, outside_load, &outside,
				 &before, &after, deadline);
	}
	outside_release(&outside);
	tree_release(&before);
	tree_release(&after);
}

void update_summary_release(struct update_summary *summary)
{
	novelties_release(&summary->news);
	strings_release(&summary->caveats);
}
