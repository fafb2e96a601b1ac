/*
 * A transcript in a SQLite database. Each of the profile's queries gives the
 * rows of one layout, and a later layout takes over at the time of its first
 * row. A position is a row's own, plus LAYOUT_SPAN for each layout before it.
 * Rows are copied out a few at a time, so that no lock is held between steps.
 */
#include <errno.h>
#include <sys/stat.h>
#include <zstd.h>

#include "agent/transcript/cursor.h"
#include "agent/transcript/sqlite_ro.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"

#define LAYOUT_SPAN INT64_C(1000000000000)

#define BATCH_BYTES (256 * (size_t)1024)
#define ROW_COST 128	/* bytes that a row counts for, besides its text */
#define FAR_BEHIND 1000 /* rows; see rows_last_time() */
#define UNTIMED_MAX 100 /* rows that are searched for a time */

/* A layout that lags the one before by this much is no longer written. */
#define ABANDONED HOUR

#define FROM "position >= ? ORDER BY position"
#define BEFORE "position < ? ORDER BY position DESC"

struct row {
	int64_t position, time;
	char *mark;
	bool unfinished;
	json_object *record; /* NULL if it is too long, or was not asked for */
	size_t size;
};

/* The rows that one of the profile's queries gives. */
struct row_layout {
	const char *query;
	int64_t base;  /* what is added to its rows' own positions */
	int64_t began; /* the time of its first row */
	struct row last;
};

struct database {
	VEC(struct row_layout) layouts; /* those that have rows */
	bool unknown; /* it has tables, and no query fits them */
	VEC(struct row) batch;
	size_t next; /* the index in `batch` of the row for the next step */
};

/* A search for the row before a position. */
struct row_lookup {
	struct database *database;
	int64_t position;
	struct row row;
};

static void row_release(struct row *row)
{
	free(row->mark);
	json_object_put(row->record);
	*row = (struct row){ 0 };
}

static struct span text_at(sqlite3_stmt *q, int column)
{
	const char *p = (const char *)sqlite3_column_text(q, column);

	return (struct span){ p ? p : "",
			      (size_t)sqlite3_column_bytes(q, column) };
}

static int prepare(sqlite3 *db, const struct row_layout *layout,
		   const char *where, int64_t position, bool with_record,
		   sqlite3_stmt **q)
{
	char *sql = xformat("SELECT position, time, mark%s FROM (%s) WHERE %s",
			    with_record ? ", *" : "", layout->query, where);
	int rc = sqlite3_prepare_v2(db, sql, -1, q, NULL);

	free(sql);
	return rc == SQLITE_OK
		       ? sqlite3_bind_int64(*q, 1, position - layout->base)
		       : rc;
}

static int64_t time_at(sqlite3_stmt *q)
{
	return MAX(0, MIN(sqlite3_column_int64(q, 1), NEVER / 2));
}

static struct row row_at(sqlite3_stmt *q, const struct row_layout *layout)
{
	int64_t data = sqlite3_column_int64(q, 0);

	return (struct row){ .position = layout->base +
					 MAX(0, MIN(data, LAYOUT_SPAN - 2)),
			     .time = time_at(q),
			     .mark = span_dup(text_at(q, 2)) };
}

/*
 * Replaces `out` with the nearest row, or with one whose mark is NULL if there
 * is none. A row with no time gets that of the next row that has one.
 */
static int find(sqlite3 *db, const struct row_layout *layout, const char *where,
		int64_t position, struct row *out)
{
	sqlite3_stmt *q = NULL;
	int rc = prepare(db, layout, where, position, false, &q);

	row_release(out);
	if (rc == SQLITE_OK && (rc = sqlite3_step(q)) == SQLITE_ROW)
		*out = row_at(q, layout);
	for (int i = 0; i < UNTIMED_MAX && rc == SQLITE_ROW && !out->time; i++)
		if ((rc = sqlite3_step(q)) == SQLITE_ROW)
			out->time = time_at(q);
	sqlite3_finalize(q);
	return rc == SQLITE_ROW || rc == SQLITE_DONE ? SQLITE_OK : rc;
}

static struct row_layout *newest(const struct database *d)
{
	return d->layouts.n ? &d->layouts.v[d->layouts.n - 1] : NULL;
}

static void drop_layouts(struct database *d)
{
	while (d->layouts.n)
		row_release(&d->layouts.v[--d->layouts.n].last);
}

