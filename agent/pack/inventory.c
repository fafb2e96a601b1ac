#include "agent/pack/inventory.h"

#include "agent/pack/upkeep.h"

const char *install_path(const struct pack *p)
{
	return p->folder ? p->folder : p->record ? p->record : p->place;
}

static void add_note(struct skill_notes *notes, const char *name,
		     const char *text)
{
	EACH (note, *notes)
		if (str_eq(note->name, name) && str_eq(note->text, text))
			return;
	PUSH(*notes, (struct skill_note){ xstrdup(name), xstrdup(text) });
}

static void notes_release(struct skill_notes *notes)
{
	EACH (note, *notes) {
		free(note->name);
		free(note->text);
	}
	free(notes->v);
}

static void installed_release(struct installed_pack *in)
{
	free(in->copies.v);
	strings_release(&in->skills);
	strings_release(&in->files);
	strings_release(&in->modified);
	strings_release(&in->missing);
	notes_release(&in->replaced);
	notes_release(&in->left_behind);
}

static void add_member(struct store *s, const struct tenures *tenures,
		       const struct pack_member *m, struct installed_pack *in)
{
	struct version latest, last = { 0 };

	if (!version_latest(s, m->skill, &latest))
		return;
	if (latest.change == CHANGE_REMOVED ||
	    !pack_of(tenures, m->skill, latest.number)) {
		strings_add_once(&in->missing, latest.name);
	} else {
		if (latest.kind == KIND_SKILL)
			strings_add_once(&in->skills, latest.name);
		else
			strings_add_once(&in->files, m->path);
		if (pack_member_edited(s, m, NULL, &last))
			strings_add_once(&in->modified, latest.name);
		if (m->replaced)
			add_note(&in->replaced, latest.name, m->replaced);
	}
	version_release(&latest);
	version_release(&last);
}

static bool has_same_files(struct store *s, const struct version *v,
			   const struct pack_member *m)
{
	struct version other = { 0 };
	bool same = m && version_latest(s, m->skill, &other) &&
		    pack_same_files(s, &other, v);

	version_release(&other);
	return same;
}

/* A leftover was last installed as a member of an earlier revision. */
static void add_leftover(struct store *s, const struct tenures *tenures,
			 const struct pack *p, int64_t skill,
			 struct installed_pack *in)
{
	const struct tenure *t = table_get(&tenures->by_skill, KEY(skill));
	struct version last = { 0 }, latest = { 0 };

	while (t && (!t->member || !str_eq(t->pack->key, p->key)))
		t = t->earlier;
	if (t && version_latest(s, skill, &latest) &&
	    latest.change != CHANGE_REMOVED &&
	    pack_member_edited(s, t->member, NULL, &last) &&
	    !has_same_files(s, &last, pack_member_at(p, t->member->path)))
		add_note(&in->left_behind, last.name, last.path);
	version_release(&last);
	version_release(&latest);
}

static void add_install(struct store *s, const struct tenures *tenures,
			const struct pack *p, struct installed_pack *in)
{
	if (p != in->main)
		PUSH(in->copies, p);
	EACH (m, p->members)
		add_member(s, tenures, m, in);
	EACH (skill, p->leftovers)
		if (p->record)
			add_leftover(s, tenures, p, *skill, in);
}

static int by_name(const void *pa, const void *pb)
{
	const struct pack *a = ((const struct installed_pack *)pa)->main;
	const struct pack *b = ((const struct installed_pack *)pb)->main;
	int order = strcmp(a->name, b->name);

	return order ? order : COMPARE(a->install, b->install);
}

void pack_inventory_get(struct store *s, struct pack_inventory *out)
{
	struct coverage_notes notes = { 0 };
	struct table keys = { 0 };
	struct tenures tenures;

	*out = (struct pack_inventory){ 0 };
	packs_latest(s, &out->installs);
	tenures_get(s, &tenures);
	EACH (p, out->installs) {
		struct installed_pack in = { 0 };

		if (p->gone || !table_add(&keys, span_of(p->key)))
			continue;
		in.main = packs_main(&out->installs, p->key);
		EACH (each, out->installs)
			if (!each->gone && str_eq(each->key, p->key))
				add_install(s, &tenures, each, &in);
		strings_sort(&in.skills);
		strings_sort(&in.files);
		strings_sort(&in.modified);
		strings_sort(&in.missing);
		if (in.skills.n || in.files.n)
			PUSH(*out, in);
		else
			installed_release(&in);
	}
	SORT(*out, by_name);
	coverage_get(s, &notes);
	EACH (n, notes)
		if (str_eq(n->cause, COVERAGE_RECORD))
			coverage_add(&out->faults, n->cause, n->path,
				     n->detail);
	coverage_release(&notes);
	tenures_release(&tenures);
	table_release(&keys, NULL);
}

void pack_inventory_release(struct pack_inventory *all)
{
	EACH (in, *all)
		installed_release(in);
	free(all->v);
	packs_release(&all->installs);
	coverage_release(&all->faults);
}
