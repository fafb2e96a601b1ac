#include "agent/store/erase.h"

#include "agent/store/blob_refs.h"
#include "agent/store/health.h"
#include "agent/store/sql.h"
#include "scanner/base/error.h"

void fingerprints_each(struct store *s, fingerprint_fn *fn, void *context)
{
	sqlite3_stmt *q = sql_query(s, "SELECT id, data FROM print", NONE);

	while (sql_row(s, q))
		fn(context, sqlite3_column_int64(q, 0), sql_bytes(q, 1));
}

/* The row stays, since it still says who read what. Its hash must not. */
bool fingerprint_erase(struct store *s, int64_t id)
{
	return sql_int(s,
		       "UPDATE print SET data = x'', size = 0, hash = random() "
		       "WHERE id = ? AND size RETURNING 1",
		       INT(id));
}

struct erased_files {
	struct table hashes;
	struct table places; /* an entry's seq and an index into its tree */
};

static bool note_place(void *context, const struct blob_ref *blob)
{
	int64_t place[] = { blob->entry->seq, (int64_t)blob->index };
	struct erased_files *f = context;

	if (blob->role == ROLE_FILE &&
	    table_get(&f->hashes, digest_span(&blob->hash)))
		table_add(&f->places, KEY(place));
	return true;
}

void added_erase(struct store *s, const struct digests *blobs)
{
	struct erased_files f = { 0 };
	sqlite3_stmt *q;

	EACH (hash, *blobs)
		table_add(&f.hashes, digest_span(hash));
	if (blob_refs_each(s, note_place, &f) < 0)
		store_fail(s);
	q = sql_query(s, "SELECT seq, file, rowid FROM added", NONE);
	while (sql_row(s, q)) {
		int64_t place[] = { sqlite3_column_int64(q, 0),
				    sqlite3_column_int64(q, 1) };

		if (table_get(&f.places, KEY(place)))
			sql_run(s, "DELETE FROM added WHERE rowid = ?",
				INT(sqlite3_column_int64(q, 2)));
	}
	table_release(&f.hashes, NULL);
	table_release(&f.places, NULL);
}

void blobs_list(struct store *s, struct digests *out)
{
	sqlite3_stmt *q = sql_query(s, "SELECT hash FROM blob", NONE);
	struct digest hash;

	while (sql_row(s, q))
		if (digest_from_bytes(sql_bytes(q, 0), &hash))
			PUSH(*out, hash);
}

void blob_drop(struct store *s, const struct digest *hash)
{
	sql_run(s, "DELETE FROM blob WHERE hash = ?", BLOB(digest_span(hash)));
}

static bool table_holds(struct store *s, const char *table, struct span text)
{
	sqlite3_stmt *q = sql_prepare(s, "SELECT * FROM \"%w\"", table);
	bool found = false;

	while (!found && sql_row(s, q))
		for (int i = 0; i < sqlite3_column_count(q) && !found; i++)
			if (sqlite3_column_type(q, i) == SQLITE_TEXT) {
				struct span value = sql_bytes(q, i);

				found = memmem(value.p, value.n, text.p,
					       text.n);
			}
	sqlite3_finalize(q);
	return found;
}

void tables_holding(struct store *s, struct span text, struct strings *out)
{
	struct strings tables = { 0 };

	schema_tables(s, &tables);
	EACH (table, tables)
		if (!str_in(*table, "entry blob") &&
		    table_holds(s, *table, text))
			strings_add(out, *table);
	strings_release(&tables);
}

static bool empty_log(struct store *s)
{
	return !sql_int(s, "PRAGMA wal_checkpoint(TRUNCATE)", NONE);
}

int store_compact(struct store *s)
{
	/* This needs little room, so it is done even if the rest cannot be. */
	bool alone = empty_log(s);

	/* The copy is too large for memory, and too private for /tmp. */
	sqlite3_temp_directory = s->dir;
	if (alone)
		sql_script(s, "PRAGMA temp_store = FILE; VACUUM");
	sqlite3_exec(s->db, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
	sqlite3_temp_directory = NULL;
	if (!alone || !empty_log(s))
		return error_fault("another program is still reading '%s'",
				   s->file);
	return s->failed ? -1 : 0;
}

int64_t store_size(const struct store *s)
{
	return health_stat(s->file, "").st_size +
	       health_stat(s->file, "-wal").st_size;
}
