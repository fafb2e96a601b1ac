/* The packs that installers' records claim. */
#include <fnmatch.h>

#include "agent/pack/arrival.h"
#include "agent/store/forgotten.h"
#include "scanner/base/path.h"
#include "scanner/git/layout.h"
#include "scanner/pack/folder_hash.h"
#include "scanner/pack/source.h"

/* A project is two or three folders above its skills. */
#define PROJECT_NEAREST 2
#define PROJECT_FARTHEST 3

/* Of the hash that stands for a revision that no installer named. */
#define REVISION_DIGITS 12

struct claimed_skill {
	const struct claim *claim;
	const struct version *latest;
	bool unproven; /* it is new, and has not the hash that is claimed */
};

/* An install, as it is gathered from its claims. */
struct claimed_install {
	struct pack pack;
	const struct pack *base;
	VEC(const struct claim *) claims;
	VEC(struct claimed_skill) skills;
	bool hashes_hold; /* some skill has the hash that its claim gives */
};

struct claim_sorter {
	struct pack_survey *sv;
	const struct claims *claims;
	VEC(struct claimed_install *) installs;
	struct table by_identity;
	struct table by_name; /* of struct namesakes */
};

/* The skills whose folders have one name. */
struct namesakes {
	VEC(const struct version *) list;
};

static void namesakes_free(void *p)
{
	free(((struct namesakes *)p)->list.v);
	free(p);
}

static void add_projects(const char *skill, struct table *known,
			 struct strings *out)
{
	char *dir = xstrdup(skill);

	for (int up = 1; up <= PROJECT_FARTHEST && path_up(dir); up++)
		if (up >= PROJECT_NEAREST && table_add(known, span_of(dir)))
			strings_add(out, dir);
	free(dir);
}

static void read_claims(struct pack_survey *sv,
			const struct record_rules *rules,
			const struct strings *faulty, struct claims *claims)
{
	struct strings projects = { 0 }, skills = { 0 };
	struct table known = { 0 };
	struct map members = { 0 };

	/* The place of a record inside a skill is the skill's folder. */
	EACH (p, sv->before)
		EACH (m, p->members)
			if (p->record && !p->folder && !p->market)
				*map_at(&members, (uint64_t)m->skill) |=
					!str_eq(p->place, p->record);
	EACH (it, sv->skills) {
		const struct version *v = *it;
		bool due = v->seq > sv->seen_seq ||
			   map_get(&members, (uint64_t)v->skill);

		EACH (path, *faulty)
			due |= path_below(*path, v->path) != NULL;
		if (due)
			strings_add(&skills, v->path);
		add_projects(v->path, &known, &projects);
		if (!str_eq(v->path, v->logical_path))
			add_projects(v->logical_path, &known, &projects);
	}
	EACH (rule, *rules) {
		if (rule->place == RECORD_FIXED)
			claims_read(claims, rule, NULL);
		else
			EACH (dir,
			      *(rule->place == RECORD_IN_SKILL ? &skills
							       : &projects))
				claims_read(claims, rule, *dir);
	}
	strings_release(&projects);
	strings_release(&skills);
	table_release(&known, NULL);
	map_release(&members);
}

static bool is_in_skill(const struct claim *c)
{
	return c->rule->place == RECORD_IN_SKILL;
}

/* Does the claim take in a whole folder, and not one skill? */
static bool is_for_folder(const struct claim *c)
{
	return c->rule->keys[RECORD_FOLDER].n;
}

/* OWNER/NAME, or the last part of a path. */
static char *name_from_source(const struct pack_survey *sv, const char *source)
{
	char *key =
		sv->hide ? survey_address(sv, source) : pack_source_key(source);
	const char *path = strchr(key, '/');
	char *name = xstrdup(sv->hide || path == key ? path_base(key)
			     : path && path[1]	     ? path + 1
						     : key);
	char *masked = xstrdup(source);

	name[strlen(name) - span_ends(span_of(name), "/")] = '\0';
	if (strchr(name, '/') &&
	    forgotten_mask_repository(sv->store, &masked)) {
		char *shorter = xformat(FORGOTTEN_OWNER "/%s", path_base(name));

		free(name);
		name = shorter;
	}
	free(masked);
	free(key);
	return name;
}

