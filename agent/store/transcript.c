#include "agent/store/transcript.h"

#include "agent/store/sql.h"

void transcript_get(struct store *s, const char *path, struct transcript *t)
{
	sqlite3_stmt *q =
		sql_query(s,
			  "SELECT id, offset, mark, skipping, unreadable, "
			  "state FROM transcript WHERE path = ?",
			  TEXT(path));

	*t = (struct transcript){ 0 };
	if (sql_row(s, q)) {
		t->id = sqlite3_column_int64(q, 0);
		t->offset = sqlite3_column_int64(q, 1);
		t->mark = sqlite3_column_int64(q, 2);
		t->skipping = sqlite3_column_int(q, 3);
		t->unreadable = sqlite3_column_int64(q, 4);
		t->state = json_parse(sql_bytes(q, 5), NULL);
		sql_stop(q);
	}
	if (!t->state)
		t->state = json_object_new_object();
}

void transcript_put(struct store *s, const char *path, struct transcript *t)
{
	t->id = sql_int(
		s,
		"INSERT INTO transcript VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6) "
		"ON CONFLICT DO UPDATE SET offset = ?2, mark = ?3, "
		"skipping = ?4, unreadable = ?5, state = ?6 RETURNING id",
		TEXT(path), INT(t->offset), INT(t->mark), INT(t->skipping),
		INT(t->unreadable), SPAN(json_dump(t->state)));
}

char *transcript_path(struct store *s, int64_t id)
{
	sqlite3_stmt *q = sql_query(
		s, "SELECT path FROM transcript WHERE id = ?", INT(id));
	char *path = NULL;

	if (sql_row(s, q)) {
		path = sql_dup(q, 0);
		sql_stop(q);
	}
	return path;
}

void transcripts_get(struct store *s, struct strings *paths)
{
	sqlite3_stmt *q = sql_query(s, "SELECT path FROM transcript", NONE);

	while (sql_row(s, q))
		PUSH(*paths, sql_dup(q, 0));
}

void transcript_remove(struct store *s, const char *path)
{
	sql_run(s, "DELETE FROM transcript WHERE path = ?", TEXT(path));
}

int64_t transcripts_unreadable(struct store *s)
{
	return sql_int(s, "SELECT sum(unreadable) FROM transcript", NONE);
}
