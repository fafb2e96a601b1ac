#include "agent/store/unread.h"

#include "agent/store/sql.h"

void unread_put(struct store *s, const char *harness, const char *session,
		int64_t transcript)
{
	sql_run(s, "INSERT OR IGNORE INTO lapse VALUES (?, ?, ?, 0)",
		TEXT(harness), TEXT(session), INT(transcript));
}

void backfill_add(struct store *s, const char *harness, const char *session)
{
	sql_run(s, "INSERT OR IGNORE INTO recall VALUES (?, ?)", TEXT(harness),
		TEXT(session));
}

/* Sessions asked for after it has begun need a reading of their own. */
int64_t backfill_transcript(struct store *s)
{
	int64_t id =
		sql_int(s, "SELECT transcript FROM lapse WHERE begun", NONE);

	if (id)
		return id;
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

bool backfill_takes(struct store *s, const char *harness, const char *session,
		    int64_t transcript)
{
	return sql_int(s,
		       "SELECT begun FROM lapse WHERE harness = ? "
		       "AND session = ? AND transcript = ?",
		       TEXT(harness), TEXT(session), INT(transcript));
}

void backfill_done(struct store *s, int64_t transcript)
{
	sql_run(s, "DELETE FROM lapse WHERE begun AND transcript = ?",
		INT(transcript));
}
