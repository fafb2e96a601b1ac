#include "agent/store/status.h"

#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/store/blob_refs.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/review_queue.h"
#include "agent/store/runtime.h"
#include "agent/store/segment.h"
#include "agent/store/session.h"
#include "agent/store/sql.h"
#include "agent/store/transcript.h"

#define RECENT_GAPS 20

static void add_roots(struct store_status *status, struct store *s)
{
	struct strings roots = { 0 };
	struct versions all = { 0 };
	struct map counts = { 0 };

	versions_latest(s, &all);
	EACH (v, all) {
		if (v->change == CHANGE_REMOVED)
			continue;
		if (v->kind == KIND_SKILL) {
			++*map_at(&counts, hash_bytes(span_of(v->root)));
			status->skills++;
		} else {
			status->other_items++;
		}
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

/* The latest transcript that shows either way decides if a reader is blind. */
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

void status_get(struct store_status *status, struct store *s)
{
	struct coverage_notes coverage = { 0 };

	*status = (struct store_status){
		.last_scan = store_get(s, META_LAST_SCAN),
		.entries = chain_head(s).seq,
		.versions = chain_count(s, ENTRY_VERSION),
		.sessions = session_count(s),
		.sources = source_count(s),
		.gaps = chain_count(s, ENTRY_GAP),
		.history_read = 100 - store_get(s, META_UNREAD),
		.backlog = review_backlog(s).versions,
		.fingerprint_bytes = store_get(s, META_FINGERPRINT_BYTES),
		.key.replacements = chain_count(s, ENTRY_KEY),
		.key.fault = fingerprint_key_check(s),
	};
	add_roots(status, s);
	transcripts_each(s, sum_transcript, &status->readers);
	EACH (reader, status->readers)
		status->unreadable_lines += reader->unreadable;
	chain_each_newest(s, ENTRY_GAP, add_past_gap, status);
	coverage_get(s, &coverage);
	EACH (n, coverage)
		if (str_eq(n->cause, COVERAGE_IGNORED))
			PUSH(status->ignored, *n);
		else if (str_eq(n->cause, COVERAGE_UNCOVERED))
			PUSH(status->not_covered, *n);
		else
			PUSH(status->coverage, *n);
	free(coverage.v);
	chain_each_newest(s, ENTRY_KEY, take_time, &status->key.replaced);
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
	coverage_release(&status->coverage);
	coverage_release(&status->ignored);
	coverage_release(&status->not_covered);
}

/* Opens no file, since closing one of SQLite's would drop its locks. */
static void add_files(struct disk_usage *u, char *dir)
{
	char *roots[] = { dir, NULL };
	FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
			     NULL);
	int64_t *part = &u->record;
	const FTSENT *f;

	while (walk && (f = fts_read(walk))) {
		if (f->fts_level == 1)
			part = str_eq(f->fts_name, "quarantine")
				       ? &u->quarantine
			       : str_eq(f->fts_name, RUNTIME_AREA) ? &u->runtime
								   : &u->record;
		if (f->fts_info != FTS_F)
			continue;
		*part += f->fts_statp->st_size;
		u->total += f->fts_statp->st_size;
	}
	if (walk)
		fts_close(walk);
}

struct disk_usage disk_usage_measure(struct store *s)
{
	struct disk_usage u = {
		.content =
			sql_int(s, "SELECT sum(length(data)) FROM blob", NONE),
		.fingerprints =
			store_get(s, META_FINGERPRINT_BYTES) +
			segments_size(s) +
			sql_int(s, "SELECT sum(length(print)) FROM added",
				NONE),
		.free = sql_int(s, "PRAGMA freelist_count", NONE) *
			sql_int(s, "PRAGMA page_size", NONE),
	};

	add_files(&u, s->dir);
	u.record = MAX(0, u.record - u.content - u.fingerprints - u.free);
	return u;
}

struct usage_count {
	struct store *store;
	struct map blobs;  /* those counted so far */
	struct map places; /* from a skill to its index in `out`, plus 1 */
	struct skill_usages *out;
};

static bool count_blob(void *context, const struct blob_ref *blob)
{
	struct usage_count *c = context;
	uint64_t *place;

	if (!blob->version ||
	    (*map_at(&c->blobs, (uint64_t)digest_short(&blob->hash) | 1))++)
		return true;
	place = map_at(&c->places, (uint64_t)blob->version->skill);
	if (!c->out->n || !*place) {
		PUSH(*c->out, (struct skill_usage){ blob->version->skill, 0 });
		*place = c->out->n;
	}
	c->out->v[*place - 1].bytes += sql_int(
		c->store, "SELECT length(data) FROM blob WHERE hash = ?",
		BLOB(digest_span(&blob->hash)));
	return true;
}

static int largest_first(const void *pa, const void *pb)
{
	const struct skill_usage *a = pa, *b = pb;

	return a->bytes != b->bytes ? COMPARE(b->bytes, a->bytes)
				    : COMPARE(a->skill, b->skill);
}

void disk_usage_by_skill(struct store *s, struct skill_usages *out)
{
	struct usage_count c = { .store = s, .out = out };

	blob_refs_each(s, count_blob, &c);
	SORT(*out, largest_first);
	map_release(&c.blobs);
	map_release(&c.places);
}
