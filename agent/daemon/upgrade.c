/*
 * Finishes an upgrade for a query, from the skills as they are on record. An
 * engine does the same as it starts, but it also scans and replaces lost keys.
 */
#include <poll.h>
#include <unistd.h>

#include "agent/pack/upkeep.h"
#include "agent/record/client.h"
#include "agent/record/regroup.h"
#include "agent/revoke/recheck.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/upgrade.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"

/* Milliseconds. The lock may be another query's, which is doing this too. */
#define LOCK_WAIT SECOND
#define LOCK_PAUSE 10

static void survey(struct store *s, struct pack_upkeep *packs,
		   const struct digest *hide)
{
	struct versions all = { 0 }, live = { 0 }; /* `live` borrows */
	struct table paths = { 0 };

	versions_latest(s, &all);
	EACH (v, all)
		if (v->change != CHANGE_REMOVED &&
		    table_add(&paths, span_of(v->path)))
			PUSH(live, *v);
	pack_upkeep_load(packs, s);
	pack_upkeep_survey(packs, &live, hide);
	upgrade_note_survey(s);
	table_release(&paths, NULL);
	free(live.v);
	versions_release(&all);
}

/* An unreadable record must be noted, or its packs would just seem absent. */
static void add_coverage(struct store *s, const struct coverage_notes *faults)
{
	struct coverage_notes all = { 0 };

	coverage_get(s, &all);
	EACH (n, *faults)
		coverage_add(&all, n->cause, n->path, n->detail);
	coverage_put(s, &all);
	coverage_release(&all);
}

static int finish(struct recorder *r, struct pack_upkeep *packs)
{
	bool strict = r->settings->strict;
	struct store *s = r->store;
	int64_t head = chain_head(s).seq;

	if (!upgrade_is_pending(s))
		return 0;
	if (strict && !fingerprint_key_read(s, &r->key))
		return error_fault("under strict privacy, packs cannot be "
				   "recorded without the fingerprint key");
	store_begin(s);
	regroup_copies(r);
	survey(s, packs, strict ? &r->key : NULL);
	if (packs->faults.n)
		add_coverage(s, &packs->faults);
	/* A URL that was revoked before the upgrade may be a pack's. */
	if (chain_head(s).seq != head)
		recheck_new_entries(s);
	return store_commit(s);
}

int client_upgrade(const struct settings *settings)
{
	int64_t until = clock_steady() + LOCK_WAIT;
	struct pack_upkeep packs = { 0 };
	struct recorder r;
	int lock, rc = -1;

	if (!store_may_change(settings->state_dir))
		return 0;
	while ((lock = store_lock(settings->state_dir)) == STORE_BUSY &&
	       clock_steady() < until)
		poll(NULL, 0, LOCK_PAUSE);
	if (lock < 0)
		return lock == STORE_BUSY ? 0 : -1;
	if (recorder_open(&r, settings) == 0 &&
	    pack_upkeep_init(&packs, settings->rules_dir) == 0)
		rc = finish(&r, &packs);
	pack_upkeep_release(&packs);
	recorder_close(&r);
	close(lock);
	return rc;
}
