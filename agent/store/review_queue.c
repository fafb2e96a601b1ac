#include "agent/store/review_queue.h"

#include "agent/store/sql.h"

void review_add(struct store *s, int64_t seq)
{
	sql_run(s, "INSERT OR IGNORE INTO review VALUES (?)", INT(seq));
}

bool review_waiting(struct store *s)
{
	return sql_int(s, "SELECT max(seq) FROM review", NONE);
}

bool review_pending(struct store *s, int64_t seq)
{
	return sql_int(s,
		       "SELECT 1 FROM review WHERE seq = ?1 UNION ALL "
		       "SELECT 1 FROM reviewing WHERE seq = ?1",
		       INT(seq));
}

int64_t review_take(struct store *s)
{
	return sql_int(
		s,
		"DELETE FROM review WHERE seq = (SELECT max(seq) FROM review) "
		"RETURNING seq",
		NONE);
}

bool reviewing_put(struct store *s, int64_t seq, int64_t lines)
{
	bool known =
		sql_int(s, "SELECT 1 FROM reviewing WHERE seq = ?", INT(seq));

	sql_run(s, "REPLACE INTO reviewing VALUES (?, ?, ?)", INT(seq),
		INT(lines), INT(STAGE_WAITING));
	return !known;
}

bool reviewing_next(struct store *s, struct reviewing *row)
{
	sqlite3_stmt *q = sql_query(
		s,
		"SELECT seq, lines, stage FROM reviewing NOT INDEXED "
		"WHERE seq < ? AND stage IN (?, ?) ORDER BY seq DESC LIMIT 1",
		INT(row->seq), INT(STAGE_WAITING), INT(STAGE_WRITER_FOUND));

	if (!sql_row(s, q))
		return false;
	*row = (struct reviewing){ sql_number(q, 0), sql_number(q, 1),
				   (enum review_stage)sql_number(q, 2) };
	sql_stop(q);
	return true;
}

bool reviewing_move(struct store *s, int64_t seq, enum review_stage from,
		    enum review_stage to)
{
	sql_run(s, "UPDATE reviewing SET stage = ? WHERE seq = ? AND stage = ?",
		INT(to), INT(seq), INT(from));
	return !s->failed && sqlite3_changes(s->db);
}

bool reviewing_end(struct store *s, int64_t seq, enum review_stage from)
{
	sql_run(s, "DELETE FROM reviewing WHERE seq = ? AND stage = ?",
		INT(seq), INT(from));
	return !s->failed && sqlite3_changes(s->db);
}

void reviewing_requeue(struct store *s)
{
	sql_run(s, "UPDATE reviewing SET stage = ? WHERE stage IN (?, ?)",
		INT(STAGE_WAITING), INT(STAGE_IN_EXPRESS),
		INT(STAGE_IN_REVIEW));
}

struct review_backlog review_backlog(struct store *s)
{
	sqlite3_stmt *q = sql_query(
		s,
		"SELECT count(*), sum(lines), min(seq) FROM "
		"(SELECT seq, lines FROM reviewing UNION ALL SELECT seq, 0 "
		"FROM review WHERE seq NOT IN (SELECT seq FROM reviewing))",
		NONE);
	struct review_backlog b = { 0 };

	if (sql_row(s, q)) {
		b = (struct review_backlog){ sql_number(q, 0), sql_number(q, 1),
					     sql_number(q, 2) };
		sql_stop(q);
	}
	return b;
}

bool reviewing_lacks_writer(struct store *s, int64_t seq, int64_t lines)
{
	return sql_int(s,
		       "SELECT 1 FROM review WHERE seq <= ?1 UNION ALL "
		       "SELECT 1 FROM reviewing WHERE stage IN (?3, ?4) "
		       "AND seq <= ?1 AND lines <= ?2 LIMIT 1",
		       INT(seq), INT(lines), INT(STAGE_WAITING),
		       INT(STAGE_IN_EXPRESS));
}

int64_t evidence_serial(struct store *s)
{
	return sql_int(s,
		       "SELECT (SELECT ifnull(max(id), 0) FROM source) + "
		       "(SELECT ifnull(max(id), 0) FROM voucher)",
		       NONE);
}

void burst_put(struct store *s, struct burst b)
{
	sql_run(s, "REPLACE INTO burst VALUES (?, ?)", INT(b.first),
		INT(b.last));
}

struct burst burst_containing(struct store *s, int64_t seq)
{
	sqlite3_stmt *q =
		sql_query(s,
			  "SELECT first, last FROM burst "
			  "WHERE first <= ? ORDER BY first DESC LIMIT 1",
			  INT(seq));
	struct burst b = { 0 };

	if (sql_row(s, q)) {
		b = (struct burst){ sql_number(q, 0), sql_number(q, 1) };
		sql_stop(q);
	}
	return b.last >= seq ? b : (struct burst){ 0 };
}
