#include "agent/store/load.h"

#include "agent/store/sql.h"
#include "scanner/base/clock.h"

#define NUMBERS "rowid, way, sketch, first, last, copied, record, transcript"

const char *load_way_name(enum load_way way)
{
	static const char *const names[LOAD_WAYS] = { "skill", "read",
						      "command", "subagent" };

	return way < LOAD_WAYS ? names[way] : "unknown";
}

void load_put(struct store *s, const struct load *l)
{
	sql_run(s, "INSERT INTO load VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		TEXT(l->harness), TEXT(l->session), INT(l->way),
		TEXT(l->subject), INT(l->sketch), INT(l->first), INT(l->last),
		INT(l->copied), INT(l->record), INT(l->transcript));
}

/* The row must start with the columns of NUMBERS. */
static struct load numbers_of(sqlite3_stmt *q)
{
	return (struct load){ .id = sql_number(q, 0),
			      .way = (enum load_way)sql_number(q, 1),
			      .sketch = sql_number(q, 2),
			      .first = sql_number(q, 3),
			      .last = sql_number(q, 4),
			      .copied = sql_number(q, 5),
			      .record = sql_number(q, 6),
			      .transcript = sql_number(q, 7) };
}

static bool read_one(struct store *s, sqlite3_stmt *q, struct load *out)
{
	bool found = sql_row(s, q);

	*out = found ? numbers_of(q) : (struct load){ 0 };
	sql_stop(q);
	return found;
}

bool load_find_earlier(struct store *s, const struct load *l, struct load *out)
{
	sqlite3_stmt *q = sql_query(
		s,
		"SELECT " NUMBERS " FROM load WHERE session = ? "
		"AND harness = ? AND way = ? AND skill_file = ? AND sketch = ? "
		"AND first <= ? ORDER BY first DESC LIMIT 1",
		TEXT(l->session), TEXT(l->harness), INT(l->way),
		TEXT(l->subject), INT(l->sketch), INT(l->first));

	return read_one(s, q, out);
}

bool load_find_twin(struct store *s, const struct load *l, struct load *out)
{
	sqlite3_stmt *q = sql_query(
		s,
		"SELECT " NUMBERS " FROM load WHERE record = ? AND record "
		"AND harness = ? AND session != ? AND skill_file = ? "
		"AND NOT copied",
		INT(l->record), TEXT(l->harness), TEXT(l->session),
		TEXT(l->subject));

	return read_one(s, q, out);
}

void load_set_last(struct store *s, int64_t id, int64_t last)
{
	sql_run(s, "UPDATE load SET last = ? WHERE rowid = ?", INT(last),
		INT(id));
}

void load_set_copied(struct store *s, int64_t id)
{
	sql_run(s, "UPDATE load SET copied = 1 WHERE rowid = ?", INT(id));
}

void loads_get(struct store *s, struct loads *out)
{
	sqlite3_stmt *q = sql_query(s,
				    "SELECT " NUMBERS ", harness, session, "
				    "skill_file FROM load "
				    "ORDER BY first, copied, rowid",
				    NONE);

	while (sql_row(s, q)) {
		struct load l = numbers_of(q);

		l.harness = sql_dup(q, 8);
		l.session = sql_dup(q, 9);
		l.subject = sql_dup(q, 10);
		PUSH(*out, l);
	}
}

void loads_release(struct loads *list)
{
	EACH (l, *list) {
		free(l->harness);
		free(l->session);
		free(l->subject);
	}
	free(list->v);
	*list = (struct loads){ 0 };
}

int64_t sketch_put(struct store *s, struct span sketch)
{
	struct digest hash = digest_of(sketch);

	if (!sketch.n)
		return 0;
	sql_run(s, "INSERT OR IGNORE INTO sketch VALUES (?, ?)",
		INT(digest_short(&hash)), BLOB(sketch));
	return digest_short(&hash);
}

