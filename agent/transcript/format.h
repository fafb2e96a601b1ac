/* What a transcript is kept in. Only cursor.c calls these. */
#ifndef TRANSCRIPT_FORMAT_H
#define TRANSCRIPT_FORMAT_H

#include "agent/transcript/cursor.h"

/* Each does what its namesake in cursor.h says. */
struct format {
	int (*open)(struct cursor *c);
	void (*close)(struct cursor *c);
	/* With STEP_RECORD, the caller gets the record to put. */
	enum cursor_result (*step)(struct cursor *c, json_object **record);
	int (*mark)(struct cursor *c, int64_t position, struct buf *out);
	int64_t (*last_time)(struct cursor *c);
};

extern const struct format format_lines, format_rows, format_whole;

#endif
