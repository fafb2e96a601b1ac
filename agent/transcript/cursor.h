/*
 * Steps through a transcript: a sequence of JSON records, each at a position.
 *
 * The records are the lines of a file, by byte offset, the messages of one JSON
 * object, or the rows of a database. Nothing here involves our store. A file of
 * lines may be compressed, which changes neither its path nor its positions.
 */
#ifndef TRANSCRIPT_CURSOR_H
#define TRANSCRIPT_CURSOR_H

#include "scanner/harness/profile.h"
#include "scanner/harness/reader.h"

struct cursor {
	const char *path;
	const struct transcript_kind *kind;
	int64_t written;    /* when the file last changed, by our clock */
	int64_t end;	    /* past the last record, when it was opened */
	int64_t compressed; /* the file's size, if it is; `end` is then NEVER */
	int64_t at;	    /* the position of the current record */
	size_t spent;	    /* bytes gone through */

	/* Both start as zero. To resume, set them before the first step. */
	int64_t next;
	bool skipping; /* `next` is inside a line that is too long */

	const struct transcript_format *format;
	void *data; /* the format's own state */
};

enum cursor_result {
	STEP_FAILED = -1, /* errno is set */
	STEP_END,	  /* there is no complete record to come, for now */
	STEP_RECORD,
	STEP_JUNK,     /* the record at `at` is not a JSON object */
	STEP_TOO_LONG, /* the record at `at` is over SESSION_LINE_MAX */
	STEP_NOTHING,  /* the cursor moved past something that is no record */
};

/*
 * Borrows `profile` and `path`. Returns -1 with errno set: to EINVAL if the
 * harness has no such transcripts, and for a database as sqlite_ro_read() does.
 * Close the cursor even if this fails.
 */
int cursor_open(struct cursor *c, const struct profile *profile,
		const char *path);
void cursor_close(struct cursor *c);

/*
 * Hands the next record to the harness's reader, which emits its events
 * through `r`. From the middle of a file and with an empty state, the events
 * may lack their session and directory.
 */
enum cursor_result cursor_step(struct cursor *c, struct reading *r);

/*
 * A position in a compressed file is slow to reach. This does a little of that
 * work, which counts as spent, and returns 1 if some is left, 0 if not, or -1
 * with errno set. The work done outlasts the cursor.
 */
int cursor_approach(struct cursor *c, int64_t position);

/*
 * Adds bytes that stand for what comes just before `position`. While they stay
 * the same, the transcript has only grown. They are session text, and must not
 * be stored. Returns -1 with errno set.
 */
int cursor_mark(struct cursor *c, int64_t position, struct buf *out);

/* The time in the last record that is still to come, or 0. */
int64_t cursor_last_time(struct cursor *c);

/* For the formats. Each function does the work of its cursor_ counterpart. */
struct transcript_format {
	int (*open)(struct cursor *c);
	void (*close)(struct cursor *c);
	/* With STEP_RECORD, the caller must put the record. */
	enum cursor_result (*step)(struct cursor *c, json_object **record);
	int (*mark)(struct cursor *c, int64_t position, struct buf *out);
	int64_t (*last_time)(struct cursor *c);
	int (*approach)(struct cursor *c, int64_t position); /* may be NULL */
};

extern const struct transcript_format format_json_file, format_json_lines,
	format_sqlite_rows;

#endif
