#include "agent/store/call_hunks.h"

#include "agent/store/sql.h"

#define OF_CALL_WRITE(c)                                            \
	"FROM hunks WHERE session = ? AND call = ? AND target = ?", \
		INT((c)->session), INT((c)->call), INT((c)->target)

void call_hunks_put(struct store *s, const struct call_write *c,
		    struct span hashed, int64_t earlier)
{
	sql_run(s,
		"INSERT INTO hunks VALUES (?1, ?2, ?3, ?4, ?5) "
		"ON CONFLICT DO UPDATE SET print = ?4, data = ?5",
		INT(c->session), INT(c->call), INT(c->target), INT(earlier),
		BLOB(hashed));
}

bool call_hunks_get(struct store *s, const struct call_write *c,
		    struct buf *out)
{
	sql_buf(s, out, "SELECT data " OF_CALL_WRITE(c));
	return out->n;
}

int64_t call_hunks_earlier(struct store *s, const struct call_write *c)
{
	return sql_int(s, "SELECT print " OF_CALL_WRITE(c));
}

void call_hunks_prune(struct store *s)
{
	sql_run(s,
		"DELETE FROM hunks WHERE (session, call, target) NOT IN "
		"(SELECT session, call, target FROM claim)",
		NONE);
}
