/*
 * A transcript in a SQLite database. Each of the profile's queries gives the
 * rows of one layout, and a later layout takes over at the time of its first
 * row. A position is a row's own, plus LAYOUT_SPAN for each layout before it.
 * Rows are copied out a few at a time, so that no lock is held between steps.
 */
#include <errno.h>
#include <sys/stat.h>

#include "agent/transcript/format.h"
#include "agent/transcript/sqlite_ro.h"
#include "scanner/base/clock.h"

#define LAYOUT_SPAN INT64_C(1000000000000)

#define BATCH_BYTES (256 * (size_t)1024)
#define ROW_COST 128
#define FAR_BEHIND 1000
#define UNTIMED_MAX 100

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

/* The rows of one layout. */
struct era {
	const char *query;
	int64_t base;
	int64_t began; /* the time of its first row */
	struct row last;
};

struct rows {
	VEC(struct era) layouts; /* those that have rows */
	bool alien;		 /* it has tables, and no query fits them */
	VEC(struct row) batch;
	size_t taken;
};

/* A search for the row before a position. */
struct lookup {
	struct rows *rows;
	int64_t position;
	struct row found;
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

/* The first three columns are ours, and the rest make the record. */
static void copy_record(struct row *row, sqlite3_stmt *q)
{
	row->record = json_object_new_object();
	row->size = ROW_COST;
	for (int i = 3; i < sqlite3_column_count(q); i++) {
		const char *name = sqlite3_column_name(q, i);
		int type = sqlite3_column_type(q, i);

		if (type == SQLITE_INTEGER) {
			json_set_int(row->record, name,
				     sqlite3_column_int64(q, i));
		} else if (type == SQLITE_TEXT) {
			struct span text = text_at(q, i);

			row->size += text.n;
			if (row->size <= SESSION_LINE_MAX)
				json_set(row->record, name, json_string(text));
		}
	}
	row->unfinished = json_int(row->record, "unfinished");
	if (row->size > SESSION_LINE_MAX) {
		json_object_put(row->record);
		row->record = NULL;
	}
}

static int start(sqlite3 *db, const struct era *l, const char *where,
		 int64_t position, bool whole, sqlite3_stmt **q)
{
	char *sql = xformat("SELECT position, time, mark%s FROM (%s) WHERE %s",
			    whole ? ", *" : "", l->query, where);
	int rc = sqlite3_prepare_v2(db, sql, -1, q, NULL);

	free(sql);
	return rc == SQLITE_OK ? sqlite3_bind_int64(*q, 1, position - l->base)
			       : rc;
}

static int64_t time_at(sqlite3_stmt *q)
{
	return MAX(0, MIN(sqlite3_column_int64(q, 1), NEVER / 2));
}

static struct row row_at(sqlite3_stmt *q, const struct era *l)
{
	int64_t own = sqlite3_column_int64(q, 0);

