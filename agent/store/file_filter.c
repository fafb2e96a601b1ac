#include "agent/store/file_filter.h"

#include "agent/store/blob.h"
#include "agent/store/sql.h"

void file_filter_put(struct store *s, const struct digest *hash,
		     struct span filter)
{
	sql_run(s, "DELETE FROM filter WHERE hash = ?",
		BLOB(digest_span(hash)));
	if (filter.n && blob_exists(s, hash))
		sql_run(s, "INSERT INTO filter VALUES (?, ?)",
			BLOB(digest_span(hash)), BLOB(filter));
}

void file_filter_get(struct store *s, const struct digest *hash,
		     struct buf *out)
{
	sql_buf(s, out, "SELECT data FROM filter WHERE hash = ?",
		BLOB(digest_span(hash)));
}
