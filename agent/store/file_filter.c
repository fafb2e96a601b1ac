#include "agent/store/file_filter.h"

#include "agent/store/blob.h"
#include "agent/store/sql.h"
#include "agent/store/version.h"

#define META_DUE "unfiltered"

/* A filter that is damaged, or is another file's, would hide matches. */
static int64_t sum_of(const struct digest *hash, struct span filter)
{
	return (int64_t)hash_seeded((uint64_t)digest_short(hash), filter);
}

void file_filter_put(struct store *s, const struct digest *hash,
		     struct span filter)
{
	sql_run(s, "DELETE FROM filter WHERE hash = ?",
		BLOB(digest_span(hash)));
	if (filter.n && blob_exists(s, hash))
		sql_run(s, "INSERT INTO filter VALUES (?, ?, ?)",
			BLOB(digest_span(hash)), INT(sum_of(hash, filter)),
			BLOB(filter));
}

void file_filter_get(struct store *s, const struct digest *hash,
		     struct buf *out)
{
	sqlite3_stmt *q =
		sql_query(s, "SELECT sum, data FROM filter WHERE hash = ?",
			  BLOB(digest_span(hash)));

	buf_resize(out, 0);
	if (!sql_row(s, q))
		return;
	if (sql_number(q, 0) == sum_of(hash, sql_bytes(q, 1)))
		buf_add(out, sql_bytes(q, 1));
	sql_stop(q);
}

int64_t file_filters_due(struct store *s)
{
	return store_get(s, META_DUE);
}

void file_filters_set_due(struct store *s, int64_t skill)
{
	store_set(s, META_DUE, skill);
}

void file_filters_reset(struct store *s)
{
	file_filters_keep(s, &(struct table){ 0 });
}

void file_filters_keep(struct store *s, const struct table *hashes)
{
	sqlite3_stmt *q = sql_query(s, "SELECT hash, rowid FROM filter", NONE);

	while (sql_row(s, q))
		if (!table_get(hashes, sql_bytes(q, 0)))
			sql_run(s, "DELETE FROM filter WHERE rowid = ?",
				INT(sql_number(q, 1)));
	file_filters_set_due(s, skill_last(s));
}