static int note_table(void *context, int n, char **values, char **names)
{
	(void)n, (void)values, (void)names;
	*(bool *)context = true;
	return 0;
}

static int find_layouts(sqlite3 *db, void *context)
{
	struct cursor *c = context;
	struct database *d = c->data;
	int rc;

	drop_layouts(d);
	rc = sqlite3_exec(db, "SELECT 1 FROM sqlite_schema LIMIT 1", note_table,
			  &d->unknown, NULL);
	for (size_t i = 0; i < c->kind->rows.n && rc == SQLITE_OK; i++) {
		struct row_layout layout = { .query = c->kind->rows.v[i],
					     .base = (int64_t)i * LAYOUT_SPAN };

		rc = find(db, &layout, FROM, layout.base, &layout.last);
		/* The database lacks this layout's tables. */
		if (rc == SQLITE_ERROR) {
			rc = SQLITE_OK;
			continue;
		}
		d->unknown = false;
		layout.began = layout.last.time;
		if (rc == SQLITE_OK)
			rc = find(db, &layout, BEFORE,
				  layout.base + LAYOUT_SPAN - 1, &layout.last);
		if (layout.last.mark &&
		    (!newest(d) || !layout.last.time ||
		     layout.last.time + ABANDONED > newest(d)->last.time))
			PUSH(d->layouts, layout);
		else
			row_release(&layout.last);
	}
	return rc;
}

static int rows_open(struct cursor *c)
{
	struct database *d = c->data = xcalloc(1, sizeof(*d));
	char *log = xformat("%s-wal", c->path);
	struct stat st;

	if (stat(log, &st) == 0 && st.st_size)
		c->written = clock_ms(st.st_mtim);
	free(log);
	if (stat(c->path, &st) < 0)
		return -1;
	if (!S_ISREG(st.st_mode)) {
		errno = EBADMSG;
		return -1;
	}
	if (sqlite_ro_read(c->path, find_layouts, c) < 0)
		return -1;
	c->written = MAX(c->written, clock_ms(st.st_mtim));
	c->end = newest(d) ? newest(d)->last.position + 1 : d->unknown;
	return 0;
}

static void drop_batch(struct database *d)
{
	while (d->batch.n)
		row_release(&d->batch.v[--d->batch.n]);
	d->next = 0;
}

static void rows_close(struct cursor *c)
{
	struct database *d = c->data;

	drop_layouts(d);
	drop_batch(d);
	free(d->layouts.v);
	free(d->batch.v);
	free(d);
}

/*
 * Unpacks a zstd frame, or as much as shows that it is too long for a record.
 * Returns false for any other bytes.
 */
static bool unpack(struct span frame, struct buf *out)
{
	ZSTD_DCtx *context = ZSTD_createDCtx();
	ZSTD_inBuffer in = { frame.p, frame.n, 0 };
	size_t room = ZSTD_DStreamOutSize(), left;
	ZSTD_outBuffer piece;

	if (!context)
		die("out of memory");
	do {
		piece = (ZSTD_outBuffer){ buf_room(out, room), room, 0 };
		left = ZSTD_decompressStream(context, &piece, &in);
		buf_resize(out, out->n + piece.pos);
	} while (left && !ZSTD_isError(left) && out->n <= SESSION_LINE_MAX &&
		 (in.pos < in.size || piece.pos == room));
	ZSTD_freeDCtx(context);
	return !left || out->n > SESSION_LINE_MAX;
}

/* Adds a number, a text, or a blob that is a compressed text. */
static void add_column(struct row *row, sqlite3_stmt *q, int column)
{
	const char *name = sqlite3_column_name(q, column);
	int type = sqlite3_column_type(q, column);
	struct buf unpacked = { 0 };

	if (type == SQLITE_INTEGER) {
		json_set_int(row->record, name,
			     sqlite3_column_int64(q, column));
	} else if (type == SQLITE_TEXT ||
		   (type == SQLITE_BLOB &&
		    unpack(text_at(q, column), &unpacked))) {
		struct span text = type == SQLITE_TEXT ? text_at(q, column)
						       : buf_span(&unpacked);

		row->size += text.n;
		if (row->size <= SESSION_LINE_MAX)
			json_set(row->record, name, json_string(text));
	}
	buf_release(&unpacked);
}

