#include "agent/pack/survey.h"

#include "agent/store/forgotten.h"
#include "scanner/pack/source.h"
#include "scanner/source/address.h"

static char *identity_of(const struct pack *p)
{
	return xformat("%s\n%s", p->key, p->place);
}

static int by_skill_path(const void *a, const void *b)
{
	return strcmp((*(const struct version *const *)a)->path,
		      (*(const struct version *const *)b)->path);
}

void survey_begin(struct pack_survey *sv)
{
	SORT(sv->skills, by_skill_path);
	packs_latest(sv->store, &sv->before);
	EACH (p, sv->before) {
		char *identity = identity_of(p);

		table_put(&sv->installs, span_of(identity), p);
		free(identity);
	}
}

void survey_end(struct pack_survey *sv)
{
	EACH (p, sv->before) {
		struct pack gone = *p;

		if (p->gone || map_get(&sv->found, (uint64_t)p->install))
			continue;
		gone.gone = sv->appended = true;
		gone.members.n = gone.leftovers.n = 0;
		pack_append(sv->store, &gone, NULL);
	}
	free(sv->skills.v);
	packs_release(&sv->before);
	table_release(&sv->installs, NULL);
	map_release(&sv->found);
	map_release(&sv->claimed);
	strings_release(&sv->claimed_folders);
	tenures_release(&sv->tenures);
}

const struct tenures *survey_tenures(struct pack_survey *sv)
{
	if (!sv->has_tenures)
		tenures_get(sv->store, &sv->tenures);
	sv->has_tenures = true;
	return &sv->tenures;
}