static void add_address(const struct pack_survey *sv, struct pack *p,
			const char *source)
{
	char *address = source ? survey_address(sv, source) : NULL;

	if (address)
		strings_add_once(&p->addresses, address);
	free(address);
}

/* Sets what tells one install from another. */
static void identify(const struct pack_survey *sv, const struct claim *c,
		     struct pack *p)
{
	const char *installer = c->rule->installer;

	if (c->name && (is_for_folder(c) || !c->source)) {
		p->key = xformat("%s %s%s%s", installer, c->name,
				 c->market ? "@" : "",
				 c->market ? c->market : "");
	} else {
		char *address = survey_address(sv, c->source);

		p->key = xformat("%s %s", installer, address);
		free(address);
	}
	p->place = c->scope ? xformat("%s %s", c->record, c->scope)
			    : xstrdup(is_in_skill(c) ? c->folder : c->record);
	/* The skills of one source that stand side by side are one install. */
	if (is_in_skill(c))
		path_up(p->place);
}

static bool is_in_worktree(const struct claim *c)
{
	struct git_layout l;
	bool linked;

	if (c->rule->place == RECORD_FIXED || !git_layout_around(c->record, &l))
		return false;
	linked = !str_eq(l.own, l.common);
	git_layout_release(&l);
	return linked;
}

static void describe(const struct pack_survey *sv, const struct claim *c,
		     struct claimed_install *in)
{
	struct pack *p = &in->pack;

	p->name = c->name ? xstrdup(c->name) : name_from_source(sv, c->source);
	p->installer = xstrdup(c->rule->installer);
	p->record = xstrdup(c->record);
	p->source = survey_source(sv, c->source);
	p->market_source = survey_source(sv, c->market_source);
	str_set(&p->market, c->market);
	str_set(&p->commit, c->commit);
	if (is_for_folder(c))
		str_set(&p->folder, c->folder);
	p->worktree =
		in->base->install ? in->base->worktree : is_in_worktree(c);
	add_address(sv, p, c->source);
	add_address(sv, p, c->market_source);
}

/*
 * A plugin's sources are in its market's files. When those are broken, or no
 * longer list it, what was installed still came from where it did.
 */
static void keep_sources(struct claimed_install *in, bool faults)
{
	const struct pack *base = in->base;
	struct pack *p = &in->pack;
	bool same_files = str_eq(p->folder, base->folder);

	if (!p->market || !base->source || (!same_files && !faults) ||
	    (p->source && (p->market_source || !base->market_source) &&
	     (!str_eq(p->source, p->market_source) ||
	      str_eq(base->source, base->market_source))))
		return;
	str_set(&p->source, base->source);
	str_set(&p->market_source, base->market_source);
	strings_release(&p->addresses);
	EACH (address, base->addresses)
		strings_add(&p->addresses, *address);
}

static struct claimed_install *install_for(struct claim_sorter *cs,
					   const struct claim *c)
{
	struct claimed_install *in;
	struct pack p = { 0 };
	char *identity;

	identify(cs->sv, c, &p);
	identity = xformat("%s\n%s", p.key, p.place);
	if ((in = table_get(&cs->by_identity, span_of(identity)))) {
		pack_release(&p);
	} else {
		in = xcalloc(1, sizeof(*in));
		in->pack = p;
		in->base = survey_base(cs->sv, &p);
		describe(cs->sv, c, in);
		keep_sources(in, cs->claims->faults.n);
		PUSH(cs->installs, in);
		table_put(&cs->by_identity, span_of(identity), in);
	}
	EACH (source, c->also)
		add_address(cs->sv, &in->pack, *source);
	PUSH(in->claims, c);
	free(identity);
	return in;
}

/* The first claim to a skill wins. */
static bool take(struct pack_survey *sv, const struct version *v)
{
	return !(*map_at(&sv->claimed, (uint64_t)v->skill))++;
}