	return (struct row){ .position = l->base +
					 MAX(0, MIN(own, LAYOUT_SPAN - 2)),
			     .time = time_at(q),
			     .mark = span_dup(text_at(q, 2)) };
}

/*
 * Replaces `out` with the nearest row, which has no mark if there is none. If
 * it has no time, it gets that of the next that has.
 */
static int find(sqlite3 *db, const struct era *l, const char *where,
		int64_t position, struct row *out)
{
	sqlite3_stmt *q = NULL;
	int rc = start(db, l, where, position, false, &q);

	row_release(out);
	if (rc == SQLITE_OK && (rc = sqlite3_step(q)) == SQLITE_ROW)
		*out = row_at(q, l);
	for (int i = 0; i < UNTIMED_MAX && rc == SQLITE_ROW && !out->time; i++)
		if ((rc = sqlite3_step(q)) == SQLITE_ROW)
			out->time = time_at(q);
	sqlite3_finalize(q);
	return rc == SQLITE_ROW || rc == SQLITE_DONE ? SQLITE_OK : rc;
}

static struct era *newest(const struct rows *r)
{
	return r->layouts.n ? &r->layouts.v[r->layouts.n - 1] : NULL;
}

static void drop_layouts(struct rows *r)
{
	while (r->layouts.n)
		row_release(&r->layouts.v[--r->layouts.n].last);
}

static int note_table(void *context, int n, char **values, char **names)
{
	(void)n, (void)values, (void)names;
	*(bool *)context = true;
	return 0;
}

static int tracker(sqlite3 *db, void *context)
{
	struct cursor *c = context;
	struct rows *r = c->own;
	int rc;

	drop_layouts(r);
	rc = sqlite3_exec(db, "SELECT 1 FROM sqlite_schema LIMIT 1", note_table,
			  &r->alien, NULL);
	for (size_t i = 0; i < c->kind->rows.n && rc == SQLITE_OK; i++) {
		struct era l = { .query = c->kind->rows.v[i],
				 .base = (int64_t)i * LAYOUT_SPAN };

		rc = find(db, &l, FROM, l.base, &l.last);
		if (rc == SQLITE_ERROR) {
			rc = SQLITE_OK;
			continue;
		}
		r->alien = false;
		l.began = l.last.time;
		if (rc == SQLITE_OK)
			rc = find(db, &l, BEFORE, l.base + LAYOUT_SPAN - 1,
				  &l.last);
		if (l.last.mark &&
		    (!newest(r) || !l.last.time ||
		     l.last.time + ABANDONED > newest(r)->last.time))
			PUSH(r->layouts, l);
		else
			row_release(&l.last);
	}
	return rc;
}

static int rows_open(struct cursor *c)
{
	struct rows *r = c->own = xcalloc(1, sizeof(*r));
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
	if (sqlite_ro_read(c->path, tracker, c) < 0)
		return -1;
	c->written = MAX(c->written, clock_ms(st.st_mtim));
	c->end = newest(r) ? newest(r)->last.position + 1 : r->alien;
	return 0;
}

static void drop_batch(struct rows *r)
{
	while (r->batch.n)
		row_release(&r->batch.v[--r->batch.n]);
	r->taken = 0;
}

static void rows_close(struct cursor *c)
{
	struct rows *r = c->own;

	drop_layouts(r);
	drop_batch(r);
	free(r->layouts.v);
	free(r->batch.v);
	free(r);
}

/* A harness may keep up the old tables beside the new. */
static bool is_superseded(const struct rows *r, const struct era *l,
			  const struct row *row)
{
	return l != newest(r) && l[1].began && row->time >= l[1].began;
}

static int fetch_from(sqlite3 *db, struct cursor *c, const struct era *l)
{
	struct rows *r = c->own;
	sqlite3_stmt *q = NULL;
	int rc = start(db, l, FROM, c->next, true, &q);

	for (size_t size = 0; rc == SQLITE_OK && size < BATCH_BYTES;) {
		struct row row;

		if ((rc = sqlite3_step(q)) != SQLITE_ROW)
			break;
		rc = SQLITE_OK;
		row = row_at(q, l);
		if (is_superseded(r, l, &row)) {
			row_release(&row);
			break;
		}
		copy_record(&row, q);
		row.unfinished &= l == newest(r);
		size += row.size;
		PUSH(r->batch, row);
	}
	sqlite3_finalize(q);
	return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

static int fetch(sqlite3 *db, void *context)
{
	struct cursor *c = context;
	struct rows *r = c->own;
	int rc = SQLITE_OK;

	drop_batch(r);
	EACH (l, r->layouts)
		if (rc == SQLITE_OK && !r->batch.n &&
		    c->next <= l->last.position)
			rc = fetch_from(db, c, l);
	return rc;
}

static enum cursor_result rows_step(struct cursor *c, json_object **record)
{
	struct rows *r = c->own;
	struct row *row;

	if (c->next >= c->end)
		return STEP_END;
	if (r->alien) {
		c->at = c->next++;
		return STEP_JUNK;
	}
	if (r->taken == r->batch.n && sqlite_ro_read(c->path, fetch, c) < 0) {
		drop_batch(r);
		return STEP_FAILED;
	}
	row = r->taken < r->batch.n ? &r->batch.v[r->taken] : NULL;
	/* Like half a line, a row that is still being filled in waits. */
	if (!row || row->unfinished)
		return STEP_END;
	r->taken++;
	c->at = row->position;
	c->next = row->position + 1;
	c->spent += row->size;
	*record = row->record;
	row->record = NULL;
	return *record ? STEP_RECORD : STEP_TOO_LONG;
}

static int find_before(sqlite3 *db, void *context)
{
	struct lookup *s = context;

	EACH (l, s->rows->layouts)
		if (l->base / LAYOUT_SPAN == s->position / LAYOUT_SPAN)
			return find(db, l, BEFORE, s->position, &s->found);
	return SQLITE_OK;
}

/* Row numbers are used again after a delete, and may change in a vacuum. */
static int rows_mark(struct cursor *c, int64_t position, struct buf *out)
{
	struct rows *r = c->own;
	struct lookup s = { .rows = r, .position = position };
	const struct row *row = &s.found;
	int rc = 0;

	if (r->taken && r->batch.v[r->taken - 1].position + 1 == position)
		row = &r->batch.v[r->taken - 1];
	else if (newest(r) && position == c->end)
		row = &newest(r)->last;
	else if (position)
		rc = sqlite_ro_read(c->path, find_before, &s);
	if (row->mark)
		buf_addf(out, "%lld %s", (long long)row->position, row->mark);
	else if (r->alien)
		buf_adds(out, "alien");
	row_release(&s.found);
	return rc;
}

/*
 * A database is also written when it gains no record. So many rows did not all
 * arrive with that write, and are taken at their word if they are older.
 */
static int64_t rows_last_time(struct cursor *c)
{
	const struct era *l = newest(c->own);

	if (!l || c->next >= c->end)
		return 0;
	if (l->last.position - MAX(c->next, l->base) > FAR_BEHIND)
		return MAX(l->last.time, c->written);
	return l->last.time;
}

const struct format format_rows = {
	rows_open, rows_close, rows_step, rows_mark, rows_last_time,
};
