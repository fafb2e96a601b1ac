/*
 * A transcript that is one JSON object, written anew at each change. The object
 * is the record at position 0, and its "messages" follow from 1.
 */
#include <errno.h>
#include <fcntl.h>

#include "agent/transcript/format.h"
#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/utf8.h"

struct whole {
	json_object *root, *messages;
	size_t size;
	enum cursor_result fault; /* why there is no root */
};

static void parse(struct whole *w, struct span bytes)
{
	struct span text = span_trim(utf8_unmarked(bytes));

	w->size = bytes.n;
	w->root = json_parse(text, NULL);
	w->messages = json_get(w->root, "messages");
	/* An object that is still open may be on its way to the disk. */
	if (!text.n || (span_starts(text, "{") && !span_ends(text, "\n}")))
		w->fault = STEP_END;
	else
		w->fault = STEP_JUNK;
}

static int whole_open(struct cursor *c)
{
	struct whole *w = c->own = xcalloc(1, sizeof(*w));
	struct buf bytes = { 0 };
	struct stat st;
	int fd = file_open(AT_FDCWD, c->path, 0, &st), rc = 0;

	if (fd < 0)
		return -1;
	if (file_read_fd(fd, &bytes, SESSION_LINE_MAX) == 0)
		parse(w, buf_span(&bytes));
	else if (errno == EFBIG)
		w->fault = STEP_TOO_LONG;
	else
		rc = -1;
	c->written = clock_ms(st.st_mtim);
	c->end = (int64_t)json_count(w->messages) + 1;
	buf_release(&bytes);
	file_close(fd);
	return rc;
}

static void whole_close(struct cursor *c)
{
	struct whole *w = c->own;

	json_object_put(w->root);
	free(w);
}

static json_object *record_at(const struct whole *w, int64_t position)
{
	return position ? json_at(w->messages, (size_t)position - 1) : w->root;
}

/* The size counts at the end, or each budget's worth would cost a parse. */
static enum cursor_result whole_step(struct cursor *c, json_object **record)
{
	const struct whole *w = c->own;

	if (c->next >= c->end || (!w->root && w->fault == STEP_END))
		return STEP_END;
	c->at = c->next++;
	if (c->next == c->end)
		c->spent += w->size;
	if (!w->root)
		return w->fault;
	if (!json_object_is_type(record_at(w, c->at), json_type_object))
		return STEP_JUNK;
	*record = json_object_get(record_at(w, c->at));
	return STEP_RECORD;
}

/* The last message that was read may have gained its calls since. */
static int whole_mark(struct cursor *c, int64_t position, struct buf *out)
{
	json_object *before = position ? record_at(c->own, position - 1) : NULL;

	if (before)
		buf_add(out, json_dump(before));
	return 0;
}

static int64_t whole_last_time(struct cursor *c)
{
	json_object *last = record_at(c->own, c->end - 1);

	return last ? reader_last_time(json_dump(last)) : 0;
}

const struct format format_whole = {
	whole_open, whole_close, whole_step, whole_mark, whole_last_time,
};
