#include "agent/pack/members.h"

#include "agent/pack/arrival.h"
#include "scanner/base/path.h"
#include "scanner/pack/folder_hash.h"
#include "scanner/pack/source.h"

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
		    pack_same_files(s, v, &other);

	version_release(&other);
	return same;
}

/* The source may have been recorded before privacy became strict. */
static bool has_address(const struct pack_survey *sv, const struct pack *p,
			const char *source)
{
	char *stored = survey_address(sv, source),
	     *plain = pack_address(source);
	bool has = strings_has(&p->addresses, stored) ||
		   strings_has(&p->addresses, plain);

	free(stored);
	free(plain);
	return has;
}

/* A market may change its source long before the next update comes from it. */
static const struct pack *installed_by(struct pack_survey *sv,
				       const struct pack *p,
				       const struct pack_member *m)
{
	for (const struct tenure *t =
		     table_get(&survey_tenures(sv)->by_skill, KEY(m->skill));
	     t; t = t->earlier)
		if (t->member && t->member->version == m->version &&
		    t->pack->source && str_eq(t->pack->key, p->key))
			p = t->pack;
	return p;
}

/* Marks a plugin's skill that has now come from another source or market. */
static void trace_source(struct pack_survey *sv,
			 const struct claimed_install *in,
			 struct pack_member *m)
{
	const struct pack_member *old = pack_member_at(in->former, m->path);
	const struct claim *c = in->claims.v[0];
	const struct pack *was;
	const char *source = NULL;

	if (!old || (old->skill == m->skill && old->version == m->version))
		return;
	was = installed_by(sv, in->former, old);
	if (!was->source || !c->source)
		source = str_eq(was->key, in->pack.key) ? NULL
							: pack_origin(was);
	else if (!has_address(sv, was, c->source))
		source = was->source;
	else if (was->market_source && c->market_source &&
		 !has_address(sv, was, c->market_source))
		source = was->market_source;
	if (!source)
		return;
	str_set(&m->replaced, source);
	m->first = m->version;
}

/* May the record have come first, and `v` be about to be overwritten? */
static bool is_left_from_before(struct pack_survey *sv,
				const struct claimed_install *in,
				const struct claim *c, const struct version *v)
{
	const struct pack_member *m;
	const struct pack *owner;

	if (claim_is_in_skill(c) || !is_fresh(c) || v->time > c->written)
		return false;
	if (c->written - v->written > INSTALL_TIME)
		return true;
	owner = pack_of(survey_tenures(sv), v->skill, v->number);
	m = owner && owner->record ? pack_member_of(owner, v->skill) : NULL;
	return m && m->version == v->number &&
	       !packs_share_source(owner, &in->pack);
}

static void install(struct pack_survey *sv, struct claimed_install *in,
		    struct claimed_skill *cs, struct pack_member *m,
		    const struct version *v, bool proven)
{
	const struct claim *c = cs->claim;

	in->hashes_hold |= proven;
	cs->unproven = !proven && folder_hash_is(c->hash);
	m->version = v->number;
	m->guessed = !proven;
	m->altered =
		!proven && v->number == cs->latest->number &&
		arrival_saved_after(sv->store, v, c->written + INSTALL_TIME);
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
	install(sv, in, cs, m, &v, proven);
	m->altered &= v.change != CHANGE_MODIFIED;
	m->first = c->versions ? 1 : v.number;
	if (!proven && is_left_from_before(sv, in, c, &v))
		m->awaited = AWAITED_ARRIVAL;
	if (!c->versions && !m->awaited)
		arrival_trace(sv, &in->pack, &v, m);
	version_release(&v);
}

/*
 * Sets the version of a member whose claim has changed, or whose files are
 * awaited. `stamp` is the claim's.
 */
static void renew(struct pack_survey *sv, struct claimed_install *in,
		  struct claimed_skill *cs, struct pack_member *m,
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
	if (fits)
		install(sv, in, cs, m, &v, proven);
	if (fits || !is_fresh(c))
		m->awaited = AWAITED_NOTHING;
	else if (!m->awaited && *stamp != ' ' && !same_content(stamp, m->stamp))
		m->awaited = AWAITED_UPDATE;
	version_release(&v);
}

/* Did the latest revision bring `v`, and not an earlier one? */
static bool is_of_last_revision(struct store *s, const struct pack *base,
				const struct version *v)
{
	const struct pack_member *m = NULL;
	struct packs revisions = { 0 };
	bool is;

	pack_revisions(s, base->install, &revisions);
	if (revisions.n > 1)
		m = pack_member_of(&revisions.v[revisions.n - 2], v->skill);
	is = m && m->version != v->number;
	packs_release(&revisions);
	return is;
}

/*
 * Corrects a guess, if the claim is as it was and the skill has changed. A hash
 * does so at any time. Without one, the guess stands once `sync` has confirmed
 * files that were first seen along with their record.
 */
static void reconsider(struct pack_survey *sv, struct claimed_install *in,
		       struct claimed_skill *cs, struct pack_member *m)
{
	const struct claim *c = cs->claim;
	struct version guess = { 0 }, v;
	bool proven;

