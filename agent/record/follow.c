#include "agent/record/follow.h"

#include "agent/record/crash.h"
#include "agent/record/ingest.h"
#include "agent/record/retention.h"
#include "agent/store/call_write.h"
#include "agent/store/coverage.h"
#include "agent/store/transcript.h"
#include "agent/transcript/cursor.h"
#include "scanner/base/clock.h"

/* Opening a transcript takes as long as reading this many bytes of it. */
#define OPEN_COST 4096

struct follower {
	struct cursor cursor;
	struct ingest ingest;
};

/* The mark tells a transcript that has grown from one that was replaced. */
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

static void on_event(void *context, const struct event *event)
{
	struct follower *f = context;

	f->ingest.at.offset = f->cursor.at;
	ingest_event(&f->ingest, event);
}

/*
 * Reads on from `t`, and moves `t` along. The caller has opened the cursor and
 * initialised the ingest. Returns as follow_transcript() does.
 */
static int advance(struct follower *f, struct transcript *t, size_t *spent,
		   size_t budget)
{
	struct cursor *c = &f->cursor;
	struct ingest *in = &f->ingest;
	struct store *s = in->recorder->store;
	struct reading reading = { .transcript = c->path,
				   .state = t->state,
				   .emit = on_event,
				   .context = f,
				   .tally = t->tally };
	enum cursor_result step;

	if (!crash_begin(s, WORK_TRANSCRIPT, c->path))
		return 0;
	c->next = t->offset;
	c->skipping = t->skipping;
	in->at.transcript = t->id;
	in->same_clock = llabs(cursor_last_time(c) - c->written) <= CLOCK_SKEW;
	in->horizon = retention_horizon(in->recorder);
	do {
		step = cursor_step(c, &reading);
		if (step == STEP_JUNK)
			tally_unreadable(&reading.tally);
		if (step == STEP_TOO_LONG && !in->backfilling) {
			char *detail = xformat("skipped a record of over 64 "
					       "MiB at offset %lld",
					       (long long)c->at);
			int64_t now = clock_now();

			gap_append(s, &(struct gap){ "long-line", c->path,
						     detail, now, now });
			free(detail);
		}
	} while (step > STEP_END && *spent + c->spent < budget);
	*spent += c->spent;
	t->tally = reading.tally;
	t->offset = c->next;
	t->skipping = c->skipping;
	ingest_release(in);
	crash_end();
	return step == STEP_FAILED ? -1 : step != STEP_END;
}

static void start_over(struct transcript *t, int64_t id)
{
	json_object_put(t->state);
	*t = (struct transcript){ .id = id, .state = json_object_new_object() };
}

int follow_transcript(struct recorder *r, const struct profile *profile,
		      const char *path, size_t *spent, size_t budget)
{
	struct follower f;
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
		start_over(&t, 0);
		transcript_put(r->store, path, &t);
	} else if (t.offset == c->end) {
		goto out;
	}
	ingest_init(&f.ingest, r, profile->name, c->written);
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

bool follow_backfill(struct recorder *r, struct transcript *at, size_t *spent,
		     size_t budget)
{
	int64_t id;

	while ((id = reread_next_transcript(r->store)) && *spent < budget) {
		char *path = transcript_path(r->store, id);
		char *harness = transcript_harness(r->store, id);
		const struct profile *profile =
			profile_named(&r->profiles, harness);
		struct follower f = { 0 };
		bool more = false;

		if (id != at->id)
			start_over(at, id);
		*spent += OPEN_COST;
		if (path && profile &&
		    cursor_open(&f.cursor, profile, path) == 0) {
			ingest_init(&f.ingest, r, harness, f.cursor.written);
			f.ingest.backfilling = true;
			more = advance(&f, at, spent, budget) > 0;
		}
		cursor_close(&f.cursor);
		free(harness);
		free(path);
		/* A transcript that can no longer be read is done with too. */
		if (!more) {
			reread_done(r->store, id);
			at->id = 0;
		}
	}
	return id;
}
