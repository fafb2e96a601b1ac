#include "agent/store/stored_text.h"

#include "agent/store/fingerprint_key.h"
#include "agent/store/sql.h"

/* The entry of the last version that has been fingerprinted. */
#define META_ADDED "added"

static const char *column_text(sqlite3_stmt *q, int column)
{
	const char *text = (const char *)sqlite3_column_text(q, column);

	return text ? text : "";
}

void stored_text_sources(struct store *s, int64_t until, stored_text_fn *fn,
			 void *context)
{
	stored_text_sources_of(s, 0, INT64_MAX, until, fn, context);
}

void stored_text_sources_of(struct store *s, int64_t first, int64_t last,
			    int64_t until, stored_text_fn *fn, void *context)
{
	sqlite3_stmt *q = sql_query(
		s,
		"SELECT id, session, print, time, kind, locator, skill_file, "
		"through_kind, nullif(through, '') "
		"FROM source INDEXED BY source_print "
		"WHERE print BETWEEN ? AND ? AND time <= ? "
		"ORDER BY print DESC, id",
		INT(first), INT(last), INT(until));

	while (sql_row(s, q)) {
		struct stored_text_row row = {
			.text = { .source = sql_number(q, 0),
				  .session = sql_number(q, 1),
				  .fingerprint = sql_number(q, 2),
				  .time = sql_number(q, 3) },
			.kind = source_kind_named(column_text(q, 4)),
			.locator = column_text(q, 5),
			.skill_file = column_text(q, 6),
			.through = { source_kind_named(column_text(q, 7)),
				     (char *)sqlite3_column_text(q, 8) },
		};

		row.text.recorded = row.text.time;
		fn(context, &row);
	}
}

void stored_text_files(struct store *s, int64_t until, stored_text_fn *fn,
		       void *context)
{
	sqlite3_stmt *q = sql_query(
		s,
		"SELECT skill, version, seq, file, written, recorded, rowid "
		"FROM added WHERE recorded <= ? ORDER BY recorded DESC",
		INT(until));

	while (sql_row(s, q)) {
		struct stored_text_row row = {
			.text = { .skill = sql_number(q, 0),
				  .version = sql_number(q, 1),
				  .seq = sql_number(q, 2),
				  .file = (size_t)sql_number(q, 3),
				  .time = sql_number(q, 4),
				  .recorded = sql_number(q, 5),
				  .fingerprint = sql_number(q, 6) },
			.kind = SOURCE_SKILL,
			.locator = "",
			.skill_file = "",
		};

		fn(context, &row);
	}
}

size_t stored_text_count(struct store *s, int64_t sources_until,
			 int64_t files_until)
{
	return (size_t)sql_int(
		s,
		"SELECT (SELECT count(*) FROM source WHERE time <= ?) + "
		"(SELECT count(*) FROM added WHERE recorded <= ?)",
		INT(sources_until), INT(files_until));
}

void stored_text_fingerprint(struct store *s, const struct stored_text *t,
			     struct buf *out)
{
	sqlite3_stmt *q;

	if (t->source) {
		fingerprint_get(s, t->fingerprint, out);
		return;
	}
	q = sql_query(s, "SELECT print FROM added WHERE rowid = ?",
		      INT(t->fingerprint));
	buf_resize(out, 0);
	if (sql_row(s, q)) {
		fingerprint_unlock(s, sql_bytes(q, 0), out);
		sql_stop(q);
	}
}

int64_t stored_text_last_seq(struct store *s)
{
	return store_get(s, META_ADDED);
}

void stored_text_set_last_seq(struct store *s, int64_t seq)
{
	store_set(s, META_ADDED, seq);
}

int64_t stored_text_next_version(struct store *s, int64_t seq)
{
	return sql_int(s,
		       "SELECT seq FROM entry NOT INDEXED WHERE seq > ? "
		       "AND type = 'version' ORDER BY seq LIMIT 1",
		       INT(seq));
}

void stored_text_put_file(struct store *s, const struct version *v, size_t file,
			  int64_t written, struct span fingerprint)
{
	struct buf locked = { 0 };

	fingerprint_lock(s, fingerprint, &locked);
	sql_run(s, "INSERT INTO added VALUES (?, ?, ?, ?, ?, ?, ?)",
		INT(v->skill), INT(v->number), INT(v->seq), INT(file),
		INT(written), INT(v->time), BLOB(buf_span(&locked)));
	buf_release(&locked);
}

void stored_text_reset(struct store *s)
{
	sql_run(s, "DELETE FROM added", NONE);
	stored_text_set_last_seq(s, 0);
}
