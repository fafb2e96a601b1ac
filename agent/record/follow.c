#include "agent/record/follow.h"

#include "agent/record/crash.h"
#include "agent/record/ingest.h"
#include "agent/record/retention.h"
#include "agent/store/call_write.h"
#include "agent/store/coverage.h"
#include "agent/store/unread.h"
#include "agent/transcript/cursor.h"
#include "scanner/base/clock.h"

/* Opening a transcript takes as long as reading this many bytes of it. */
#define OPEN_COST 4096

struct follower {
	struct cursor cursor;
	struct ingest ingest;
	struct reading reading;
};

/* Tells a transcript that has grown from one that has been replaced. */
static int mark_at(const struct recorder *r, struct cursor *c, int64_t offset,
		   int64_t *mark)
{
	struct buf bytes = { 0 };
	int rc = cursor_mark(c, offset, &bytes);

	if (rc == 0)
		*mark = recorder_hash(r, "mark", buf_span(&bytes));
	buf_release(&bytes);
	return rc;
}

static void note_too_long(struct follower *f)
{
	char *detail = xformat("skipped a record of over 64 MiB at offset %lld",
			       (long long)f->cursor.at);
	int64_t now = clock_now();

	gap_append(
		f->ingest.recorder->store,
		&(struct gap){ "long-line", f->cursor.path, detail, now, now });
	free(detail);
}

static void take_event(void *context, const struct event *event)
{
	struct follower *f = context;

	f->ingest.at.offset = f->cursor.at;
	ingest_event(&f->ingest, event);
}

static int read_on(struct follower *f, size_t budget)
{
	do {
		enum cursor_result step = cursor_step(&f->cursor, &f->reading);

		if (step == STEP_FAILED || step == STEP_END)
			return step == STEP_END ? 0 : -1;
		if (step == STEP_TOO_LONG && !f->ingest.recalling)
			note_too_long(f);
		if (step == STEP_JUNK)
			tally_unreadable(&f->reading.tally);
	} while (f->cursor.spent < budget);
	return 1;
}

/* Reads from `t` on and moves it along. The intake has its first three set. */
static int advance(struct follower *f, struct transcript *t, size_t *spent,
		   size_t budget)
{
	struct cursor *c = &f->cursor;
	struct ingest *in = &f->ingest;
	int rc;

	if (!crash_begin(in->recorder->store, WORK_TRANSCRIPT, c->path))
		return 0;
	c->next = t->offset;
	c->skipping = t->skipping;
	in->at.transcript = t->id;
	in->arrived = c->written;
	in->same_clock = llabs(cursor_last_time(c) - c->written) <= CLOCK_SKEW;
	in->horizon = retention_horizon(in->recorder);
	f->reading = (struct reading){ .transcript = c->path,
				       .state = t->state,
				       .emit = take_event,
				       .context = f,
				       .tally = t->tally };
	rc = read_on(f, budget - MIN(*spent, budget));
	*spent += c->spent;
	t->tally = f->reading.tally;
	t->offset = c->next;
	t->skipping = c->skipping;
	ingest_release(in);
	crash_end();
	return rc;
}

/* Goes back to the start. */
static void rewind_to(struct transcript *t, int64_t id)
{
	json_object_put(t->state);
	*t = (struct transcript){ .id = id, .state = json_object_new_object() };
}

int follow_transcript(struct recorder *r, const struct profile *profile,
		      const char *path, size_t *spent, size_t budget)
{
	struct follower f = { .ingest = { r, profile->name } };
	struct transcript t = { 0 };
	struct cursor *c = &f.cursor;
	int rc = cursor_open(c, profile, path);
	int64_t mark = 0;

	*spent += OPEN_COST;
	if (rc < 0)
		goto out;
	transcript_get(r->store, path, &t);
	if ((rc = mark_at(r, c, t.offset, &mark)) < 0)
		goto out;
	if (!t.id || t.mark != mark) {
		rewind_to(&t, 0);
		transcript_put(r->store, path, &t);
	} else if (t.offset == c->end) {
		goto out;
	}
	rc = advance(&f, &t, spent, budget);
	t.harness = profile->name;
	t.written = c->written;
	mark_at(r, c, t.offset, &t.mark);
	transcript_put(r->store, path, &t);
out:
	json_object_put(t.state);
	cursor_close(c);
	return rc;
}

/* True if it has more. One that cannot be read any longer has none. */
static bool recall(struct recorder *r, struct transcript *at, size_t *spent,
		   size_t budget)
{
	struct follower f = { .ingest = { r, .recalling = true } };
	char *path = transcript_path(r->store, at->id);
	char *harness = transcript_harness(r->store, at->id);
	const struct profile *profile = profile_named(&r->profiles, harness);
	bool more;

	*spent += OPEN_COST;
	f.ingest.harness = harness;
	more = path && profile && cursor_open(&f.cursor, profile, path) == 0 &&
	       advance(&f, at, spent, budget) > 0;
	cursor_close(&f.cursor);
	free(harness);
	free(path);
	return more;
}

bool follow_recalls(struct recorder *r, struct transcript *at, size_t *spent,
		    size_t budget)
{
	int64_t id;

	while ((id = backfill_transcript(r->store)) && *spent < budget) {
		if (id != at->id)
			rewind_to(at, id);
		if (recall(r, at, spent, budget))
			continue;
		backfill_done(r->store, id);
		at->id = 0;
	}
	return id;
}
