#include "agent/transcript/cursor.h"

#include <errno.h>

int cursor_open(struct cursor *c, const struct profile *profile,
		const char *path)
{
	*c = (struct cursor){ .path = path,
			      .kind = profile_transcript(profile, path) };
	if (!c->kind) {
		errno = EINVAL;
		return -1;
	}
	if (c->kind->rows.n)
		c->format = &format_sqlite_rows;
	else if (span_ends(span_of(path), ".json"))
		c->format = &format_json_file;
	else
		c->format = &format_json_lines;
	return c->format->open(c);
}

void cursor_close(struct cursor *c)
{
	int error = errno;

	if (c->format)
		c->format->close(c);
	*c = (struct cursor){ 0 };
	errno = error;
}

enum cursor_result cursor_step(struct cursor *c, struct reading *r)
{
	json_object *record = NULL;
	enum cursor_result step = c->format->step(c, &record);

	if (step == STEP_RECORD)
		reader_record(reader_named(c->kind->reader), r, record);
	json_object_put(record);
	return step;
}

int cursor_approach(struct cursor *c, int64_t position)
{
	return c->format->approach ? c->format->approach(c, position) : 0;
}

int cursor_mark(struct cursor *c, int64_t position, struct buf *out)
{
	return c->format->mark(c, position, out);
}

int64_t cursor_last_time(struct cursor *c)
{
	return c->format->last_time(c);
}
