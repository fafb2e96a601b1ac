/* The file formats of transcripts. Only cursor.c calls them. */
#ifndef TRANSCRIPT_FORMAT_H
#define TRANSCRIPT_FORMAT_H

#include "agent/transcript/cursor.h"

/* Each function does what cursor.h says of the cursor_ function of its name. */
struct transcript_format {
	int (*open)(struct cursor *c);
	void (*close)(struct cursor *c);
	/* With STEP_RECORD, the caller must put the record. */
	enum cursor_result (*step)(struct cursor *c, json_object **record);
	int (*mark)(struct cursor *c, int64_t position, struct buf *out);
	int64_t (*last_time)(struct cursor *c);
};

extern const struct transcript_format format_json_lines, format_sqlite_rows,
	format_json_file;

#endif