/* Takes the pack's folder, or the `others` of its versions. */
static void take_folder(struct pack_survey *sv, struct claimed_install *in,
			const struct claim *c, bool others)
{
	const char *dir = others ? c->versions : c->folder;

	strings_add(&sv->claimed_folders, dir);
	for (size_t i = survey_seek(sv, dir);
	     i < sv->skills.n &&
	     span_starts(span_of(sv->skills.v[i]->path), dir);
	     i++) {
		const struct version *v = sv->skills.v[i];

		if (!path_below(v->path, dir))
			continue;
		if (others) {
			if (!c->folder || !path_below(v->path, c->folder))
				PUSH(in->pack.leftovers, v->skill);
			take(sv, v);
		} else if (take(sv, v) ||
			   (c->versions && path_below(v->path, c->versions))) {
			PUSH(in->skills, (struct claimed_skill){ c, v, false });
		}
	}
}

static const struct version *skill_at(const struct pack_survey *sv,
				      const char *path)
{
	size_t i = survey_seek(sv, path);

	return i < sv->skills.n && str_eq(sv->skills.v[i]->path, path)
		       ? sv->skills.v[i]
		       : NULL;
}

static void index_names(struct claim_sorter *cs)
{
	EACH (v, cs->sv->skills) {
		struct span name = span_of(path_base((*v)->logical_path));
		struct namesakes *n = table_get(&cs->by_name, name);

		if (!n) {
			n = xcalloc(1, sizeof(*n));
			table_put(&cs->by_name, name, n);
		}
		PUSH(n->list, *v);
	}
}

static void add_matches(struct claim_sorter *cs, const char *glob,
			struct namesakes *out)
{
	char *path = glob_literal(glob), *name = glob_literal(path_base(glob));
	/* Not path_real(), which would give each query these paths to check. */
	char *real = path ? realpath(path, NULL) : NULL;
	const struct version *v = real ? skill_at(cs->sv, real) : NULL;
	const struct namesakes *n;

	if (v)
		PUSH(out->list, v);
	if (!path && !cs->by_name.n)
		index_names(cs);
	if (!path && (n = table_get(&cs->by_name, span_of(name))))
		EACH (it, n->list)
			if (!fnmatch(glob, (*it)->logical_path, FNM_PATHNAME))
				PUSH(out->list, *it);
	free(path);
	free(name);
	free(real);
}

/*
 * A record may name a skill and not say which agents' folders got it. The skill
 * that was written along with the record is taken, and so are its equals. Any
 * other of that name is a stranger.
 */
static void take_named(struct claim_sorter *cs, struct claimed_install *in,
		       const struct claim *c)
{
	const struct version *best = NULL;
	struct namesakes found = { 0 };
	struct store *s = cs->sv->store;
	bool known = false;

	EACH (glob, c->skill)
		add_matches(cs, *glob, &found);
	EACH (v, found.list)
		if (!best && pack_member_of(in->base, (*v)->skill))
			best = *v;
	/* A member that has gone leaves its place to no older namesake. */
	EACH (glob, c->skill)
		known |= !best && pack_member_at(in->base, path_base(*glob));
	EACH (v, found.list)
		if (!best && llabs((*v)->written - c->written) < INSTALL_TIME &&
		    (!known || (*v)->seq > cs->sv->seen_seq))
			best = *v;
	if (!best && !known && found.list.n)
		best = found.list.v[0];
	EACH (v, found.list)
		if (best &&
		    (*v == best || pack_member_of(in->base, (*v)->skill) ||
		     arrival_same_text(s, *v, best)) &&
		    take(cs->sv, *v))
			PUSH(in->skills,
			     (struct claimed_skill){ c, *v, false });
	free(found.list.v);
}

static void take_skills(struct claim_sorter *cs, const struct claim *c)
{
	struct claimed_install *in = install_for(cs, c);
	const struct version *v;

	if (is_for_folder(c)) {
		if (c->folder)
			take_folder(cs->sv, in, c, false);
		if (c->versions)
			take_folder(cs->sv, in, c, true);
	} else if (!is_in_skill(c)) {
		take_named(cs, in, c);
	} else if ((v = skill_at(cs->sv, c->folder)) && take(cs->sv, v)) {
		PUSH(in->skills, (struct claimed_skill){ c, v, false });
	}
}

