#include "agent/store/subject.h"

#include "agent/store/sql.h"

void subjects_after(struct store *s, int64_t seq, entry_fn *fn, void *context)
{
	sqlite3_stmt *q = sql_query(s,
				    "SELECT seq, type, skill, version "
				    "FROM entry WHERE seq > ? ORDER BY seq",
				    INT(seq));

	while (sql_row(s, q)) {
		struct entry e = { .seq = sql_number(q, 0),
				   .type = sql_bytes(q, 1),
				   .skill = sql_number(q, 2),
				   .version = sql_number(q, 3) };

		if (!fn(context, &e)) {
			sql_stop(q);
			break;
		}
	}
}

struct digest subject_hash(struct store *s, int64_t seq)
{
	struct digest hash = { 0 };
	struct buf bytes = { 0 };

	sql_buf(s, &bytes, "SELECT hash FROM entry WHERE seq = ?", INT(seq));
	digest_from_bytes(buf_span(&bytes), &hash);
	buf_release(&bytes);
	return hash;
}

void subjects_in_review(struct store *s, struct map *skills)
{
	sqlite3_stmt *q = sql_query(
		s,
		"SELECT skill FROM entry WHERE skill AND seq IN "
		"(SELECT seq FROM review UNION ALL SELECT seq FROM reviewing)",
		NONE);

	while (sql_row(s, q))
		*map_at(skills, (uint64_t)sql_number(q, 0)) = 1;
}
