#include "agent/store/holder.h"

#include "agent/store/sql.h"
#include "agent/store/stored_text.h"
#include "scanner/base/error.h"

/* The last entry that has been indexed. */
#define META_HOLDERS "held"

static void index_version(struct store *s, const struct version *v)
{
	struct version_files files;

	/* Damage costs this version its rows, and `verify` reports it. */
	if (version_read_files(s, v, &files) < 0)
		error_log();
	for (size_t i = 0; i < files.tree.n; i++) {
		const struct tree_file *f = &files.tree.v[i];

		if (files.map.v[i].written && files.map.v[i].n)
			sql_run(s,
				"INSERT OR IGNORE INTO holder VALUES (?, ?, ?)",
				INT(digest_short(&f->hash)),
				INT(files.map.v[i].written), INT(v->seq));
	}
	version_files_release(&files);
}

void holders_update(struct store *s)
{
	int64_t seq = store_get(s, META_HOLDERS), next;

	while ((next = stored_text_next_version(s, seq))) {
		struct version v;

		seq = next;
		if (version_at_seq(s, seq, &v) && !v.checkout &&
		    v.change != CHANGE_REMOVED)
			index_version(s, &v);
		version_release(&v);
		store_set(s, META_HOLDERS, seq);
	}
}

bool holder_before(struct store *s, const struct digest *hash, int64_t written,
		   int64_t seq, int64_t item, struct version *v)
{
	return version_at_seq(
		s,
		sql_int(s,
			"SELECT seq FROM holder WHERE hash = ?1 AND "
			"(written, seq) < (?2, ?3) AND (NOT ?4 OR ?4 = (SELECT "
			"ifnull(item, skill) FROM entry LEFT JOIN copy USING "
			"(skill) WHERE entry.seq = holder.seq)) "
			"ORDER BY written DESC, seq DESC LIMIT 1",
			INT(digest_short(hash)), INT(written), INT(seq),
			INT(item)),
		v);
}

void holders_of(struct store *s, const struct digest *hash,
		struct version_ids *out)
{
	sqlite3_stmt *q = sql_query(s,
				    "SELECT skill, version FROM holder JOIN "
				    "entry USING (seq) WHERE holder.hash = ?",
				    INT(digest_short(hash)));

	while (sql_row(s, q))
		PUSH(*out,
		     (struct version_id){ sql_number(q, 0), sql_number(q, 1) });
}