	if (arrival_find(sv->store, c, cs->latest, m->version, &v, &proven) &&
	    (proven || (version_get(sv->store, m->skill, m->version, &guess) &&
			llabs(guess.written - c->written) < INSTALL_TIME &&
			(guess.time <= c->written ||
			 survey_is_unfinished(sv, in->base)) &&
			is_of_last_revision(sv->store, in->base, &guess) &&
			arrival_overwrites(sv->store, c, &guess, &v)))) {
		install(sv, in, cs, m, &v, proven);
		in->files_follow = true;
	}
	version_release(&guess);
	version_release(&v);
}

/* The further copies of a named skill go by their whole paths. */
static char *member_path(const struct claimed_install *in,
			 const struct claimed_skill *cs)
{
	const char *name = path_base(cs->latest->logical_path);
	struct buf whole = { 0 };

	if (claim_is_for_folder(cs->claim))
		return xstrdup(path_below(cs->latest->path, cs->claim->folder));
	if (!pack_member_at(&in->pack, name))
		return xstrdup(name);
	path_abbreviate(&whole, cs->latest->path);
	return buf_detach(&whole);
}

static bool was_restored(struct store *s, const struct version *latest)
{
	struct version v;
	bool was = version_last_by_operation(s, latest->skill, &v);

	version_release(&v);
	return was;
}

/* Did a new skill in the pack's folder come with the revision? */
static bool came_with(const struct pack_survey *sv,
		      const struct claimed_install *in,
		      const struct claimed_skill *cs, const char *stamp)
{
	const struct pack *base = in->base;

	if (!claim_is_for_folder(cs->claim) || !base->members.n ||
	    !str_eq(base->folder, in->pack.folder) ||
	    !str_eq(base->members.v->stamp, stamp))
		return true;
	return !was_restored(sv->store, cs->latest) &&
	       (base->members.v->awaited || survey_is_unfinished(sv, base) ||
		((cs->claim->versions || survey_found_late(cs->latest)) &&
		 cs->latest->written - cs->claim->written < INSTALL_TIME));
}

static void add_member(struct pack_survey *sv, struct claimed_install *in,
		       struct claimed_skill *cs)
{
	struct pack_member fresh = { .skill = cs->latest->skill }, *m;
	const struct pack_member *old = pack_member_of(in->base, fresh.skill);
	char *stamp = stamp_of(cs->claim), *path = member_path(in, cs);

	/* A move that no installer made leaves the revision as it was. */
	if (old && str_eq(old->stamp, stamp) &&
	    claim_is_for_folder(cs->claim) &&
	    str_eq(in->base->folder, in->pack.folder))
		str_set(&path, old->path);
	if (old || came_with(sv, in, cs, stamp)) {
		m = survey_add_member(&in->pack, old ? old : &fresh, path);
		if (!old)
			admit(sv, in, cs, m);
		else if (old->awaited || !str_eq(old->stamp, stamp))
			renew(sv, in, cs, m, stamp);
		else if (old->guessed && cs->latest->seq > sv->seen_seq)
			reconsider(sv, in, cs, m);
		str_set(&m->stamp, stamp);
	} else {
		PUSH(in->pack.leftovers, fresh.skill);
	}
	free(stamp);
	free(path);
}

static void await_files(struct pack_survey *sv, struct claimed_install *in,
			struct claimed_skill *cs, struct pack_member *m)
{
	struct version v;

	if (version_get(sv->store, m->skill, m->version, &v) &&
	    v.written < cs->claim->written) {
		m->awaited = AWAITED_UPDATE;
		renew(sv, in, cs, m, m->stamp);
	}
	version_release(&v);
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

		/* With one revision for all, one skill tells for the others. */
		if (updated && old && !old->awaited && !cs->claim->hash) {
			m->awaited = AWAITED_NOTHING;
			if (in->files_follow && m->version == old->version)
				await_files(sv, in, cs, m);
		}
		if (m && cs->unproven && in->hashes_hold && !m->awaited &&
		    m->version == cs->latest->number &&
		    arrival_saved_after(sv->store, cs->latest,
					cs->claim->written))
			m->altered = true;
	}
}

static bool is_still_claimed(const struct claimed_install *in,
			     const struct pack_member *old,
			     const struct version *latest)
{
	const struct claim *first = in->claims.v[0];

	if (claim_is_in_skill(first))
		return latest->change == CHANGE_REMOVED && latest->operation;
	if (claim_is_for_folder(first)) {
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

/*
 * A member that was deleted or moved here, or is in quarantine, may come back.
 */
static void keep_missing(struct pack_survey *sv, struct claimed_install *in)
{
	EACH (old, in->base->members) {
		struct version v = { 0 };

		if (!pack_member_of(&in->pack, old->skill) &&
		    !pack_member_at(&in->pack, old->path) &&
		    version_latest(sv->store, old->skill, &v) &&
		    !map_get(&sv->claimed, (uint64_t)old->skill) &&
		    is_still_claimed(in, old, &v))
			survey_add_member(&in->pack, old, old->path);
		version_release(&v);
	}
}

void members_settle(struct pack_survey *sv, struct claimed_install *in)
{
	EACH (cs, in->skills)
		add_member(sv, in, cs);
	compare_members(sv, in);
	EACH (m, in->pack.members)
		if (claim_is_for_folder(in->claims.v[0]))
			trace_source(sv, in, m);
	keep_missing(sv, in);
}
