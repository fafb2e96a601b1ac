#include "agent/store/call_write.h"

#include "agent/store/sql.h"

/*
 * The most call writes that one query returns. Many may lie behind a single
 * version, if nothing was watching while they ran.
 */
#define CALL_WRITES_MAX 256

#define SELECT                                                            \
	"SELECT id, session, call, target, scope, flags, inputs, print, " \
	"transcript, offset, time, upto, started, ended, arrived, used "  \
	"FROM claim "

/* Leaves out copies. Its parameter is CALL_WRITE_COPIED. */
#define ORIGINAL                                                            \
	"NOT flags & ? AND NOT EXISTS (SELECT 1 FROM session c "            \
	"CROSS JOIN session p ON " SESSION_IS_PARENT " CROSS JOIN claim o " \
	"WHERE c.id = claim.session AND o.session = p.id "                  \
	"AND o.call = claim.call AND o.target = claim.target "              \
	"AND o.print = claim.print) "

bool call_write_is_off_clock(const struct call_write *c)
{
	int64_t last = c->ended == NEVER ? c->at.time : c->ended;

	return llabs(c->arrived - last) > CLOCK_SKEW;
}

void call_writes_release(struct call_writes *list)
{
	EACH (c, *list)
		places_release(&c->from);
	free(list->v);
	*list = (struct call_writes){ 0 };
}

void call_write_put(struct store *s, const struct call_write *c, bool approved)
{
	json_object *from = places_encode(&c->from);

	sql_run(s,
		"INSERT INTO claim "
		"VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, "
		"(SELECT ifnull(max(id), 0) FROM source), "
		"?10, ?11, ?12, ?13, 0) "
		"ON CONFLICT DO UPDATE SET started = iif(?14, ?11, started), "
		"upto = CASE WHEN flags & ?16 THEN excluded.upto "
		"WHEN ?10 < time THEN max(upto, (SELECT ifnull(max(id), 0) "
		"FROM source WHERE session = ?1 AND source.time <= ?10)) "
		"ELSE upto END, "
		"time = iif(flags & ?16, max(time, ?10), time) "
		"WHERE ended = ?15 OR (flags & ?16 AND NOT used)",
		INT(c->session), INT(c->call), INT(c->target), INT(c->scope),
		INT(c->flags), SPAN(json_dump(from)), INT(c->fingerprint),
		INT(c->at.transcript), INT(c->at.offset), INT(c->at.time),
		INT(c->started), INT(c->ended), INT(c->arrived), INT(approved),
		INT(NEVER), INT(CALL_WRITE_DECLARED));
	json_object_put(from);
}

void call_writes_end(struct store *s, int64_t session, int64_t call,
		     int64_t time, int64_t arrived)
{
	sql_run(s,
		"UPDATE claim SET ended = max(started, ?), arrived = ? "
		"WHERE session = ? AND call = ? AND ended = ?",
		INT(time), INT(arrived), INT(session), INT(call), INT(NEVER));
}

void call_writes_remove(struct store *s, int64_t session, int64_t call)
{
	sql_run(s,
		"DELETE FROM claim WHERE session = ? AND call = ? "
		"AND ended = ?",
		INT(session), INT(call), INT(NEVER));
}

void call_write_set_copied(struct store *s, int64_t id)
{
	sql_run(s, "UPDATE claim SET flags = flags | ? WHERE id = ?",
		INT(CALL_WRITE_COPIED), INT(id));
}

bool call_write_set_used(struct store *s, const struct call_write *was,
			 int64_t seq)
{
	return sql_int(s,
		       "UPDATE claim SET used = ?1 WHERE id = ?2 AND call = ?3 "
		       "AND ended = ?4 AND used IN (?1, ?5) RETURNING 1",
		       INT(seq), INT(was->id), INT(was->call), INT(was->ended),
		       INT(was->used));
}

/* Adds the rows that an SQL clause selects, given as to sql_query(). */
#define select_rows(s, out, ...) \
	read_rows(s, sql_query(s, SELECT __VA_ARGS__), out)

static void read_rows(struct store *s, sqlite3_stmt *q, struct call_writes *out)
{
	while (sql_row(s, q)) {
		struct call_write c = {
			.id = sql_number(q, 0),
			.session = sql_number(q, 1),
			.call = sql_number(q, 2),
			.target = sql_number(q, 3),
			.scope = (enum scope)sql_number(q, 4),
			.flags = (unsigned)sql_number(q, 5),
			.fingerprint = sql_number(q, 7),
			.at = { sql_number(q, 8), sql_number(q, 9),
				sql_number(q, 10) },
			.last_source = sql_number(q, 11),
			.started = sql_number(q, 12),
			.ended = sql_number(q, 13),
			.arrived = sql_number(q, 14),
			.used = sql_number(q, 15),
		};

		places_decode(&c.from, sql_bytes(q, 6));
		PUSH(*out, c);
	}
}