static int fetch_from(sqlite3 *db, struct cursor *c,
		      const struct row_layout *layout)
{
	struct database *d = c->data;
	sqlite3_stmt *q = NULL;
	int rc = prepare(db, layout, FROM, c->next, true, &q);

	for (size_t size = 0; rc == SQLITE_OK && size < BATCH_BYTES;) {
		struct row row;

		if ((rc = sqlite3_step(q)) != SQLITE_ROW)
			break;
		rc = SQLITE_OK;
		row = row_at(q, layout);
		/* A harness may keep up the old tables beside the new. */
		if (layout != newest(d) && layout[1].began &&
		    row.time >= layout[1].began) {
			row_release(&row);
			break;
		}
		row.record = json_object_new_object();
		row.size = ROW_COST;
		/* The first three columns are ours, and the rest the record. */
		for (int i = 3; i < sqlite3_column_count(q); i++)
			add_column(&row, q, i);
		row.unfinished = layout == newest(d) &&
				 json_int(row.record, "unfinished");
		if (row.size > SESSION_LINE_MAX) {
			json_object_put(row.record);
			row.record = NULL;
		}
		size += row.size;
		PUSH(d->batch, row);
	}
	sqlite3_finalize(q);
	return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

static int fetch(sqlite3 *db, void *context)
{
	struct cursor *c = context;
	struct database *d = c->data;
	int rc = SQLITE_OK;

	drop_batch(d);
	EACH (layout, d->layouts)
		if (rc == SQLITE_OK && !d->batch.n &&
		    c->next <= layout->last.position)
			rc = fetch_from(db, c, layout);
	return rc;
}

static enum cursor_result rows_step(struct cursor *c, json_object **record)
{
	struct database *d = c->data;
	struct row *row;

	if (c->next >= c->end)
		return STEP_END;
	if (d->unknown) {
		c->at = c->next++;
		return STEP_JUNK;
	}
	if (d->next == d->batch.n && sqlite_ro_read(c->path, fetch, c) < 0) {
		drop_batch(d);
		return STEP_FAILED;
	}
	row = d->next < d->batch.n ? &d->batch.v[d->next] : NULL;
	/* Like half a line, a row that is still being filled in waits. */
	if (!row || row->unfinished)
		return STEP_END;
	d->next++;
	c->at = row->position;
	c->next = row->position + 1;
	c->spent += row->size;
	*record = row->record;
	row->record = NULL;
	return *record ? STEP_RECORD : STEP_TOO_LONG;
}

static int find_before(sqlite3 *db, void *context)
{
	struct row_lookup *lookup = context;

	EACH (layout, lookup->database->layouts)
		if (layout->base / LAYOUT_SPAN ==
		    lookup->position / LAYOUT_SPAN)
			return find(db, layout, BEFORE, lookup->position,
				    &lookup->row);
	return SQLITE_OK;
}

/* Row numbers are used again after a delete, and may change in a vacuum. */
static int rows_mark(struct cursor *c, int64_t position, struct buf *out)
{
	struct database *d = c->data;
	struct row_lookup lookup = { .database = d, .position = position };
	const struct row *row = &lookup.row;
	int rc = 0;

	if (d->next && d->batch.v[d->next - 1].position + 1 == position)
		row = &d->batch.v[d->next - 1];
	else if (newest(d) && position == c->end)
		row = &newest(d)->last;
	else if (position)
		rc = sqlite_ro_read(c->path, find_before, &lookup);
	if (row->mark)
		buf_addf(out, "%lld %s", (long long)row->position, row->mark);
	else if (d->unknown)
		buf_adds(out, "alien");
	row_release(&lookup.row);
	return rc;
}

/*
 * A database is also written when it gains no record. If many rows are unread,
 * they did not all arrive with that write, so an older last row is no sign of
 * another clock: the time of the write is given instead.
 */
static int64_t rows_last_time(struct cursor *c)
{
	const struct row_layout *layout = newest(c->data);

	if (!layout || c->next >= c->end)
		return 0;
	if (layout->last.position - MAX(c->next, layout->base) > FAR_BEHIND)
		return MAX(layout->last.time, c->written);
	return layout->last.time;
}

const struct transcript_format format_sqlite_rows = {
	rows_open, rows_close, rows_step, rows_mark, rows_last_time, NULL,
};
