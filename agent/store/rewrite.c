#include "agent/store/rewrite.h"

#include "agent/store/attribution.h"
#include "agent/store/entry_hash.h"
#include "agent/store/erase.h"
#include "agent/store/schema.h"
#include "agent/store/sql.h"
#include "scanner/base/error.h"

/* These hold no locator, or are not working state. */
#define TABLES_PASSED_OVER "entry blob seal signer sqlite_sequence"

/* These list folders to walk. A row without its path is of no use. */
#define TABLES_OF_FOLDERS "project root"

/* Keeps `field` if the JSON text names no member. */
static void find_field(struct span json, struct span *field)
{
	size_t end = span_find_last(json, "\":");

	if (end == json.n)
		return;
	json.n = end;
	*field = span_skip(json, span_find_last(json, "\"") + 1);
}

/* As the rewriter's function, for a string of JSON with its quotes. */
static bool rewrite_string(struct rewriter *r, struct span string,
			   struct buf *out)
{
	struct span text = { string.p + 1, string.n - 2 };
	json_object *decoded = NULL;
	struct buf scratch = { 0 };
	bool changed;

	if (span_has(text, "\\")) {
		buf_addf(&scratch, "{\"s\":%.*s}", (int)string.n, string.p);
		decoded = json_parse(buf_span(&scratch), NULL);
		text = json_text(decoded, "s");
		buf_resize(&scratch, 0);
	}
	changed = r->fn(r, text, &scratch);
	if (changed) {
		json_object *encoded = json_string(buf_span(&scratch));

		buf_add(out, json_dump(encoded));
		json_object_put(encoded);
	}
	json_object_put(decoded);
	buf_release(&scratch);
	return changed;
}

/* Adds the JSON, changed or not. All bytes around its strings are kept. */
static bool rewrite_json(struct rewriter *r, struct span rest, struct buf *out)
{
	struct span before, string;
	bool changed = false;

	while (next_erasable(&rest, &before, &string)) {
		find_field(before, &r->field);
		buf_add(out, before);
		if (rewrite_string(r, string, out))
			changed = true;
		else
			buf_add(out, string);
	}
	buf_add(out, rest);
	return changed;
}

struct entry_text {
	struct buf name, path, body;
};

/* Points the entry at its new text, which is in `t`. */
static bool rewrite_fields(struct rewriter *r, struct entry *e,
			   struct entry_text *t)
{
	bool changed;

	r->table = "entry";
	r->field = span_of("body");
	changed = rewrite_json(r, e->body, &t->body);
	e->body = buf_span(&t->body);
	r->field = span_of("name");
	if (name_is_erasable(e->name) && r->fn(r, e->name, &t->name))
		e->name = buf_span(&t->name);
	r->field = span_of("");
	if (e->path.n && r->fn(r, e->path, &t->path))
		e->path = buf_span(&t->path);
	return changed || t->name.n || t->path.n;
}

static void entry_text_release(struct entry_text *t)
{
	buf_release(&t->name);
	buf_release(&t->path);
	buf_release(&t->body);
}

/* What `verify` rests on is never rewritten. */
static bool is_fixed(const struct entry *e)
{
	return span_in(e->type, ENTRY_FORGET " " ENTRY_SIGNER);
}

bool rewrite_affects(struct rewriter *r, const struct entry *e)
{
	struct entry_text t = { 0 };
	struct entry copy = *e;
	bool changed = !is_fixed(e) && rewrite_fields(r, &copy, &t);

	entry_text_release(&t);
	return changed;
}

struct entry_rewrite {
	struct store *store;
	struct rewriter *rewriter;
	json_object *list; /* the tombstone's */
};

static bool rewrite_entry(void *context, const struct entry *was)
{
	struct entry_rewrite *w = context;
	struct entry_text t = { 0 };
	struct buf original = { 0 };
	struct entry e = *was;
	struct digest text;
	json_object *row;

	rewrite_fields(w->rewriter, &e, &t);
	entry_add_original(&original, was, &e);
	e.original = buf_span(&original);
	/* With the salt, a commitment would confirm a guess. */
	e.salt = span_of("");
	if (!entry_is_intact(&e)) {
		error_fault("entry %lld would no longer match its hash",
			    (long long)e.seq);
		store_fail(w->store);
	}
	text = entry_text_hash(&e);
	row = json_add(w->list, json_object_new_array());
	json_add(row, json_object_new_int64(e.seq));
	json_add_str(row, digest_hex(&text).s);
	sql_run(w->store,
		"UPDATE entry SET name = iif(?1 = '', name, ?1), "
		"path = iif(?2 = '', path, ?2), body = ?3, salt = x'', "
		"original = ?4 WHERE seq = ?5",
		SPAN(buf_span(&t.name)), SPAN(buf_span(&t.path)), SPAN(e.body),
		BLOB(e.original), INT(e.seq));
	buf_release(&original);
	entry_text_release(&t);
	return false;
}

/* In SQL, rewritten(COLUMN_NAME, VALUE) is the new value, or else NULL. */
static void sql_rewritten(sqlite3_context *c, int argc, sqlite3_value **argv)
{
	struct rewriter *r = sqlite3_user_data(c);
	struct span text = span_of((const char *)sqlite3_value_text(argv[1]));
	struct buf out = { 0 };

	(void)argc;
	r->field = span_of((const char *)sqlite3_value_text(argv[0]));
	if (span_starts(text, "{") ? rewrite_json(r, text, &out)
				   : r->fn(r, text, &out))
		sqlite3_result_text64(c, out.p, out.n, SQLITE_TRANSIENT,
				      SQLITE_UTF8);
	buf_release(&out);
}

