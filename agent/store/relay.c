#include "agent/store/relay.h"

#include "agent/store/sql.h"

#define POSITION(at) INT((at).transcript), INT((at).offset), INT((at).time)

/* The row must start with the columns of POSITION. */
static struct transcript_position position_of(sqlite3_stmt *q)
{
	return (struct transcript_position){ sql_number(q, 0), sql_number(q, 1),
					     sql_number(q, 2) };
}

void intake_put_implied(struct store *s, int64_t source)
{
	sql_run(s,
		"INSERT INTO intake SELECT id, 0, 0, '', transcript, offset, "
		"time FROM source WHERE id = ?1 "
		"AND NOT EXISTS (SELECT 1 FROM intake WHERE source = ?1)",
		INT(source));
}

void intake_put(struct store *s, int64_t source,
		const struct source_intake *intake)
{
	sql_run(s, "INSERT OR IGNORE INTO intake VALUES (?, ?, ?, ?, ?, ?, ?)",
		INT(source), INT(intake->agent), INT(intake->key),
		TEXT(intake->author), POSITION(intake->at));
}

void intakes_get(struct store *s, int64_t source, struct intakes *out)
{
	sqlite3_stmt *q =
		sql_query(s,
			  "SELECT transcript, offset, time, agent, key, author "
			  "FROM intake WHERE source = ? ORDER BY time, agent",
			  INT(source));

	while (sql_row(s, q))
		PUSH(*out, (struct source_intake){
				   .at = position_of(q),
				   .agent = sql_number(q, 3),
				   .key = sql_number(q, 4),
				   .author = sql_bytes(q, 5).n ? sql_dup(q, 5)
							       : NULL });
}

void intakes_release(struct intakes *list)
{
	EACH (intake, *list)
		free(intake->author);
	free(list->v);
	*list = (struct intakes){ 0 };
}

void own_relay_put(struct store *s, int64_t session, const struct own_relay *t)
{
	sql_run(s,
		"INSERT OR IGNORE INTO own_relay "
		"VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		INT(session), INT(t->agent), INT(t->fingerprint), INT(t->kind),
		INT(t->source), POSITION(t->at));
}

void own_relays_get(struct store *s, int64_t session, struct own_relays *out)
{
	sqlite3_stmt *q = sql_query(
		s,
		"SELECT transcript, offset, time, agent, kind, print, source "
		"FROM own_relay WHERE session = ? ORDER BY time, offset",
		INT(session));

	while (sql_row(s, q))
		PUSH(*out, (struct own_relay){
				   .at = position_of(q),
				   .agent = sql_number(q, 3),
				   .kind = (enum relay_kind)sql_number(q, 4),
				   .fingerprint = sql_number(q, 5),
				   .source = sql_number(q, 6) });
}

bool authored_put(struct store *s, int64_t key, const struct authored *a)
{
	sql_run(s,
		"INSERT INTO authored VALUES (?, ?, ?, ?, ?, ?, ?, ?) "
		"ON CONFLICT DO UPDATE SET print = excluded.print "
		"WHERE excluded.print > print",
		INT(key), POSITION(a->at), TEXT(a->harness), TEXT(a->session),
		INT(a->agent), INT(a->fingerprint));
	return sqlite3_changes(s->db);
}

static bool has_position(const struct authored_list *list,
			 struct transcript_position at)
{
	EACH (a, *list)
		if (a->at.transcript == at.transcript &&
		    a->at.offset == at.offset)
			return true;
	return false;
}

void authored_get(struct store *s, int64_t key, int64_t time, int64_t limit,
		  struct authored_list *out)
{
	sqlite3_stmt *q = sql_query(
		s,
		"SELECT transcript, offset, time, harness, session, agent, "
		"print FROM authored WHERE key = ? AND time <= ? "
		"ORDER BY time DESC LIMIT ?",
		INT(key), INT(time), INT(limit));

	while (sql_row(s, q))
		if (!has_position(out, position_of(q)))
			PUSH(*out, (struct authored){
					   .at = position_of(q),
					   .harness = sql_dup(q, 3),
					   .session = sql_dup(q, 4),
					   .agent = sql_number(q, 5),
					   .fingerprint = sql_number(q, 6) });
}

void authored_release(struct authored_list *list)
{
	EACH (a, *list) {
		free(a->harness);
		free(a->session);
	}
	free(list->v);
	*list = (struct authored_list){ 0 };
}

void relays_prune(struct store *s)
{
	sql_script(s, "DELETE FROM intake "
		      "WHERE source NOT IN (SELECT id FROM source);"
		      "DELETE FROM own_relay "
		      "WHERE session NOT IN (SELECT id FROM session) "
		      "OR print NOT IN (SELECT id FROM print);"
		      "DELETE FROM authored "
		      "WHERE transcript NOT IN (SELECT id FROM transcript)");
}

void relays_erase(struct store *s, int64_t fingerprint)
{
	sql_run(s, "DELETE FROM authored WHERE print = ?", INT(fingerprint));
	sql_run(s,
		"DELETE FROM intake WHERE key "
		"AND source IN (SELECT id FROM source WHERE print = ?)",
		INT(fingerprint));
}