void sketch_get(struct store *s, int64_t sketch, struct buf *out)
{
	sql_buf(s, out, "SELECT data FROM sketch WHERE hash = ?", INT(sketch));
}

void pending_load_put(struct store *s, int64_t session, int64_t call,
		      const struct load *l, bool alone)
{
	sql_run(s, "REPLACE INTO loading VALUES (?, ?, ?, ?, ?, ?)",
		INT(session), INT(call), TEXT(l->subject), INT(l->way),
		INT(alone), INT(clock_now()));
}

bool pending_loads_exist(struct store *s, int64_t session)
{
	return sql_int(s, "SELECT 1 FROM loading WHERE session = ?",
		       INT(session));
}

bool pending_loads_take(struct store *s, int64_t session, int64_t call,
			struct loads *out)
{
	sqlite3_stmt *q =
		sql_query(s,
			  "SELECT skill_file, way, alone FROM loading "
			  "WHERE session = ? AND call = ?",
			  INT(session), INT(call));
	bool alone = true;

	while (sql_row(s, q)) {
		PUSH(*out,
		     (struct load){ .subject = sql_dup(q, 0),
				    .way = (enum load_way)sql_number(q, 1) });
		alone = alone && sql_number(q, 2);
	}
	if (out->n)
		sql_run(s, "DELETE FROM loading WHERE session = ? AND call = ?",
			INT(session), INT(call));
	return alone;
}

void pending_loads_expire(struct store *s, int64_t time)
{
	sql_run(s, "DELETE FROM loading WHERE stored < ?", INT(time));
}

void activity_put(struct store *s, const struct activity *a)
{
	sql_run(s,
		"INSERT INTO activity VALUES (?, ?, ?, ?4, ?, ?6, ?7, ?8) "
		"ON CONFLICT DO UPDATE SET first = min(first, ?7), "
		"last = max(last, ?8), parent = iif(?4 = '', parent, ?4), "
		"forked = max(forked, ?6)",
		TEXT(a->harness), TEXT(a->session), TEXT(a->project),
		TEXT(a->parent), TEXT(a->folder), INT(a->forked), INT(a->first),
		INT(a->last));
}

void activity_predecessors(struct store *s, const char *harness,
			   const char *session, int64_t time, int64_t limit,
			   struct strings *out)
{
	sqlite3_stmt *q = sql_query(
		s,
		"SELECT session FROM activity WHERE harness = ?1 AND "
		"session != ?2 AND first <= ?3 AND project IN (SELECT project "
		"FROM activity WHERE harness = ?1 AND session = ?2 AND "
		"project != '') GROUP BY session "
		"ORDER BY min(max(last), ?3) DESC, session LIMIT ?4",
		TEXT(harness), TEXT(session), INT(time), INT(limit));

	while (sql_row(s, q))
		PUSH(*out, sql_dup(q, 0));
}

void activities_get(struct store *s, struct activities *out)
{
	sqlite3_stmt *q = sql_query(
		s, "SELECT * FROM activity ORDER BY harness, session, first",
		NONE);

	while (sql_row(s, q))
		PUSH(*out, (struct activity){ .harness = sql_dup(q, 0),
					      .session = sql_dup(q, 1),
					      .project = sql_dup(q, 2),
					      .parent = sql_dup(q, 3),
					      .folder = sql_dup(q, 4),
					      .forked = sql_number(q, 5),
					      .first = sql_number(q, 6),
					      .last = sql_number(q, 7) });
}

void activity_release(struct activity *a)
{
	free(a->harness);
	free(a->session);
	free(a->project);
	free(a->parent);
	free(a->folder);
	*a = (struct activity){ 0 };
}

void activities_release(struct activities *list)
{
	EACH (a, *list)
		activity_release(a);
	free(list->v);
	*list = (struct activities){ 0 };
}

bool loads_await_rereading(struct store *s)
{
	return sql_int(s,
		       "SELECT 1 FROM lapse WHERE begun AND session = char(10)",
		       NONE);
}
