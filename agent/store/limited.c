#include "agent/store/limited.h"

#include "agent/store/sql.h"
#include "scanner/base/limit.h"

/* As in the index entry_limited. */
#define LIMITED                           \
	"(instr(body, '\"limits\":') OR " \
	"(type = 'attribution' AND instr(body, '\"partial\":')))"

void limited_versions(struct store *s, struct version_ids *out)
{
	sqlite3_stmt *q = sql_query(s,
				    "SELECT DISTINCT skill, version FROM entry "
				    "WHERE skill AND " LIMITED " ORDER BY 1, 2",
				    NONE);

	while (sql_row(s, q))
		PUSH(*out, (struct version_id){ sqlite3_column_int64(q, 0),
						sqlite3_column_int64(q, 1) });
}

unsigned limited_writer(struct store *s, int64_t skill, int64_t version)
{
	struct attribution a;
	unsigned set;

	if (!sql_int(s,
		     "SELECT 1 FROM entry WHERE type = 'attribution' AND "
		     "skill = ? AND version = ? AND " LIMITED " LIMIT 1",
		     INT(skill), INT(version)))
		return 0;
	attribution_get(s, skill, version, &a);
	set = a.limits & LIMITS_OF_WRITER;
	attribution_release(&a);
	return set;
}
