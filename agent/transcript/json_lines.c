/* A transcript in JSON Lines. A position is the offset of a line. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "agent/transcript/cursor.h"
#include "agent/transcript/locate.h"
#include "agent/transcript/zstd_file.h"
#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/utf8.h"

#define CHUNK (256 * (size_t)1024)
#define MARK_BYTES 512

/* One approach takes as long as reading this many bytes of records. */
#define APPROACH_COST MIB

struct read_window {
	int fd;
	struct zstd_file *zstd; /* NULL if the file is plain */
	struct buf bytes;
	size_t used; /* the byte at this index is at the cursor's `next` */
};

static int lines_open(struct cursor *c)
{
	struct read_window *w = c->data = xcalloc(1, sizeof(*w));
	struct stat st;
	char *file = locate_file(c->path, &st);
	bool plain = str_eq(file, c->path);

	w->fd = file ? file_open(AT_FDCWD, file, 0, &st) : -1;
	free(file);
	if (w->fd < 0)
		return -1;
	c->written = clock_ms(st.st_mtim);
	c->end = st.st_size;
	if (!plain && st.st_size) {
		w->zstd = zstd_file_open(w->fd, &st);
		c->compressed = st.st_size;
		c->end = NEVER;
	}
	return 0;
}

static void lines_close(struct cursor *c)
{
	struct read_window *w = c->data;

	zstd_file_close(w->zstd);
	file_close(w->fd);
	buf_release(&w->bytes);
	free(w);
}

/* Adds up to `want` bytes from an offset, and returns as pread(2) does. */
static ssize_t read_at(const struct cursor *c, int64_t offset, size_t want,
		       struct buf *out)
{
	const struct read_window *w = c->data;
	ssize_t n;

	if (w->zstd)
		return zstd_file_read(w->zstd, offset, want, out);
	n = pread(w->fd, buf_room(out, want), want, offset);
	buf_resize(out, out->n + (size_t)MAX(n, 0));
	return n;
}

/* Finds the next line, or as much of it as has been written or may be held. */
static int peek(struct cursor *c, struct span *line)
{
	struct read_window *w = c->data;
	size_t searched = 0;

	for (;;) {
		struct span rest = span_skip(buf_span(&w->bytes), w->used);
		const char *end =
			memchr(rest.p + searched, '\n', rest.n - searched);
		ssize_t n;

		*line = end ? span_take(rest, (size_t)(end - rest.p) + 1)
			    : rest;
		if (end || rest.n > (c->skipping ? 0 : SESSION_LINE_MAX))
			return 0;
		if (w->used)
			memmove(w->bytes.p, rest.p, rest.n);
		buf_resize(&w->bytes, searched = rest.n);
		w->used = 0;
		n = read_at(c, c->next + (int64_t)rest.n, CHUNK, &w->bytes);
		*line = buf_span(&w->bytes);
		if (n <= 0)
			return (int)n;
	}
}

static json_object *parse(struct span line)
{
	return json_parse(utf8_skip_bom(line), NULL);
}

/*
 * The length of the torn record at the start of a line that does not parse. A
 * harness that died within a record appends the next one to the same line. That
 * is the object which ends the line, unless it is only a value in the first.
 */
static size_t junk_length(struct span line)
{
	size_t at = line.n, depth = 0;
	bool quoted = false;
	struct span torn;

	if (!span_ends(span_trim(line), "}"))
		return line.n;
	while (--at) {
		size_t backslashes = 0;

		while (line.p[at] == '"' && backslashes < at &&
		       line.p[at - backslashes - 1] == '\\')
			backslashes++;
		if (line.p[at] == '"' && backslashes % 2 == 0)
			quoted = !quoted;
		else if (!quoted && line.p[at] == '}')
			depth++;
		else if (!quoted && line.p[at] == '{' && !--depth)
			break;
	}
	torn = span_trim(span_take(line, at));
	return torn.n && !is_one_of(torn.p[torn.n - 1], ":,[") ? at : line.n;
}

/* A last line that is no record may yet become one, unless a CR divides it. */
static enum cursor_result step_unended(struct span line)
{
	if (!span_has(span_trim(line), "\r"))
		return STEP_END;
	errno = ENOMSG;
	return STEP_FAILED;
}

static enum cursor_result lines_step(struct cursor *c, json_object **record)
{
	struct read_window *w = c->data;
	enum cursor_result step = STEP_NOTHING;
	struct span line;
	bool complete;

	if (peek(c, &line) < 0)
		return STEP_FAILED;
	if (!line.n)
		return STEP_END;
	complete = span_ends(line, "\n");
	if (c->skipping || line.n - complete > SESSION_LINE_MAX) {
		step = c->skipping ? STEP_NOTHING : STEP_TOO_LONG;
		c->skipping = !complete;
	} else if (!complete) {
		/* A complete last record need not wait for its newline. */
		if (!span_ends(span_trim(line), "}") ||
		    !(*record = parse(line)))
			return step_unended(line);
		step = STEP_RECORD;
	} else if (span_trim(line).n) {
		*record = parse(line);
		step = *record ? STEP_RECORD : STEP_JUNK;
		if (!*record)
			line.n = junk_length(line);
	}
	c->at = c->next;
	c->next += (int64_t)line.n;
	c->spent += line.n;
	w->used += line.n;
	return step;
}

static int lines_mark(struct cursor *c, int64_t position, struct buf *out)
{
	int64_t n = MIN(position, MARK_BYTES);

	return read_at(c, position - n, (size_t)n, out) < 0 ? -1 : 0;
}

static int64_t lines_last_time(struct cursor *c)
{
	struct buf tail = { 0 };
	int64_t n = MIN(MAX(c->end - c->next, 0), (int64_t)CHUNK), time;

	/* Its end is out of reach, and compressing it made no record arrive. */
	if (c->compressed)
		return c->written;
	read_at(c, c->end - n, (size_t)n, &tail);
	time = reader_last_time(buf_span(&tail));
	buf_release(&tail);
	return time;
}

static int lines_approach(struct cursor *c, int64_t position)
{
	const struct read_window *w = c->data;
	int rc = w->zstd ? zstd_file_approach(w->zstd, position) : 0;

	c->spent += rc > 0 ? APPROACH_COST : 0;
	return rc;
}

const struct transcript_format format_json_lines = {
	lines_open, lines_close,     lines_step,
	lines_mark, lines_last_time, lines_approach,
};
