#include "agent/store/burst.h"

#include "agent/store/sql.h"

void burst_put(struct store *s, struct burst b)
{
	sql_run(s, "REPLACE INTO burst VALUES (?, ?)", INT(b.first),
		INT(b.last));
}

struct burst burst_around(struct store *s, int64_t seq)
{
	sqlite3_stmt *q = sql_query(s,
				    "SELECT first, last FROM burst WHERE first "
				    "<= ? ORDER BY first DESC LIMIT 1",
				    INT(seq));
	struct burst b = { 0 };

	if (sql_row(s, q)) {
		b = (struct burst){ sqlite3_column_int64(q, 0),
				    sqlite3_column_int64(q, 1) };
		sql_stop(q);
	}
	return b.last >= seq ? b : (struct burst){ 0 };
}
