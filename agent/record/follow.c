#include "agent/record/follow.h"

#include <errno.h>

#include "agent/record/crash.h"
#include "agent/record/ingest.h"
#include "agent/record/retention.h"
#include "agent/store/call_write.h"
#include "agent/store/coverage.h"
#include "agent/store/transcript.h"
#include "agent/transcript/cursor.h"
#include "agent/transcript/locate.h"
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

	if (!crash_begin(s, WORK_TRANSCRIPT, c->path)) {
		ingest_release(in);
		return 0;
	}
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

/* Returns 0 once `offset` is within reach, 1 if the budget ran out, or -1. */
static int approach(struct cursor *c, int64_t offset, size_t *spent,
		    size_t budget)
{
	int rc;

	do
		rc = cursor_approach(c, offset);
	while (rc > 0 && *spent + c->spent < budget);
	*spent += c->spent;
	c->spent = 0;
	return rc;
}

/* Fills `t` with where to go on from. Returns as approach() does. */
static int find_place(struct recorder *r, struct cursor *c, const char *former,
		      struct transcript *t, size_t *spent, size_t budget)
{
	int64_t mark = 0;
	bool moved;
	int rc;

	transcript_get(r->store, c->path, t);
	moved = !t->id && former;
	if (moved) {
		json_object_put(t->state);
		transcript_get(r->store, former, t);
	}
	if ((rc = approach(c, t->offset, spent, budget)) ||
	    (rc = mark_at(r, c, t->offset, &mark)))
		return rc;
	if (!t->id || t->mark != mark || (moved && !t->offset)) {
		start_over(t, 0);
		transcript_put(r->store, c->path, t);
	} else if (moved) {
		transcript_move(r->store, t->id, c->path);
	}
	return 0;
}

int follow_transcript(struct recorder *r, const struct profile *profile,
		      const char *path, const char *former, size_t *spent,
		      size_t budget)
{
	struct follower f;
	struct transcript t = { 0 };
	struct cursor *c = &f.cursor;
	int rc = cursor_open(c, profile, path), error;

	*spent += OPEN_COST;
	if (rc < 0 ||
	    (c->compressed &&
	     transcript_is_read(r->store, path, c->compressed, c->written)))
		goto out;
	rc = find_place(r, c, locate_goes_by_name(c->kind) ? former : NULL, &t,
			spent, budget);
	if (rc || (t.mark && t.offset == c->end))
		goto out;
	json_object_object_del(t.state, STATE_COMPRESSED);
	ingest_init(&f.ingest, r, profile->name, c->written);
	rc = advance(&f, &t, spent, budget);
	error = errno;
	if (!rc && c->compressed)
		json_set_int(t.state, STATE_COMPRESSED, c->compressed);
	t.harness = profile->name;
	t.written = c->written;
	mark_at(r, c, t.offset, &t.mark);
	transcript_put(r->store, path, &t);
	errno = error;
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
		int rc = -1;

		if (id != at->id)
			start_over(at, id);
		*spent += OPEN_COST;
		if (path && profile &&
		    cursor_open(&f.cursor, profile, path) == 0)
			rc = approach(&f.cursor, at->offset, spent, budget);
		if (rc == 0) {
			ingest_init(&f.ingest, r, harness, f.cursor.written);
			f.ingest.backfilling = true;
			rc = advance(&f, at, spent, budget);
		}
		cursor_close(&f.cursor);
		free(harness);
		free(path);
		/* A transcript that can no longer be read is done with too. */
		if (rc <= 0) {
			reread_done(r->store, id);
			at->id = 0;
		}
	}
	return id;
}