void call_writes_of_call(struct store *s, int64_t session, int64_t call,
			 struct call_writes *out)
{
	select_rows(s, out, "WHERE session = ? AND call = ?", INT(session),
		    INT(call));
}

void call_writes_twins(struct store *s, const struct call_write *c,
		       struct call_writes *out)
{
	select_rows(s, out,
		    "WHERE target = ? AND ended = ? AND call = ? "
		    "AND session != ? AND NOT flags & ?",
		    INT(c->target), INT(c->ended), INT(c->call),
		    INT(c->session), INT(CALL_WRITE_COPIED));
}

/* Keeps CALL_WRITES_MAX of the rows from `start` on. True if there was more. */
static bool cap(struct call_writes *list, size_t start)
{
	if (list->n - start <= CALL_WRITES_MAX)
		return false;
	places_release(&list->v[--list->n].from);
	return true;
}

bool call_writes_on_path(struct store *s, int64_t target, int64_t time,
			 int64_t near, int64_t within, struct call_writes *out)
{
	size_t start = out->n;
	bool more;

	select_rows(s, out,
		    "WHERE target = ? AND ended >= ? AND " ORIGINAL
		    "ORDER BY ended DESC LIMIT ?",
		    INT(target), INT(time), INT(CALL_WRITE_COPIED),
		    INT(CALL_WRITES_MAX + 1));
	more = cap(out, start);
	start = out->n;
	select_rows(s, out,
		    "INDEXED BY claim_arrival WHERE target = ? "
		    "AND ended < ? AND arrived BETWEEN ? AND ? "
		    "AND abs(arrived - time) > ? AND " ORIGINAL "LIMIT ?",
		    INT(target), INT(time), INT(near - within),
		    INT(near + within), INT(within), INT(CALL_WRITE_COPIED),
		    INT(CALL_WRITES_MAX + 1));
	return cap(out, start) || more;
}

void call_writes_latest(struct store *s, int64_t session, int64_t target,
			struct call_writes *out)
{
	select_rows(s, out,
		    "WHERE session = ? AND target = ? "
		    "AND scope > 0 ORDER BY id DESC LIMIT ?",
		    INT(session), INT(target), INT(CALL_WRITES_MAX));
}

void call_writes_literal(struct store *s, int64_t session,
			 struct call_writes *out)
{
	select_rows(s, out,
		    "WHERE session = ? AND flags & ? "
		    "ORDER BY time, id",
		    INT(session), INT(CALL_WRITE_LITERAL));
}

bool changed_path_put(struct store *s, int64_t target, int64_t written,
		      int64_t seq)
{
	sql_run(s, "INSERT OR IGNORE INTO touch VALUES (?, ?, ?)", INT(target),
		INT(written), INT(seq));
	return sqlite3_changes(s->db);
}

void changed_paths_expire(struct store *s, int64_t time)
{
	sql_run(s,
		"DELETE FROM touch WHERE "
		"(SELECT time FROM entry WHERE entry.seq = touch.seq) < ?",
		INT(time));
}

void review_changed_paths(struct store *s, int64_t target, int64_t from,
			  int64_t to)
{
	sqlite3_stmt *q =
		sql_query(s,
			  "SELECT seq, written FROM touch WHERE target = ? "
			  "AND written >= ? ORDER BY written",
			  INT(target), INT(from));

	while (sql_row(s, q)) {
		review_add(s, sql_number(q, 0));
		if (sql_number(q, 1) > to)
			break;
	}
	sql_stop(q);
}

void review_session(struct store *s, int64_t session, int64_t time)
{
	sql_run(s,
		"INSERT OR IGNORE INTO review SELECT used FROM claim "
		"WHERE session = ?1 AND time >= ?2 AND used "
		/* One call of a review may write to several skills. */
		"UNION SELECT seq FROM claim CROSS JOIN touch USING (target) "
		"WHERE session = ?1 AND time >= ?2 AND used AND flags & ?3 "
		"AND written BETWEEN started - ?4 AND ended + ?4",
		INT(session), INT(time), INT(CALL_WRITE_BACKGROUND),
		INT(LATE_RECORD));
}