/* Returns whether any value is affected. With `apply`, changes them. */
static bool rewrite_column(struct store *s, const char *table,
			   const char *column, bool apply)
{
	char *value = sqlite3_mprintf("rewritten(%Q, \"%w\")", column, column);
	sqlite3_stmt *q;
	bool any;

	if (!apply)
		q = sql_prepare(s, "SELECT count(%s) FROM \"%w\"", value,
				table);
	else if (str_in(table, TABLES_OF_FOLDERS))
		q = sql_prepare(s, "DELETE FROM \"%w\" WHERE %s NOT NULL",
				table, value);
	else
		q = sql_prepare(s,
				"UPDATE OR REPLACE \"%w\" SET \"%w\" = %s "
				"WHERE %s NOT NULL",
				table, column, value, value);
	any = sql_read_int(s, q);
	sqlite3_finalize(q);
	sqlite3_free(value);
	return any;
}

/* Adds the tables that are affected to `found`, or if that is NULL, acts. */
static void rewrite_tables(struct store *s, struct rewriter *r,
			   struct strings *found)
{
	struct strings tables = { 0 };

	if (sqlite3_create_function(s->db, "rewritten", 2,
				    SQLITE_UTF8 | SQLITE_DIRECTONLY, r,
				    sql_rewritten, NULL, NULL) != SQLITE_OK)
		sql_fail(s);
	schema_tables(s, &tables);
	EACH (table, tables) {
		struct strings columns = { 0 };

		r->table = *table;
		if (!str_in(*table, TABLES_PASSED_OVER))
			sql_strings(s, &columns,
				    "SELECT name FROM pragma_table_info(?) "
				    "WHERE type = 'TEXT'",
				    TEXT(*table));
		EACH (column, columns)
			if (rewrite_column(s, *table, *column, !found) && found)
				strings_add_once(found, *table);
		strings_release(&columns);
	}
	strings_release(&tables);
	sqlite3_create_function(s->db, "rewritten", 2, SQLITE_UTF8, NULL, NULL,
				NULL, NULL);
}

void rewrite_find_tables(struct store *s, struct rewriter *r,
			 struct strings *out)
{
	rewrite_tables(s, r, out);
}

static bool index_entry(void *store, const struct entry *e)
{
	struct attribution a;

	attribution_from_entry(&a, e);
	source_index_put(store, e->skill, e->version, &a);
	attribution_release(&a);
	return true;
}

void source_index_refill(struct store *s)
{
	chain_select(s, index_entry, s, "WHERE type = ?",
		     TEXT(ENTRY_ATTRIBUTION));
}

int64_t rewrite_store(struct store *s, struct rewriter *r,
		      const struct seqs *entries)
{
	json_object *body = tombstone_encode(&(struct digests){ 0 }, 0);
	struct entry_rewrite w = { s, r, json_set_array(body, "entries") };

	EACH (seq, *entries)
		chain_select(s, rewrite_entry, &w, "WHERE seq = ?", INT(*seq));
	/* An address may spell a locator in a way that the rewriter misses. */
	sql_run(s,
		"DELETE FROM mention WHERE (skill, version) IN (SELECT skill, "
		"version FROM entry WHERE type = ? AND original != x'')",
		TEXT(ENTRY_ATTRIBUTION));
	rewrite_tables(s, r, NULL);
	/* An entry that stays as it was needs its old rows. */
	source_index_refill(s);
	return chain_add(s, ENTRY_FORGET, 0, 0, body);
}

bool rewrite_check_tombstone(const struct entry *e)
{
	json_object *body = json_parse(e->body, NULL);
	struct digest text;
	bool ok = true;

	JSON_EACH (row, json_get(body, "entries")) {
		int64_t seq = json_int(json_at(row.v, 0), "");

		ok &= seq > 0 && seq < e->seq &&
		      digest_from_hex(json_text(json_at(row.v, 1), ""), &text);
	}
	json_object_put(body);
	return ok;
}

static bool read_tombstone(void *store, const struct entry *e)
{
	json_object *body = json_parse(e->body, NULL);
	struct store *s = store;

	JSON_EACH (row, json_get(body, "entries")) {
		int64_t seq = json_int(json_at(row.v, 0), "");
		struct digest *text = xcalloc(1, sizeof(*text));

		digest_from_hex(json_text(json_at(row.v, 1), ""), text);
		free(table_get(&s->rewritten, KEY(seq)));
		table_put(&s->rewritten, KEY(seq), text);
	}
	s->rewritten_upto = e->seq;
	json_object_put(body);
	return true;
}

bool rewrite_is_on_record(struct store *s, const struct entry *e)
{
	const struct digest *promised;
	struct digest text;

	/* A reader's snapshot does not change, so a reader looks only once. */
	if (s->writer || !s->rewritten_known)
		chain_each_from(s, ENTRY_FORGET, 0, 0, s->rewritten_upto + 1,
				read_tombstone, s);
	s->rewritten_known = true;
	promised = table_get(&s->rewritten, KEY(e->seq));
	if (!promised || !e->original.n)
		return !promised && !e->original.n;
	text = entry_text_hash(e);
	return !is_fixed(e) && digest_eq(&text, promised);
}
