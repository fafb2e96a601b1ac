#include "agent/pack/update.h"

#include "scanner/base/path.h"

const char *skill_change_name(enum skill_change change)
{
	static const char *const names[] = { "added", "removed", "replaced",
					     "changed", "same" };

	return names[change];
}

bool member_is_top(const struct pack_member *m)
{
	return !*m->path || str_eq(m->path, ".");
}

bool member_version(struct store *s, const struct pack_member *m,
		    struct version *v)
{
	return version_get(s, m->skill, m->version, v);
}

const struct pack_member *member_counterpart(const struct pack *from,
					     const struct pack_member *m,
					     const struct pack *to)
{
	const struct pack_member *same = pack_member_at(to, m->path);

	if (same)
		return same;
	EACH (other, to->members)
		if ((other->skill == m->skill ||
		     str_eq(path_base(other->path), path_base(m->path))) &&
		    !pack_member_at(from, other->path))
			return other;
	return NULL;
}

static char *other_source(struct store *s, const struct updated_skill *skill)
{
	const struct pack_member *old = skill->old, *new = skill->new;
	char *source = NULL;

	if (!new)
		pack_member_ousted(s, old, &source);
	else if (!old || old->skill != new->skill || old->version < new->first)
		str_set(&source, new->replaced);
	return source;
}

/* Takes over the versions. */
static void add_skill(struct update *u, struct store *s,
		      struct updated_skill skill)
{
	bool moved = skill.old && skill.new &&
		     !str_eq(skill.old->path, skill.new->path);

	if (!skill.from.skill && !skill.to.skill)
		return;
	if ((skill.other_source = other_source(s, &skill)))
		skill.change = SKILL_REPLACED;
	else if (!skill.from.skill || !skill.to.skill)
		skill.change = skill.to.skill ? SKILL_ADDED : SKILL_REMOVED;
	else if (moved || !pack_same_files(s, &skill.from, &skill.to))
		skill.change = SKILL_CHANGED;
	else
		skill.change = SKILL_SAME;
	u->counts[skill.change]++;
	PUSH(u->skills, skill);
}

static void updated_skill_release(struct updated_skill *skill)
{
	version_release(&skill->from);
	version_release(&skill->to);
	free(skill->other_source);
}

static bool is_further_copy(const struct updated_skill *skill)
{
	return is_one_of(*(skill->new ? skill->new : skill->old)->path, "~/");
}

static bool changed_alike(const struct updated_skill *a,
			  const struct updated_skill *b)
{
	return str_eq(updated_version(a)->name, updated_version(b)->name) &&
	       digest_eq(&a->from.tree, &b->from.tree) &&
	       digest_eq(&a->to.tree, &b->to.tree);
}

/* An installer may give each harness a copy, and that is still one change. */
static void drop_repeats(struct update *u)
{
	for (size_t i = u->skills.n; i--;) {
		struct updated_skill *skill = &u->skills.v[i];
		bool repeats = false;

		if (is_further_copy(skill))
			EACH (other, u->skills)
				repeats |= other != skill &&
					   changed_alike(skill, other);
		if (!repeats)
			continue;
		u->counts[skill->change]--;
		updated_skill_release(skill);
		memmove(skill, skill + 1, (--u->skills.n - i) * sizeof(*skill));
	}
}

static bool is_listed(const struct update *u, const struct pack_member *new)
{
	EACH (skill, u->skills)
		if (skill->new == new)
			return true;
	return false;
}

/* Edits that the update merged are not among its changes. */
static bool has_merged(const struct update *u,
		       const struct updated_skill *skill)
{
	const struct pack_member *old = skill->old, *new = skill->new;

	return new &&
	       !u->to->record &&new->altered &&new->skill ==
		       old->skill &&new->version != old->version &&
	       u->to->number == u->from->number + 1;
}

