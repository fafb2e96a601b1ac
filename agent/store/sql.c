#include "agent/store/sql.h"

#include "scanner/base/error.h"

static void set_failure(struct store *s, char *message)
{
	free(s->failure);
	s->failure = message;
	error_fault("%s", message);
}

void sql_damaged(struct store *s, const char *finding)
{
	set_failure(s, xformat("'%s' is damaged (%s) and is left as it "
			       "is; " SALVAGE_ADVICE,
			       s->file, finding));
	/* Closing would otherwise copy the log into the damaged file. */
	sqlite3_db_config(s->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	s->failed = s->damaged = true;
}

void sql_fail(struct store *s)
{
	int code = sqlite3_errcode(s->db), error = sqlite3_system_errno(s->db);
	bool io = code == SQLITE_IOERR || code == SQLITE_CANTOPEN;

	if (!s->failed && (code == SQLITE_CORRUPT || code == SQLITE_NOTADB))
		sql_damaged(s, sqlite3_errmsg(s->db));
	else if (!s->failed)
		set_failure(s, xformat("cannot use '%s': %s", s->file,
				       io && error ? strerror(error)
						   : sqlite3_errmsg(s->db)));
	s->failed = true;
}

static int bind_value(sqlite3_stmt *q, int index, const struct sql_value *v)
{
	const char *bytes = v->bytes.p ? v->bytes.p : "";

	if (v->type == SQLITE_INTEGER)
		return sqlite3_bind_int64(q, index, v->number);
	if (v->type == SQLITE_BLOB)
		return sqlite3_bind_blob64(q, index, bytes, v->bytes.n,
					   SQLITE_STATIC);
	return sqlite3_bind_text64(q, index, bytes, v->bytes.n, SQLITE_STATIC,
				   SQLITE_UTF8);
}

sqlite3_stmt *sql_start(struct store *s, const char *sql,
			const struct sql_value *values)
{
	/* A statement that is nested in itself has a copy for each depth. */
	uintptr_t key[] = { (uintptr_t)sql, 0 };
	sqlite3_stmt *q;

	if (s->failed)
		return NULL;
	while ((q = table_get(&s->statements, KEY(key))) &&
	       sqlite3_stmt_busy(q))
		key[1]++;
	if (!q) {
		if (sqlite3_prepare_v2(s->db, sql, -1, &q, NULL) != SQLITE_OK) {
			sql_fail(s);
			return NULL;
		}
		table_put(&s->statements, KEY(key), q);
	}
	for (int i = 0; values[i].type; i++)
		if (bind_value(q, i + 1, &values[i]) != SQLITE_OK)
			sql_fail(s);
	return q;
}

sqlite3_stmt *sql_prepare(struct store *s, const char *fmt, ...)
{
	sqlite3_stmt *q = NULL;
	va_list ap;
	char *sql;

	va_start(ap, fmt);
	sql = sqlite3_vmprintf(fmt, ap);
	va_end(ap);
	if (!sql)
		die("out of memory");
	if (!s->failed &&
	    sqlite3_prepare_v2(s->db, sql, -1, &q, NULL) != SQLITE_OK)
		sql_fail(s);
	sqlite3_free(sql);
	return q;
}

bool sql_row(struct store *s, sqlite3_stmt *q)
{
	int rc = s->failed ? SQLITE_DONE : sqlite3_step(q);

	if (rc == SQLITE_ROW)
		return true;
	if (rc != SQLITE_DONE)
		sql_fail(s);
	sql_stop(q);
	return false;
}

int64_t sql_read_int(struct store *s, sqlite3_stmt *q)
{
	int64_t value = 0;

	if (sql_row(s, q)) {
		value = sql_number(q, 0);
		if (sqlite3_reset(q) != SQLITE_OK)
			sql_fail(s);
	}
	return value;
}

json_object *sql_read_json(struct store *s, sqlite3_stmt *q)
{
	json_object *o =
		sql_row(s, q) ? json_parse(sql_bytes(q, 0), NULL) : NULL;

	sql_stop(q);
	return o;
}

void sql_read_buf(struct store *s, sqlite3_stmt *q, struct buf *out)
{
	buf_resize(out, 0);
	if (sql_row(s, q))
		buf_add(out, sql_bytes(q, 0));
	sql_stop(q);
}

void sql_read_strings(struct store *s, sqlite3_stmt *q, struct strings *out)
{
	while (sql_row(s, q))
		PUSH(*out, sql_dup(q, 0));
}

void sql_script(struct store *s, const char *sql)
{
	if (!s->failed &&
	    sqlite3_exec(s->db, sql, NULL, NULL, NULL) != SQLITE_OK)
		sql_fail(s);
}

struct span sql_bytes(sqlite3_stmt *q, int column)
{
	const char *p = sqlite3_column_blob(q, column);

	return (struct span){ p ? p : "",
			      (size_t)sqlite3_column_bytes(q, column) };
}

char *sql_dup(sqlite3_stmt *q, int column)
{
	return span_dup(sql_bytes(q, column));
}
