#include "agent/store/erase.h"

#include "agent/store/blob.h"
#include "agent/store/blob_refs.h"
#include "agent/store/file_filter.h"
#include "agent/store/relay.h"
#include "agent/store/schema.h"
#include "agent/store/segment.h"
#include "agent/store/sql.h"

void fingerprints_each(struct store *s, fingerprint_fn *fn, void *context)
{
	sqlite3_stmt *q = sql_query(s, "SELECT id, data FROM print", NONE);

	while (sql_row(s, q))
		fn(context, sql_number(q, 0), sql_bytes(q, 1));
}

/* The hash of a line could confirm a guess, and whose it is cannot be told. */
static void erase_hunks(struct store *s)
{
	sql_run(s, "UPDATE hunks SET data = x'' WHERE length(data)", NONE);
}

/* The row stays, since sources refer to it. Its hash could confirm a guess. */
bool fingerprint_erase(struct store *s, int64_t id)
{
	relays_erase(s, id);
	erase_hunks(s);
	segments_drop_holding(s, id);
	return sql_int(s,
		       "UPDATE print SET data = x'', size = 0, hash = random() "
		       "WHERE id = ? AND size RETURNING 1",
		       INT(id));
}

struct erased_files {
	struct table hashes;
	struct table places; /* pairs of an entry and an index into its tree */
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

void stored_text_erase_files(struct store *s, const struct digests *blobs)
{
	struct erased_files f = { 0 };
	sqlite3_stmt *q;

	erase_hunks(s);
	EACH (hash, *blobs)
		table_add(&f.hashes, digest_span(hash));
	if (blob_refs_each(s, note_place, &f) < 0)
		store_fail(s);
	q = sql_query(s, "SELECT seq, file, rowid FROM added", NONE);
	while (sql_row(s, q)) {
		int64_t place[] = { sql_number(q, 0), sql_number(q, 1) };

		if (table_get(&f.places, KEY(place)))
			sql_run(s, "DELETE FROM added WHERE rowid = ?",
				INT(sql_number(q, 2)));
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

void blobs_drop(struct store *s, const struct digests *blobs)
{
	blobs_detach(s, blobs);
	EACH (hash, *blobs) {
		file_filter_put(s, hash, span_of(""));
		sql_run(s, "DELETE FROM blob WHERE hash = ?",
			BLOB(digest_span(hash)));
	}
}

json_object *tombstone_encode(const struct digests *blobs, int64_t fingerprints)
{
	json_object *body = json_object_new_object();
	json_object *list = json_set_array(body, "erased");

	EACH (hash, *blobs)
		json_add_str(list, digest_hex(hash).s);
	json_set_int(body, "fingerprints", fingerprints);
	return body;
}

void tombstone_append(struct store *s, const struct digests *blobs,
		      int64_t fingerprints)
{
	blobs_drop(s, blobs);
	chain_add(s, ENTRY_FORGET, 0, 0, tombstone_encode(blobs, fingerprints));
}

bool tombstone_from_entry(struct digests *blobs, const struct entry *e)
{
	json_object *body = json_parse(e->body, NULL);
	bool ok = json_get(body, "erased");
	struct digest hash;

	JSON_EACH (item, json_get(body, "erased"))
		if ((ok = ok && digest_from_hex(json_text(item.v, ""), &hash)))
			PUSH(*blobs, hash);
	json_object_put(body);
	return ok;
}

/* A tombstone that erases no blob may list other hashes. None has free text. */
int64_t tombstone_time(struct store *s, const struct digest *hash)
{
	struct digest_text hex = digest_hex(hash);

	return sql_int(s,
		       "SELECT max(time, 1) FROM entry WHERE type = "
		       "'" ENTRY_FORGET "' AND instr(body, ?) AND "
		       "NOT instr(body, '\"entries\":')",
		       TEXT(hex.s));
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