size_t survey_seek(const struct pack_survey *sv, const char *path)
{
	size_t low = 0, high = sv->skills.n;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(sv->skills.v[middle]->path, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

char *survey_address(const struct pack_survey *sv, const char *source)
{
	char *stored = survey_source(sv, source);
	char *address = str_eq(stored, source) ? pack_address(source)
					       : address_of(SOURCE_WEB, stored);

	free(stored);
	return address;
}

char *survey_source(const struct pack_survey *sv, const char *source)
{
	char *stored = NULL, *address;

	str_set(&stored, source);
	if (!source || forgotten_mask_repository(sv->store, &stored) ||
	    !sv->hide)
		return stored;
	address = pack_address(source);
	free(stored);
	stored = address_hide(sv->hide, address);
	free(address);
	return stored;
}

const struct pack *survey_base(struct pack_survey *sv, const struct pack *p)
{
	static const struct pack none;
	char *identity = identity_of(p);
	struct pack *base = table_get(&sv->installs, span_of(identity));
	struct packs revisions = { 0 };

	free(identity);
	if (!base)
		return &none;
	/* A pack that comes back, as from quarantine, has its old edits. */
	if (base->gone && !base->members.n)
		pack_revisions(sv->store, base->install, &revisions);
	if (revisions.n) {
		struct pack *last = &revisions.v[revisions.n - 1];

		base->members = last->members;
		last->members = (__typeof__(last->members)){ 0 };
	}
	packs_release(&revisions);
	return base;
}

void survey_keep(struct pack_survey *sv, const struct pack *p)
{
	*map_at(&sv->found, (uint64_t)p->install) = true;
}

/* Skill 0 stands for the revision itself. */
static uint64_t change_key(const struct pack *p, int64_t skill)
{
	return (uint64_t)p->install << 32 | (uint64_t)skill;
}

bool survey_is_unfinished(const struct pack_survey *sv, const struct pack *base)
{
	int64_t began = base->install ? (int64_t)map_get(sv->unfinished,
							 change_key(base, 0))
				      : 0;

	return began && clock_steady() - began < INSTALL_TIME;
}

static bool installs_same(const struct pack *p, const struct pack_member *m)
{
	const struct pack_member *other = pack_member_of(p, m->skill);

	return other && other->version == m->version;
}

/* With the same claim, another version is a better guess and no change. */
static bool was_reinstalled(const struct pack *base,
			    const struct pack_member *m)
{
	const struct pack_member *old = pack_member_of(base, m->skill);

	return !old ||
	       (old->version != m->version && !str_eq(old->stamp, m->stamp));
}

/*
 * An installer may write its record once for each skill, and that is one
 * revision. A second change to the same skill is another.
 */
static bool continues(const struct pack_survey *sv, const struct pack *p,
		      const struct pack *base)
{
	uint64_t began;

	if (!survey_is_unfinished(sv, base))
		return false;
	began = map_get(sv->unfinished, change_key(base, 0));
	EACH (m, p->members)
		if (was_reinstalled(base, m) &&
		    map_get(sv->unfinished, change_key(base, m->skill)) ==
			    began)
			return false;
	return true;
}

bool survey_found_late(const struct version *v)
{
	return v->kind != KIND_SKILL && v->change == CHANGE_FOUND;
}

static bool was_there_before(struct store *s, const struct pack_member *m)
{
	struct version v;
	bool was = version_get(s, m->skill, m->version, &v) &&
		   survey_found_late(&v);

	version_release(&v);
	return was;
}

static bool is_new_revision(const struct pack_survey *sv, const struct pack *p,
			    const struct pack *base, bool named)
{
	bool renamed = !str_eq(p->revision, base->revision);
	bool changed = false, added = false;

	EACH (m, p->members) {
		const struct pack_member *old = pack_member_of(base, m->skill);

		added |= !old && !was_there_before(sv->store, m);
		changed |= old && was_reinstalled(base, m) && !old->awaited;
	}
	EACH (old, base->members)
		changed |= !pack_member_of(p, old->skill);
	if (!p->record)
		return renamed && (changed || added);
	if (named && renamed)
		return true;
	if (!renamed && !changed && (named || !added))
		return false;
	return !continues(sv, p, base);
}

static int by_member_path(const void *pa, const void *pb)
{
	const struct pack_member *a = pa, *b = pb;
	int order = strcmp(a->path, b->path);

	return order ? order : COMPARE(a->skill, b->skill);
}

static int by_number(const void *a, const void *b)
{
	return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static void note_changes(struct pack_survey *sv, const struct pack *p,
			 const struct pack *base)
{
	uint64_t began = p->number != base->number
				 ? (uint64_t)clock_steady()
				 : map_get(sv->unfinished, change_key(p, 0));

	*map_at(sv->unfinished, change_key(p, 0)) = began;
	EACH (m, p->members)
		if (!installs_same(base, m))
			*map_at(sv->unfinished, change_key(p, m->skill)) =
				began;
}

/* A plugin may have only hooks or servers. */
static bool has_contents(const struct pack *p)
{
	return p->members.n || p->leftovers.n || (p->record && p->folder);
}

void survey_put(struct pack_survey *sv, struct pack *p, const struct pack *base,
		bool named)
{
	SORT(p->members, by_member_path);
	SORT(p->leftovers, by_number);
	p->install = base->install;
	p->number = base->number;
	if (p->install)
		survey_keep(sv, base);
	if (p->install ? !pack_same(p, base) : has_contents(p)) {
		p->number += !p->install || is_new_revision(sv, p, base, named);
		pack_append(sv->store, p,
			    base->install && !base->gone ? base : NULL);
		note_changes(sv, p, base);
		sv->appended = true;
	}
	pack_release(p);
}

struct pack_member *
survey_add_member(struct pack *p, const struct pack_member *m, const char *path)
{
	struct pack_member copy = *m;

	copy.path = xstrdup(path);
	copy.stamp = m->stamp ? xstrdup(m->stamp) : NULL;
	copy.replaced = m->replaced ? xstrdup(m->replaced) : NULL;
	PUSH(p->members, copy);
	return &p->members.v[p->members.n - 1];
}