/* What must differ if the files do, a space, and what may differ anyway. */
static char *stamp_of(const struct claim *c)
{
	const char *content = c->hash ? c->hash : c->revision;
	char *rest = xformat("%s %s", c->stamp ? c->stamp : "",
			     c->ref ? c->ref : "");
	struct digest a = digest_of(span_of(content));
	struct digest b = digest_of(span_of(rest));

	free(rest);
	return xformat("%.*s %.8s", content ? 8 : 0, digest_hex(&a).s,
		       digest_hex(&b).s);
}

static bool same_content(const char *stamp, const char *other)
{
	return other && *stamp != ' ' &&
	       !strncmp(stamp, other, strcspn(stamp, " ") + 1);
}

static bool is_fresh(const struct claim *c)
{
	return llabs(clock_now() - c->written) < INSTALL_TIME;
}

static bool has_tree_of(struct store *s, const struct version *v,
			int64_t number)
{
	struct version other;
	bool same = version_get(s, v->skill, number, &other) &&
		    digest_eq(&v->tree, &other.tree);

	version_release(&other);
	return same;
}

/* A plugin's new version folder replaces the old if the source has changed. */
static void trace_new_folder(const struct claimed_install *in,
			     struct pack_member *m)
{
	if (in->pack.folder && in->base->source && in->pack.source &&
	    pack_member_at(in->base, m->path) &&
	    !packs_share_source(&in->pack, in->base))
		str_set(&m->replaced, in->base->source);
}

/* May the record have come first, and `v` be about to be overwritten? */
static bool is_left_from_before(struct pack_survey *sv,
				const struct claimed_install *in,
				const struct claim *c, const struct version *v)
{
	const struct pack_member *m;
	const struct pack *owner;

	if (is_in_skill(c) || !is_fresh(c) || v->time > c->written)
		return false;
	if (c->written - v->written > INSTALL_TIME)
		return true;
	owner = pack_of(survey_tenures(sv), v->skill, v->number);
	m = owner && owner->record ? pack_member_of(owner, v->skill) : NULL;
	return m && m->version == v->number &&
	       !packs_share_source(owner, &in->pack);
}

/* Sets the version of a skill that was not a member until now. */
static void admit(struct pack_survey *sv, struct claimed_install *in,
		  struct claimed_skill *cs, struct pack_member *m)
{
	const struct claim *c = cs->claim;
	struct version v;
	bool proven;

	if (!arrival_find(sv->store, c, cs->latest, 0, &v, &proven))
		return;
	in->hashes_hold |= proven;
	m->version = m->first = v.number;
	cs->unproven = !proven && folder_hash_is(c->hash);
	if (!proven && is_left_from_before(sv, in, c, &v))
		m->awaited = AWAITED_ARRIVAL;
	if (c->versions) {
		m->first = 1;
		trace_new_folder(in, m);
	} else if (!m->awaited) {
		arrival_trace(sv, &in->pack, &v, m);
	}
	if (!proven && v.change != CHANGE_MODIFIED &&
	    v.number == cs->latest->number &&
	    arrival_saved_after(sv->store, &v, c->written + INSTALL_TIME))
		m->altered = true;
	version_release(&v);
}

/*
 * Sets the version of a member whose claim has changed, or whose files are
 * awaited. `stamp` is the claim's.
 */