void update_init(struct update *u, struct store *s, const struct pack *from,
		 const struct pack *to)
{
	*u = (struct update){ .from = from, .to = to };
	for (size_t i = 0; from && i < from->members.n; i++) {
		struct updated_skill skill = { .old = &from->members.v[i] };

		skill.new = member_counterpart(from, skill.old, to);
		if (is_listed(u, skill.new))
			skill.new = NULL;
		if (has_merged(u, &skill))
			pack_member_edited(s, skill.old, to, &skill.from);
		else
			member_version(s, skill.old, &skill.from);
		if (skill.new)
			member_version(s, skill.new, &skill.to);
		add_skill(u, s, skill);
	}
	EACH (m, to->members) {
		struct updated_skill skill = { .new = m };

		if (!is_listed(u, m) && member_version(s, m, &skill.to))
			add_skill(u, s, skill);
	}
	drop_repeats(u);
}

void update_init_local(struct update *u, struct store *s,
		       const struct pack *latest)
{
	*u = (struct update){ .from = latest, .to = latest };
	EACH (m, latest->members) {
		struct updated_skill skill = { .old = m, .new = m };

		member_version(s, m, &skill.from);
		if (version_latest(s, m->skill, &skill.to) &&
		    (skill.to.change == CHANGE_REMOVED ||
		     (skill.to.number > m->version &&
		      pack_member_ousted(s, m, NULL)))) {
			version_release(&skill.to);
			skill.to = (struct version){ 0 };
			skill.new = NULL;
		}
		add_skill(u, s, skill);
	}
	drop_repeats(u);
}

void dropped_edit_release(struct dropped_edit *edit)
{
	version_release(&edit->original);
	version_release(&edit->edited);
	version_release(&edit->now);
	dropped_release(&edit->files);
}

void update_release(struct update *u)
{
	EACH (skill, u->skills)
		updated_skill_release(skill);
	EACH (edit, u->dropped)
		dropped_edit_release(edit);
	free(u->skills.v);
	free(u->dropped.v);
	*u = (struct update){ 0 };
}

const struct version *updated_version(const struct updated_skill *skill)
{
	return skill->to.skill ? &skill->to : &skill->from;
}

/* The member of the innermost skill that holds the path, or NULL. */
static const struct pack_member *holder_of(const struct pack *p,
					   const char *path)
{
	const struct pack_member *best = NULL;

	EACH (m, p->members)
		if (member_is_top(m)
			    ? !best
			    : path_below(path, m->path) &&
				      (!best || member_is_top(best) ||
				       path_below(m->path, best->path)))
			best = m;
	return best;
}

const struct updated_skill *update_skill_at(const struct update *u,
					    const char *path)
{
	const struct pack_member *m = holder_of(u->to, path);

	EACH (skill, u->skills)
		if (m && skill->new == m)
			return skill;
	return NULL;
}

static char *path_in_pack(const struct pack_member *m, const char *path)
{
	if (member_is_top(m))
		return xstrdup(path);
	return str_eq(path, ".") ? xstrdup(m->path) : path_join(m->path, path);
}

/* A file that two skills have recorded is taken from the inner one. */
static int add_files(struct tree *out, struct store *s, const struct pack *p,
		     const struct pack_member *m, const struct version *v)
{
	struct version_files files = { 0 };
	int rc = v->skill ? version_read_files(s, v, &files) : 0;

	EACH (f, files.tree) {
		struct tree_file moved = *f;

		moved.path =
			path_in_pack(m, v->kind == KIND_SKILL ? f->path : ".");
		if (holder_of(p, moved.path) == m)
			tree_add(out, &moved);
		free(moved.path);
	}
	EACH (folder, files.tree.folders) {
		struct tree_folder moved = *folder;

		moved.path = path_in_pack(m, folder->path);
		if (holder_of(p, moved.path) == m)
			tree_add_folder(out, &moved);
		free(moved.path);
	}
	version_files_release(&files);
	return rc;
}

int update_read_trees(const struct update *u, struct store *s,
		      struct tree *before, struct tree *after)
{
	int rc = 0;

	*before = *after = (struct tree){ 0 };
	EACH (skill, u->skills)
		if (rc == 0 &&
		    (add_files(before, s, u->from, skill->old, &skill->from) <
			     0 ||
		     add_files(after, s, u->to, skill->new, &skill->to) < 0))
			rc = -1;
	tree_sort(before);
	tree_sort(after);
	return rc;
}
