#include "agent/store/baseline.h"

#include "agent/store/blob.h"
#include "agent/store/chain.h"
#include "agent/store/sql.h"

void baseline_put(struct store *s, int64_t skill, const struct digest *recorded,
		  const struct tree *tree)
{
	struct buf bytes = { 0 };

	tree_encode(tree, &bytes);
	sql_run(s, "REPLACE INTO baseline VALUES (?, ?, ?, ?)", INT(skill),
		BLOB(digest_span(recorded)), INT(chain_head(s).seq),
		BLOB(buf_span(&bytes)));
	buf_release(&bytes);
}

int64_t baseline_get(struct store *s, int64_t skill,
		     const struct digest *recorded, struct tree *out)
{
	sqlite3_stmt *q = sql_query(s,
				    "SELECT seq, tree FROM baseline "
				    "WHERE skill = ? AND recorded = ?",
				    INT(skill), BLOB(digest_span(recorded)));
	struct buf bytes = { 0 };
	int64_t seq = 0;

	if (sql_row(s, q)) {
		seq = sqlite3_column_int64(q, 0);
		buf_add(&bytes, sql_bytes(q, 1));
		sql_stop(q);
	} else {
		blob_read(s, recorded, &bytes);
	}
	if (!tree_decode(out, buf_span(&bytes)))
		tree_release(out);
	buf_release(&bytes);
	return seq;
}
