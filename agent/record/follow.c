#include "agent/record/follow.h"

#include <fcntl.h>
#include <unistd.h>

#include "agent/record/intake.h"
#include "agent/record/timing.h"
#include "agent/store/coverage.h"
#include "agent/store/transcript.h"
#include "scanner/base/clock.h"
#include "scanner/base/file.h"

#define CHUNK (256 * (size_t)1024)
#define MARK_BYTES 512

struct follower {
	struct transcript position;
	struct intake intake;
	struct reading reading;
	reader_fn *reader;
	struct buf pending; /* from the position on, with no line end yet */
};

/* Tells a file that has grown from one that has been replaced. */
static int64_t mark_at(const struct recorder *r, int fd, int64_t offset)
{
	char bytes[MARK_BYTES];
	size_t want = (size_t)MIN(offset, MARK_BYTES);
	ssize_t n = pread(fd, bytes, want, offset - (int64_t)want);

	return recorder_hash(r, "mark",
			     (struct span){ bytes, (size_t)MAX(n, 0) });
}

/* Was the last record stamped at about the time that the file was written? */
static bool goes_by_our_clock(int fd, const struct stat *st, int64_t offset)
{
	int64_t from = MAX(offset, st->st_size - (int64_t)CHUNK);
	char *tail = xmalloc(CHUNK);
	ssize_t n = pread(fd, tail, CHUNK, from);
	int64_t last =
		reader_last_time((struct span){ tail, (size_t)MAX(n, 0) });

	free(tail);
	return llabs(last - clock_ms(st->st_mtim)) <= CLOCK_SKEW;
}

static void note_too_long(struct follower *f)
{
	char *detail = xformat("skipped a line of over 64 MiB at byte %lld",
			       (long long)f->position.offset);
	int64_t now = clock_now();

	gap_append(f->intake.recorder->store,
		   &(struct gap){ "long-line", f->reading.transcript, detail,
				  now, now });
	free(detail);
}

static bool read_line(struct follower *f, struct span line)
{
	f->intake.at.offset = f->position.offset;
	return reader_line(f->reader, &f->reading, line);
}

/* Takes the whole lines out of what is pending, of which `fresh` is new. */
static void take_lines(struct follower *f, size_t fresh)
{
	struct transcript *t = &f->position;
	struct span rest = buf_span(&f->pending), line;
	bool any = memchr(rest.p + rest.n - fresh, '\n', fresh);

	while ((any || t->skipping || rest.n > SESSION_LINE_MAX) && rest.n) {
		struct span after = rest;
		bool whole = span_line(&after, &line) && span_ends(line, "\n");

		if (!t->skipping && line.n - whole > SESSION_LINE_MAX) {
			note_too_long(f);
			t->skipping = true;
		}
		if (!whole && !t->skipping)
			break;
		if (!t->skipping && span_trim(line).n && !read_line(f, line))
			t->unreadable++;
		t->skipping &= !whole;
		t->offset += (int64_t)line.n;
		rest = after;
	}
	if (rest.n < f->pending.n)
		memmove(f->pending.p, rest.p, rest.n);
	buf_resize(&f->pending, rest.n);
}

static int read_on(struct follower *f, int fd, size_t *spent, size_t budget)
{
	struct buf *pending = &f->pending;
	int64_t start = f->position.offset;

	while (*spent < budget || f->position.offset == start) {
		ssize_t n = pread(fd, buf_room(pending, CHUNK), CHUNK,
				  f->position.offset + (int64_t)pending->n);

		if (n < 0)
			return -1;
		/* A complete last record need not wait for its newline. */
		if (!n && span_ends(span_trim(buf_span(pending)), "}") &&
		    read_line(f, buf_span(pending)))
			f->position.offset += (int64_t)pending->n;
		if (!n)
			return 0;
		buf_resize(pending, pending->n + (size_t)n);
		*spent += (size_t)n;
		take_lines(f, (size_t)n);
	}
	return 1;
}

int follow_transcript(struct recorder *r, const struct profile *profile,
		      const char *path, size_t *spent, size_t budget)
{
	struct follower f = { .reader = reader_named(
				      profile->transcripts.reader) };
	struct transcript *t = &f.position;
	struct stat st;
	int fd = file_open(AT_FDCWD, path, 0, &st), rc = fd < 0 ? -1 : 0;

	if (fd < 0 ||
	    clock_ms(st.st_mtim) < clock_now() - r->settings->retention)
		goto out;
	transcript_get(r->store, path, t);
	if (!t->id || t->mark != mark_at(r, fd, t->offset)) {
		json_object_put(t->state);
		*t = (struct transcript){ .state = json_object_new_object() };
		transcript_put(r->store, path, t);
	} else if (t->offset == st.st_size) {
		goto out;
	}
	f.intake = (struct intake){ .recorder = r,
				    .harness = profile->name,
				    .at.transcript = t->id,
				    .arrived = clock_ms(st.st_mtim) };
	f.intake.same_clock = goes_by_our_clock(fd, &st, t->offset);
	f.reading =
		(struct reading){ path, t->state, 0, intake_event, &f.intake };
	rc = read_on(&f, fd, spent, budget);
	t->mark = mark_at(r, fd, t->offset);
	transcript_put(r->store, path, t);
out:
	json_object_put(t->state);
	intake_release(&f.intake);
	buf_release(&f.pending);
	file_close(fd);
	return rc;
}
