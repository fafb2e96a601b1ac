#include "agent/store/status.h"

#include <unistd.h>

#include "agent/store/fingerprint_key.h"
#include "agent/store/reviewing.h"
#include "agent/store/session.h"
#include "agent/store/transcript.h"
#include "agent/store/version.h"

#define RECENT_GAPS 20

static void add_roots(struct store_status *status, struct store *s)
{
	struct strings roots = { 0 };
	struct versions all = { 0 };
	struct map counts = { 0 };

	versions_latest(s, &all);
	EACH (v, all)
		if (v->change != CHANGE_REMOVED) {
			++*map_at(&counts, hash_bytes(span_of(v->root)));
			status->skills++;
		}
	status->uncovered = status->skills;
	roots_get(s, &roots);
	EACH (path, roots) {
		struct root_status root = { .path = xstrdup(*path) };

		root.skills =
			(int64_t)map_get(&counts, hash_bytes(span_of(*path)));
		root.exists = root.skills || access(root.path, F_OK) == 0;
		status->uncovered -= root.skills;
		PUSH(status->roots, root);
	}
	map_release(&counts);
	strings_release(&roots);
	versions_release(&all);
}

/* The latest transcript that speaks either way says whether it is blind. */
static void sum_transcript(void *context, const char *path,
			   const struct transcript *t)
{
	struct readers_status *all = context;
	struct reader_status *sum;

	if (!all->n || !str_eq(all->v[all->n - 1].harness, t->harness))
		PUSH(*all,
		     (struct reader_status){ .harness = xstrdup(t->harness) });
	sum = &all->v[all->n - 1];
	sum->transcripts++;
	sum->records += t->tally.records;
	sum->unknown += t->tally.unknown;
	sum->unreadable += t->tally.unreadable;
	if (!sum->judged && tally_blind(&t->tally))
		sum->blind_on = xstrdup(path);
	sum->judged |= sum->blind_on || t->tally.events;
}

static void readers_release(struct readers_status *all)
{
	EACH (reader, *all) {
		free(reader->harness);
		free(reader->blind_on);
	}
	free(all->v);
}

bool status_is_blind(struct store *s, const char *harness)
{
	struct readers_status all = { 0 };
	bool blind = false;

	transcripts_each(s, sum_transcript, &all);
	EACH (reader, all)
		blind |= reader->blind_on && str_eq(reader->harness, harness);
	readers_release(&all);
	return blind;
}

static bool add_past_gap(void *context, const struct entry *e)
{
	struct store_status *status = context;
	struct past_gap past;

	past.body = gap_from_entry(&past.gap, e);
	past.gap.to = e->time;
	PUSH(status->recent_gaps, past);
	return status->recent_gaps.n < RECENT_GAPS;
}

static bool take_time(void *time, const struct entry *e)
{
	*(int64_t *)time = e->time;
	return false;
}

static void add_notices(struct store_status *status, struct store *s)
{
	struct notices all = { 0 };

	notices_get(s, &all);
	EACH (n, all)
		if (str_eq(n->cause, NOTICE_IGNORED))
			PUSH(status->ignored, *n);
		else if (str_eq(n->cause, NOTICE_UNCOVERED))
			PUSH(status->not_covered, *n);
		else
			PUSH(status->notices, *n);
	free(all.v);
}

void status_get(struct store_status *status, struct store *s)
{
	*status = (struct store_status){
		.looked = store_get(s, META_LOOKED),
		.entries = chain_head(s).seq,
		.versions = chain_count(s, ENTRY_VERSION),
		.sessions = session_count(s),
		.sources = source_count(s),
		.gaps = chain_count(s, ENTRY_GAP),
		.history_read = 100 - store_get(s, META_UNREAD),
		.backlog = review_backlog(s).versions,
		.fingerprint_bytes = store_get(s, META_FINGERPRINT_BYTES),
		.key.replacements = chain_count(s, ENTRY_KEY),
		.key.fault = key_check(s),
	};
	add_roots(status, s);
	transcripts_each(s, sum_transcript, &status->readers);
	EACH (reader, status->readers)
		status->unreadable_lines += reader->unreadable;
	chain_each_of(s, ENTRY_GAP, add_past_gap, status);
	add_notices(status, s);
	chain_each_of(s, ENTRY_KEY, take_time, &status->key.replaced);
}

void status_release(struct store_status *status)
{
	EACH (root, status->roots)
		free(root->path);
	free(status->roots.v);
	readers_release(&status->readers);
	EACH (past, status->recent_gaps)
		json_object_put(past->body);
	free(status->recent_gaps.v);
	notices_release(&status->notices);
	notices_release(&status->ignored);
	notices_release(&status->not_covered);
}
