/*
 * Sorts the claims of installers' records into installs, and finds their
 * skills.
 */
#include <fnmatch.h>

#include "agent/pack/arrival.h"
#include "agent/pack/members.h"
#include "agent/store/forgotten.h"
#include "scanner/base/path.h"
#include "scanner/git/layout.h"
#include "scanner/pack/source.h"

/* A project is two or three folders above its skills. */
#define PROJECT_NEAREST 2
#define PROJECT_FARTHEST 3

/* Of the hash that stands for a revision that no installer named. */
#define REVISION_DIGITS 12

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

		if (v->kind != KIND_SKILL)
			continue;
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

	if (c->name && (claim_is_for_folder(c) || !c->source)) {
		p->key = xformat("%s %s%s%s", installer, c->name,
				 c->market ? "@" : "",
				 c->market ? c->market : "");
	} else {
		char *address = survey_address(sv, c->source);

		p->key = xformat("%s %s", installer, address);
		free(address);
	}
	p->place = c->scope ? xformat("%s %s", c->record, c->scope)
			    : xstrdup(claim_is_in_skill(c) ? c->folder
							   : c->record);
	/* The skills of one source that stand side by side are one install. */
	if (claim_is_in_skill(c))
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
	if (claim_is_for_folder(c))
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

		if (!path_below(v->path, dir) ||
		    (!others && v->kind == KIND_SKILL &&
		     claim_leaves_out(c, v->path)))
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

	if (claim_is_for_folder(c)) {
		if (c->folder)
			take_folder(cs->sv, in, c, false);
		if (c->versions)
			take_folder(cs->sv, in, c, true);
	} else if (!claim_is_in_skill(c)) {
		take_named(cs, in, c);
	} else if ((v = skill_at(cs->sv, c->folder)) && take(cs->sv, v)) {
		PUSH(in->skills, (struct claimed_skill){ c, v, false });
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
	     (claim_is_for_folder(first) && !first->folder))) {
		survey_keep(sv, in->base);
		pack_release(&in->pack);
		return;
	}
	members_settle(sv, in);
	survey_put(sv, &in->pack, in->base, name_revision(in));
}

/*
 * The state that the install goes on from. For a plugin that has changed its
 * market, that is the last revision of its namesake, which no record names now.
 */
static const struct pack *find_former(const struct claim_sorter *cs,
				      const struct claimed_install *in)
{
	const struct pack *p = &in->pack, *former = NULL;

	if (!p->market || (in->base->install && !in->base->gone))
		return in->base;
	EACH (old, cs->sv->before) {
		bool stays = false;

		if (!str_eq(old->name, p->name) ||
		    !str_eq(old->place, p->place))
			continue;
		EACH (other, cs->installs)
			stays |= *other != in && (*other)->base == old;
		if (!stays && (!former || !old->gone ||
			       (former->gone && old->seq > former->seq)))
			former = old;
	}
	return former ? survey_base(cs->sv, former) : in->base;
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
	EACH (in, cs.installs)
		(*in)->former = find_former(&cs, *in);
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
