#include "agent/transcript/cursor.h"

#include <errno.h>

#include "agent/transcript/medium.h"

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
		c->medium = &medium_rows;
	else if (span_ends(span_of(path), ".json"))
		c->medium = &medium_whole;
	else
		c->medium = &medium_lines;
	return c->medium->open(c);
}

void cursor_close(struct cursor *c)
{
	int error = errno;

	if (c->medium)
		c->medium->close(c);
	*c = (struct cursor){ 0 };
	errno = error;
}

enum step cursor_step(struct cursor *c, struct reading *r)
{
	json_object *record = NULL;
	enum step step = c->medium->step(c, &record);

	if (step == STEP_RECORD)
		reader_record(reader_named(c->kind->reader), r, record);
	json_object_put(record);
	return step;
}

int cursor_mark(struct cursor *c, int64_t position, struct buf *out)
{
	return c->medium->mark(c, position, out);
}

int64_t cursor_last_time(struct cursor *c)
{
	return c->medium->last_time(c);
}
