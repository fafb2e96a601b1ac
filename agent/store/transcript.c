#include "agent/store/transcript.h"

#include "agent/store/session.h"
#include "agent/store/sql.h"

#define TALLY "records, unknown, unreadable, events, missed"

/* The row must start with the columns of TALLY. */
static struct tally tally_of(sqlite3_stmt *q)
{
	return (struct tally){ .records = sql_number(q, 0),
			       .unknown = sql_number(q, 1),
			       .unreadable = sql_number(q, 2),
			       .events = sql_number(q, 3),
			       .missed = sql_number(q, 4) };
}

void transcript_get(struct store *s, const char *path, struct transcript *t)
{
	sqlite3_stmt *q = sql_query(s,
				    "SELECT " TALLY ", id, offset, mark, "
				    "skipping, state FROM transcript "
				    "WHERE path = ?",
				    TEXT(path));

	*t = (struct transcript){ 0 };
	if (sql_row(s, q)) {
		t->tally = tally_of(q);
		t->id = sql_number(q, 5);
		t->offset = sql_number(q, 6);
		t->mark = sql_number(q, 7);
		t->skipping = sql_number(q, 8);
		t->state = json_parse(sql_bytes(q, 9), NULL);
		sql_stop(q);
	}
	if (!t->state)
		t->state = json_object_new_object();
}

void transcript_put(struct store *s, const char *path, struct transcript *t)
{
	const struct tally *n = &t->tally;

	t->id = sql_int(
		s,
		"REPLACE INTO transcript (id, path, offset, mark, skipping, "
		"state, harness, written, " TALLY ") VALUES ("
		"(SELECT id FROM transcript WHERE path = ?1), "
		"?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
		TEXT(path), INT(t->offset), INT(t->mark), INT(t->skipping),
		SPAN(json_dump(t->state)), TEXT(t->harness), INT(t->written),
		INT(n->records), INT(n->unknown), INT(n->unreadable),
		INT(n->events), INT(n->missed));
}

void transcript_move(struct store *s, int64_t id, const char *path)
{
	sql_run(s, "UPDATE transcript SET path = ? WHERE id = ?", TEXT(path),
		INT(id));
}

static char *text_of(struct store *s, const char *sql, int64_t id)
{
	sqlite3_stmt *q = sql_query(s, sql, INT(id));
	char *text = sql_row(s, q) ? sql_dup(q, 0) : NULL;

	sql_stop(q);
	return text;
}

char *transcript_path(struct store *s, int64_t id)
{
	return text_of(s, "SELECT path FROM transcript WHERE id = ?", id);
}

char *transcript_harness(struct store *s, int64_t id)
{
	return text_of(s, "SELECT harness FROM transcript WHERE id = ?", id);
}

bool transcript_is_read(struct store *s, const char *path, int64_t size,
			int64_t written)
{
	return sql_int(
		s,
		"SELECT 1 FROM transcript WHERE path = ?1 AND written = ?3 "
		"AND CASE WHEN offset = ?2 THEN 1 WHEN json_valid(state) THEN "
		"json_extract(state, '$." STATE_COMPRESSED "') = ?2 END",
		TEXT(path), INT(size), INT(written));
}

bool transcript_is_known(struct store *s, const char *path)
{
	return sql_int(s, "SELECT 1 FROM transcript WHERE path = ?",
		       TEXT(path));
}

void transcripts_get(struct store *s, struct strings *paths)
{
	sql_strings(s, paths, "SELECT path FROM transcript", NONE);
}

void transcript_remove(struct store *s, const char *path)
{
	int64_t id =
		sql_int(s, "DELETE FROM transcript WHERE path = ? RETURNING id",
			TEXT(path));

	sql_run(s, "DELETE FROM lapse WHERE transcript = ?", INT(id));
}

void transcripts_each(struct store *s, transcript_fn *fn, void *context)
{
	sqlite3_stmt *q = sql_query(s,
				    "SELECT " TALLY ", harness, written, path "
				    "FROM transcript "
				    "ORDER BY harness, written DESC, id DESC",
				    NONE);

	while (sql_row(s, q)) {
		struct transcript t = { .tally = tally_of(q),
					.harness = sql_bytes(q, 5).p,
					.written = sql_number(q, 6) };

		fn(context, sql_bytes(q, 7).p, &t);
	}
}

void unread_put(struct store *s, const char *harness, const char *session,
		int64_t transcript)
{
	sql_run(s, "INSERT OR IGNORE INTO lapse VALUES (?, ?, ?, 0)",
		TEXT(harness), TEXT(session), INT(transcript));
}

bool unread_has(struct store *s, const char *harness, const char *session)
{
	return sql_int(s,
		       "SELECT 1 FROM lapse WHERE harness = ? AND session = ?",
		       TEXT(harness), TEXT(session));
}

void reread_request(struct store *s, const char *harness, const char *session)
{
	sql_run(s, "INSERT OR IGNORE INTO recall VALUES (?, ?)", TEXT(harness),
		TEXT(session));
}

/* A session that is asked for during a rereading gets a later one. */
int64_t reread_next_transcript(struct store *s)
{
	int64_t id =
		sql_int(s, "SELECT transcript FROM lapse WHERE begun", NONE);

	if (id)
		return id;
	/* An ancestor with nothing but unread text has no row yet. */
	sql_run(s,
		"WITH RECURSIVE wanted (harness, name) AS (SELECT * FROM "
		"recall "
		"UNION SELECT harness, substr(c.parent, 1, " SESSION_PARENT_END
		" - 1) FROM wanted JOIN session c USING (harness, name) "
		"WHERE c.parent NOT NULL) "
		"INSERT OR IGNORE INTO recall SELECT * FROM wanted",
		NONE);
	id = sql_int(s,
		     "SELECT transcript FROM recall CROSS JOIN lapse USING "
		     "(harness, session) LIMIT 1",
		     NONE);
	if (id)
		sql_run(s,
			"UPDATE lapse SET begun = 1 WHERE transcript = ? "
			"AND (harness, session) IN recall",
			INT(id));
	else
		sql_run(s, "DELETE FROM recall WHERE 1", NONE);
	return id;
}

bool reread_includes(struct store *s, const char *harness, const char *session,
		     int64_t transcript)
{
	return sql_int(s,
		       "SELECT begun FROM lapse WHERE harness = ? "
		       "AND session = ? AND transcript = ?",
		       TEXT(harness), TEXT(session), INT(transcript));
}

void reread_done(struct store *s, int64_t transcript)
{
	sql_run(s, "DELETE FROM lapse WHERE begun AND transcript = ?",
		INT(transcript));
}