static void renew(struct pack_survey *sv, struct claimed_install *in,
		  const struct claimed_skill *cs, struct pack_member *m,
		  const char *stamp)
{
	const struct claim *c = cs->claim;
	bool awaited = m->awaited && str_eq(stamp, m->stamp), proven, fits;
	bool differs = c->hash && !same_content(stamp, m->stamp);
	struct version v;

	fits = arrival_find(sv->store, c, cs->latest, m->version, &v, &proven);
	if (fits && !proven && awaited)
		fits = v.written <
		       MIN(c->written, in->base->time) + INSTALL_TIME;
	else if (fits && !proven && c->hash && !differs)
		/* It was installed again, which can only have undone edits. */
		fits = m->altered ? llabs(v.written - c->written) < INSTALL_TIME
				  : has_tree_of(sv->store, &v, m->version);
	else if (fits && !proven && (!differs || is_fresh(c)))
		/* An old edit must not pass for files that are yet to come. */
		fits = v.seq > sv->seen_seq ||
		       llabs(v.written - c->written) < INSTALL_TIME;
	if (fits && m->awaited == AWAITED_ARRIVAL)
		arrival_trace(sv, &in->pack, &v, m);
	if (fits) {
		m->version = v.number;
		m->altered = false;
	}
	if (fits || !is_fresh(c))
		m->awaited = AWAITED_NOTHING;
	else if (!m->awaited && *stamp != ' ' && !same_content(stamp, m->stamp))
		m->awaited = AWAITED_UPDATE;
	version_release(&v);
}

/* The further copies of a named skill go by their whole paths. */
static char *member_path(const struct claimed_install *in,
			 const struct claimed_skill *cs)
{
	const char *name = path_base(cs->latest->logical_path);
	struct buf whole = { 0 };

	if (is_for_folder(cs->claim))
		return xstrdup(path_below(cs->latest->path, cs->claim->folder));
	if (!pack_member_at(&in->pack, name))
		return xstrdup(name);
	path_abbreviate(&whole, cs->latest->path);
	return buf_detach(&whole);
}

/* Did a new skill in the pack's folder come with the revision? */
static bool came_with(const struct pack_survey *sv,
		      const struct claimed_install *in,
		      const struct claimed_skill *cs, const char *stamp)
{
	const struct pack *base = in->base;

	return !is_for_folder(cs->claim) || !base->members.n ||
	       !str_eq(base->folder, in->pack.folder) ||
	       !str_eq(base->members.v->stamp, stamp) ||
	       base->members.v->awaited || survey_is_unfinished(sv, base) ||
	       (cs->claim->versions &&
		cs->latest->written - cs->claim->written < INSTALL_TIME);
}

static void add_member(struct pack_survey *sv, struct claimed_install *in,
		       struct claimed_skill *cs)
{
	struct pack_member fresh = { .skill = cs->latest->skill }, *m;
	const struct pack_member *old = pack_member_of(in->base, fresh.skill);
	char *stamp = stamp_of(cs->claim), *path = member_path(in, cs);

	if (old || came_with(sv, in, cs, stamp)) {
		m = survey_add_member(&in->pack, old ? old : &fresh, path);
		if (!old)
			admit(sv, in, cs, m);
		else if (old->awaited || !str_eq(old->stamp, stamp))
			renew(sv, in, cs, m, stamp);
		str_set(&m->stamp, stamp);
	} else {
		PUSH(in->pack.leftovers, fresh.skill);
	}
	free(stamp);
	free(path);
}

/* Settles what can be told only from all the members together. */
static void compare_members(struct pack_survey *sv, struct claimed_install *in)
{
	bool updated = false;

	EACH (m, in->pack.members) {
		const struct pack_member *old =
			pack_member_of(in->base, m->skill);

		updated |= !old || old->version != m->version;
	}
	EACH (cs, in->skills) {
		int64_t skill = cs->latest->skill;
		const struct pack_member *old = pack_member_of(in->base, skill);
		struct pack_member *m =
			(struct pack_member *)pack_member_of(&in->pack, skill);

		/* The files came before the record, and this one is unchanged.
		 */
		if (updated && old && !old->awaited && !cs->claim->hash)
			m->awaited = AWAITED_NOTHING;
		if (m && cs->unproven && in->hashes_hold && !m->awaited &&
		    m->version == cs->latest->number &&
		    arrival_saved_after(sv->store, cs->latest,
					cs->claim->written))
			m->altered = true;
	}
}

