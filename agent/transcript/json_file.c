/*
 * A transcript that is one JSON object, written anew at each change. The object
 * is the record at position 0, and its "messages" follow from 1.
 */
#include <errno.h>
#include <fcntl.h>

#include "agent/transcript/cursor.h"
#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/utf8.h"

struct json_file {
	json_object *root, *messages;
	size_t size;
	enum cursor_result fault; /* what a step gives if there is no root */
};

static int open_file(struct cursor *c)
{
	struct json_file *f = c->data = xcalloc(1, sizeof(*f));
	struct buf bytes = { 0 };
	struct stat st;
	int fd = file_open(AT_FDCWD, c->path, 0, &st), rc = 0;

	if (fd < 0)
		return -1;
	if (file_read_fd(fd, &bytes, SESSION_LINE_MAX) == 0) {
		struct span text = span_trim(utf8_skip_bom(buf_span(&bytes)));
		/* An unclosed object may be on its way to the disk. */
		bool unfinished = !text.n || (span_starts(text, "{") &&
					      !span_ends(text, "\n}"));

		f->size = bytes.n;
		f->root = json_parse(text, NULL);
		f->messages = json_get(f->root, "messages");
		f->fault = unfinished ? STEP_END : STEP_JUNK;
	} else if (errno == EFBIG) {
		f->fault = STEP_TOO_LONG;
	} else {
		rc = -1;
	}
	c->written = clock_ms(st.st_mtim);
	c->end = (int64_t)json_count(f->messages) + 1;
	buf_release(&bytes);
	file_close(fd);
	return rc;
}

static void close_file(struct cursor *c)
{
	struct json_file *f = c->data;

	json_object_put(f->root);
	free(f);
}

static json_object *record_at(const struct json_file *f, int64_t position)
{
	return position ? json_at(f->messages, (size_t)position - 1) : f->root;
}

/*
 * The file's size is spent at its last record. Spent earlier, it would end the
 * reader's turn, and each further turn would parse the file again.
 */
static enum cursor_result step(struct cursor *c, json_object **record)
{
	const struct json_file *f = c->data;

	if (c->next >= c->end || (!f->root && f->fault == STEP_END))
		return STEP_END;
	c->at = c->next++;
	if (c->next == c->end)
		c->spent += f->size;
	if (!f->root)
		return f->fault;
	if (!json_object_is_type(record_at(f, c->at), json_type_object))
		return STEP_JUNK;
	*record = json_object_get(record_at(f, c->at));
	return STEP_RECORD;
}

/* The last message that was read may have gained its calls since. */
static int mark(struct cursor *c, int64_t position, struct buf *out)
{
	json_object *before =
		position ? record_at(c->data, position - 1) : NULL;

	if (before)
		buf_add(out, json_dump(before));
	return 0;
}

static int64_t last_time(struct cursor *c)
{
	json_object *last = record_at(c->data, c->end - 1);

	return last ? reader_last_time(json_dump(last)) : 0;
}

const struct transcript_format format_json_file = {
	open_file, close_file, step, mark, last_time, NULL,
};
