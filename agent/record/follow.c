#include "agent/record/follow.h"

#include "agent/record/intake.h"
#include "agent/record/timing.h"
#include "agent/store/coverage.h"
#include "agent/store/transcript.h"
#include "agent/transcript/cursor.h"
#include "scanner/base/clock.h"

struct follower {
	struct transcript position;
	struct cursor cursor;
	struct intake intake;
	struct reading reading;
};

/* Tells a transcript that has grown from one that has been replaced. */
static int64_t mark_at(const struct recorder *r, struct cursor *c,
		       int64_t offset)
{
	struct buf bytes = { 0 };
	int64_t mark;

	cursor_mark(c, offset, &bytes);
	mark = recorder_hash(r, "mark", buf_span(&bytes));
	buf_release(&bytes);
	return mark;
}

static void note_too_long(struct follower *f)
{
	char *detail = xformat("skipped a record of over 64 MiB at offset %lld",
			       (long long)f->cursor.at);
	int64_t now = clock_now();

	gap_append(f->intake.recorder->store,
		   &(struct gap){ "long-line", f->cursor.path, detail, now,
				  now });
	free(detail);
}

static void take_event(void *context, const struct event *event)
{
	struct follower *f = context;

	f->intake.at.offset = f->cursor.at;
	intake_event(&f->intake, event);
}

static int read_on(struct follower *f, size_t budget)
{
	do {
		enum step step = cursor_step(&f->cursor, &f->reading);

		if (step == STEP_FAILED || step == STEP_END)
			return step == STEP_END ? 0 : -1;
		if (step == STEP_TOO_LONG)
			note_too_long(f);
		if (step == STEP_JUNK)
			tally_unreadable(&f->reading.tally);
	} while (f->cursor.spent < budget);
	return 1;
}

int follow_transcript(struct recorder *r, const struct profile *profile,
		      const char *path, size_t *spent, size_t budget)
{
	struct follower f = { 0 };
	struct transcript *t = &f.position;
	struct cursor *c = &f.cursor;
	int rc = cursor_open(c, profile, path);

	if (rc < 0 || c->written < clock_now() - r->settings->retention)
		goto out;
	transcript_get(r->store, path, t);
	if (!t->id || t->mark != mark_at(r, c, t->offset)) {
		json_object_put(t->state);
		*t = (struct transcript){ .state = json_object_new_object() };
		transcript_put(r->store, path, t);
	} else if (t->offset == c->end) {
		goto out;
	}
	c->next = t->offset;
	c->skipping = t->skipping;
	f.intake = (struct intake){
		.recorder = r,
		.harness = profile->name,
		.at.transcript = t->id,
		.arrived = c->written,
		.same_clock =
			llabs(cursor_last_time(c) - c->written) <= CLOCK_SKEW
	};
	f.reading = (struct reading){ .transcript = path,
				      .state = t->state,
				      .emit = take_event,
				      .context = &f,
				      .tally = t->tally };
	rc = read_on(&f, budget - MIN(*spent, budget));
	*spent += c->spent;
	t->tally = f.reading.tally;
	t->harness = profile->name;
	t->written = c->written;
	t->offset = c->next;
	t->skipping = c->skipping;
	t->mark = mark_at(r, c, t->offset);
	transcript_put(r->store, path, t);
out:
	json_object_put(t->state);
	intake_release(&f.intake);
	cursor_close(c);
	return rc;
}