static bool is_still_claimed(const struct claimed_install *in,
			     const struct pack_member *old,
			     const struct version *removal)
{
	const struct claim *first = in->claims.v[0];

	if (is_in_skill(first))
		return removal->operation;
	if (is_for_folder(first)) {
		char *stamp = stamp_of(first);
		bool same = str_eq(in->base->folder, in->pack.folder) &&
			    str_eq(old->stamp, stamp);

		free(stamp);
		return same;
	}
	EACH (c, in->claims)
		EACH (glob, (*c)->skill)
			if (str_eq(old->path, path_base(*glob)))
				return true;
	return false;
}

/* A member that was deleted here, or is in quarantine, may come back. */
static void keep_missing(struct pack_survey *sv, struct claimed_install *in)
{
	EACH (old, in->base->members) {
		struct version v = { 0 };

		if (!pack_member_of(&in->pack, old->skill) &&
		    !pack_member_at(&in->pack, old->path) &&
		    version_latest(sv->store, old->skill, &v) &&
		    v.change == CHANGE_REMOVED && is_still_claimed(in, old, &v))
			survey_add_member(&in->pack, old, old->path);
		version_release(&v);
	}
}

/* One hash for the skills' several, or NULL if they have none. */
static char *joint_hash(const struct claimed_install *in)
{
	struct strings hashes = { 0 };
	struct buf all = { 0 };
	struct digest digest;
	char *hash = NULL;

	EACH (c, in->claims)
		if ((*c)->hash || (*c)->revision)
			strings_add_once(&hashes, (*c)->hash ? (*c)->hash
							     : (*c)->revision);
	strings_sort(&hashes);
	EACH (each, hashes)
		buf_addf(&all, "%s\n", *each);
	digest = digest_of(buf_span(&all));
	if (hashes.n == 1)
		hash = xstrdup(hashes.v[0]);
	else if (hashes.n)
		hash = xformat("%.*s", REVISION_DIGITS, digest_hex(&digest).s);
	buf_release(&all);
	strings_release(&hashes);
	return hash;
}

/* Returns whether the installer gave the revision to the whole pack. */
static bool name_revision(struct claimed_install *in)
{
	const char *revision = in->claims.v[0]->revision;
	const char *ref = in->claims.v[0]->ref;
	char *hash = joint_hash(in);

	EACH (c, in->claims) {
		if (!str_eq((*c)->revision, revision))
			revision = NULL;
		if (!str_eq((*c)->ref, ref))
			ref = NULL;
	}
	if (revision)
		str_set(&in->pack.revision, revision);
	else if (ref && hash)
		in->pack.revision = xformat("%s+%s", ref, hash);
	else
		str_set(&in->pack.revision, hash ? hash : ref);
	free(hash);
	return revision;
}

static void put_install(struct pack_survey *sv, struct claimed_install *in)
{
	const struct claim *first = in->claims.v[0];

	/* The record may name a folder that has yet to be made. */
	if (in->base->install &&
	    (map_get(&sv->found, (uint64_t)in->base->install) ||
	     (is_for_folder(first) && !first->folder))) {
		survey_keep(sv, in->base);
		pack_release(&in->pack);
		return;
	}
	EACH (cs, in->skills)
		add_member(sv, in, cs);
	compare_members(sv, in);
	keep_missing(sv, in);
	survey_put(sv, &in->pack, in->base, name_revision(in));
}

void survey_records(struct pack_survey *sv, const struct record_rules *rules,
		    const struct strings *faulty, struct claims *claims)
{
	struct claim_sorter cs = { .sv = sv, .claims = claims };

	read_claims(sv, rules, faulty, claims);
	EACH (p, sv->before) {
		if (p->gone || !p->record || !claims_lack(claims, p->record))
			continue;
		survey_keep(sv, p);
		EACH (m, p->members)
			*map_at(&sv->claimed, (uint64_t)m->skill) = true;
		if (p->folder)
			strings_add(&sv->claimed_folders, p->folder);
	}
	EACH (c, *claims)
		take_skills(&cs, c);
	EACH (in, cs.installs) {
		put_install(sv, *in);
		free((*in)->claims.v);
		free((*in)->skills.v);
		free(*in);
	}
	free(cs.installs.v);
	table_release(&cs.by_identity, NULL);
	table_release(&cs.by_name, namesakes_free);
}
