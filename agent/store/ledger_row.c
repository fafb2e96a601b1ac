#include "agent/store/ledger_row.h"

#include "agent/store/sql.h"

#define LEDGER_ROWS_MAX 256

/*
 * A harness that merges skills may fill the target first, and remove the merged
 * skills this much later.
 */
#define MERGE_TIME (2 * HOUR)

#define SELECT                                                         \
	"SELECT id, session, entry, path, old, new, actor, action, "   \
	"skill, merged_into, transcript, offset, time, arrived, used " \
	"FROM voucher "

/* By the same actor in the same ledger, and in no other session. */
#define SAME_WORK                                                      \
	"transcript = ?2 AND actor = ?3 AND abs(time - ?4) <= ?5 AND " \
	"(session = ?6 OR EXISTS (SELECT 1 FROM session s "            \
	"WHERE s.id IN (session, ?6) AND s.name = ''))"
#define WORK_OF(r)                                                    \
	INT((r)->at.transcript), TEXT((r)->actor), INT((r)->at.time), \
		INT(MERGE_TIME), INT((r)->session)

void ledger_rows_release(struct ledger_rows *list)
{
	EACH (r, *list) {
		free(r->path);
		free(r->actor);
		free(r->action);
		free(r->skill);
		free(r->merged_into);
	}
	free(list->v);
	*list = (struct ledger_rows){ 0 };
}

bool ledger_row_put(struct store *s, const struct ledger_row *r)
{
	return sql_int(s,
		       "INSERT OR IGNORE INTO voucher VALUES (NULL, "
		       "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0) RETURNING id",
		       INT(r->session), INT(r->entry), TEXT(r->path),
		       INT(r->before), INT(r->after), TEXT(r->actor),
		       TEXT(r->action), TEXT(r->skill), TEXT(r->merged_into),
		       INT(r->at.transcript), INT(r->at.offset),
		       INT(r->at.time), INT(r->arrived));
}

void ledger_row_set_used(struct store *s, int64_t id, int64_t seq)
{
	sql_run(s, "UPDATE voucher SET used = ? WHERE id = ?", INT(seq),
		INT(id));
}

bool ledger_rows_exist(struct store *s)
{
	return sql_int(s, "SELECT max(id) FROM voucher", NONE);
}

/* Adds the rows that an SQL clause selects, given as to sql_query(). */
#define select_rows(s, out, ...) \
	read_rows(s, sql_query(s, SELECT __VA_ARGS__), out)

static void read_rows(struct store *s, sqlite3_stmt *q, struct ledger_rows *out)
{
	while (sql_row(s, q)) {
		struct ledger_row r = {
			.id = sql_number(q, 0),
			.session = sql_number(q, 1),
			.entry = sql_number(q, 2),
			.path = sql_dup(q, 3),
			.before = sql_number(q, 4),
			.after = sql_number(q, 5),
			.actor = sql_dup(q, 6),
			.action = sql_dup(q, 7),
			.skill = sql_dup(q, 8),
			.merged_into = sql_dup(q, 9),
			.at = { sql_number(q, 10), sql_number(q, 11),
				sql_number(q, 12) },
			.arrived = sql_number(q, 13),
			.used = sql_number(q, 14),
		};

		PUSH(*out, r);
	}
}

void ledger_rows_on_path(struct store *s, const char *path,
			 struct ledger_rows *out)
{
	select_rows(s, out,
		    "WHERE path = ? "
		    "ORDER BY time DESC, id DESC LIMIT ?",
		    TEXT(path), INT(LEDGER_ROWS_MAX));
}

void ledger_rows_merged_into(struct store *s, const struct ledger_row *r,
			     struct ledger_rows *out)
{
	select_rows(s, out,
		    "WHERE path GLOB '*/SKILL.md' AND " SAME_WORK
		    " AND skill IN (SELECT skill FROM voucher WHERE "
		    "merged_into = ?1 AND merged_into != '' AND " SAME_WORK
		    ") ORDER BY skill, merged_into = '', id LIMIT ?7",
		    TEXT(r->skill), WORK_OF(r), INT(LEDGER_ROWS_MAX));
}

void review_merge(struct store *s, const struct ledger_row *r)
{
	sql_run(s,
		"INSERT OR IGNORE INTO review SELECT used FROM voucher "
		"WHERE used AND skill = ?1 AND " SAME_WORK,
		TEXT(r->merged_into), WORK_OF(r));
}

void review_ledger_rows(struct store *s, int64_t session, int64_t time)
{
	sql_run(s,
		"INSERT OR IGNORE INTO review SELECT used FROM voucher "
		"WHERE session = ? AND used AND time >= ?",
		INT(session), INT(time));
}
