#include "agent/pack/upkeep.h"

#include "agent/pack/survey.h"
#include "agent/store/fingerprint_key.h"

/* What the last survey saw: the chain, the disk, and the rules and privacy. */
#define META_PACKS_SEQ "packs-seq"
#define META_PACKS_TIME "packs-time"
#define META_PACKS_RULES "packs-rules"

/* Milliseconds from a change to the first look. Each later pause doubles. */
#define FIRST_LOOK 500

int pack_upkeep_init(struct pack_upkeep *u, const char *rules_dir)
{
	*u = (struct pack_upkeep){ .due = NEVER };
	return record_rules_load(&u->rules, rules_dir);
}

void pack_upkeep_release(struct pack_upkeep *u)
{
	record_rules_release(&u->rules);
	file_deps_release(&u->deps);
	map_release(&u->unfinished);
	coverage_release(&u->faults);
}

void pack_upkeep_load(struct pack_upkeep *u, struct store *s)
{
	struct coverage_notes notes = { 0 };

	u->store = s;
	u->stale = true;
	pack_upkeep_end_revisions(u);
	coverage_release(&u->faults);
	coverage_get(s, &notes);
	EACH (n, notes)
		if (str_eq(n->cause, COVERAGE_RECORD))
			coverage_add(&u->faults, n->cause, n->path, n->detail);
	coverage_release(&notes);
}

void pack_upkeep_changed(struct pack_upkeep *u, int64_t now)
{
	u->stale = true;
	u->changed = now;
	u->due = now + FIRST_LOOK;
}

bool pack_upkeep_needed(struct pack_upkeep *u, int64_t now)
{
	int64_t waited = now - u->changed;

	if (now >= u->due)
		u->due = waited < INSTALL_TIME ? now + waited : NEVER;
	u->stale |= u->deps.too_recent;
	for (size_t i = 0; i < u->deps.list.n && !u->stale; i++)
		u->stale = !file_dep_is_current(&u->deps.list.v[i]);
	return u->stale;
}

static void note_faults(struct pack_upkeep *u, const struct claims *claims)
{
	coverage_release(&u->faults);
	EACH (fault, claims->faults) {
		char *detail = xformat("an installer's record cannot be read, "
				       "so its packs may be out of date: %s",
				       fault->cause);

		coverage_add(&u->faults, COVERAGE_RECORD, fault->path, detail);
		free(detail);
	}
}

void pack_upkeep_survey(struct pack_upkeep *u, const struct versions *skills,
			const struct digest *hide)
{
	struct pack_survey sv = { .store = u->store,
				  .hide = hide,
				  .unfinished = &u->unfinished };
	int64_t rules =
		(int64_t)u->rules.hash ^ (hide ? fingerprint_key_id(hide) : 0);
	int64_t began = clock_now(), seq = store_get(u->store, META_PACKS_SEQ);
	struct strings faulty = { 0 };
	struct claims claims = { 0 };
	bool news = rules != store_get(u->store, META_PACKS_RULES);

	if (!news && seq <= chain_head(u->store).seq) {
		sv.seen_seq = seq;
		sv.seen_time = store_get(u->store, META_PACKS_TIME);
	}
	EACH (v, *skills) {
		PUSH(sv.skills, v);
		news |= v->seq > sv.seen_seq;
	}
	EACH (n, u->faults)
		strings_add(&faulty, n->path);
	survey_begin(&sv);
	file_deps_release(&u->deps);
	file_deps_begin(&u->deps);
	survey_records(&sv, &u->rules, &faulty, &claims);
	news |= survey_repositories(&sv);
	file_deps_end();
	survey_end(&sv);
	note_faults(u, &claims);
	if (news) {
		store_set(u->store, META_PACKS_SEQ, chain_head(u->store).seq);
		store_set(u->store, META_PACKS_TIME, began);
		store_set(u->store, META_PACKS_RULES, rules);
	}
	u->stale = false;
	claims_release(&claims);
	strings_release(&faulty);
}

void pack_upkeep_end_revisions(struct pack_upkeep *u)
{
	map_release(&u->unfinished);
}
