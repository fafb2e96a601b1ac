#include "agent/store/set_aside.h"

#include "agent/store/sql.h"
#include "agent/store/stored_text.h"

void set_aside_put(struct store *s, const char *work, const char *path,
		   int64_t seq, const char *cause)
{
	sql_run(s, "REPLACE INTO set_aside VALUES (?, ?, ?, ?)", TEXT(work),
		TEXT(path), INT(seq), TEXT(cause));
}

bool set_aside_has_version(struct store *s, const char *work, int64_t seq)
{
	return sql_int(s, "SELECT 1 FROM set_aside WHERE work = ? AND seq = ?",
		       TEXT(work), INT(seq));
}

bool set_aside_has_path(struct store *s, const char *work, const char *path)
{
	return sql_int(s, "SELECT 1 FROM set_aside WHERE work = ? AND path = ?",
		       TEXT(work), TEXT(path));
}

bool set_aside_exists(struct store *s)
{
	return sql_int(s, "SELECT 1 FROM set_aside LIMIT 1", NONE);
}

void set_aside_coverage(struct store *s, struct coverage_notes *out)
{
	sqlite3_stmt *q = sql_query(
		s, "SELECT path, cause FROM set_aside ORDER BY seq, path",
		NONE);

	while (sql_row(s, q)) {
		char *path = sql_dup(q, 0), *cause = sql_dup(q, 1);
		char *detail = xformat(
			"%s; 'skilltrail sync --retry' tries again", cause);

		coverage_add(out, COVERAGE_SET_ASIDE, path, detail);
		free(path);
		free(cause);
		free(detail);
	}
}

void set_aside_retry(struct store *s)
{
	if (sql_int(s, "SELECT 1 FROM set_aside WHERE work = ?",
		    TEXT(WORK_FINGERPRINT)))
		stored_text_reset(s);
	sql_run(s,
		"INSERT OR IGNORE INTO review "
		"SELECT seq FROM set_aside WHERE seq",
		NONE);
	sql_run(s,
		"INSERT OR IGNORE INTO unscreened SELECT skill FROM set_aside "
		"JOIN entry USING (seq) WHERE work = ?",
		TEXT(WORK_RECHECK));
	sql_run(s, "DELETE FROM set_aside WHERE 1", NONE);
}
