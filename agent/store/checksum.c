#define SQLITE_ENABLE_PREUPDATE_HOOK
#include "agent/store/checksum.h"

#include "agent/store/schema.h"
#include "agent/store/sql.h"
#include "scanner/base/digest.h"

/* SQLite changes this table without telling the hook. It has a few rows. */
#define COUNTERS "sqlite_sequence"

/* Both numbers wrap around, so rows can be subtracted in any order. */
struct table_sum {
	uint64_t count, sum;
};

struct checksum_change {
	char *table;
	struct table_sum change;
};

/* Blobs are checked by their hashes instead, and may be repaired. */
static bool has_checksum(const char *table)
{
	return !str_eq(table, "seal") && !str_eq(table, "blob");
}

/* Entries are only counted: their hashes already protect their contents. */
static bool is_summed(const char *table)
{
	return !str_eq(table, "entry");
}

/* SQLite may present an integral REAL as an integer, so both hash alike. */
static void add_value(struct buf *row, sqlite3_value *value)
{
	int type = sqlite3_value_type(value);
	struct span bytes = { "", 0 };
	int64_t number = 0;

	if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
		bytes.p = sqlite3_value_blob(value);
		number = sqlite3_value_bytes(value);
		bytes.n = (size_t)number;
	} else if (type != SQLITE_NULL) {
		double real = sqlite3_value_double(value);

		number = sqlite3_value_int64(value);
		if (type == SQLITE_FLOAT && (double)number != real)
			memcpy(&number, &real, sizeof(number));
		else
			type = SQLITE_INTEGER;
	}
	buf_addc(row, (char)type);
	for (int shift = 56; shift >= 0; shift -= 8)
		buf_addc(row, (char)((uint64_t)number >> shift));
	if (bytes.n)
		buf_add(row, bytes);
}

/* Hashes the values in `row`, and empties it. */
static uint64_t row_sum(struct buf *row)
{
	struct digest hash = digest_of(buf_span(row));

	buf_resize(row, 0);
	return (uint64_t)digest_short(&hash);
}

static uint64_t changed_row(sqlite3 *db,
			    int (*column)(sqlite3 *, int, sqlite3_value **))
{
	struct buf row = { 0 };
	sqlite3_value *value;
	uint64_t sum;

	for (int i = 0; i < sqlite3_preupdate_count(db); i++)
		if (column(db, i, &value) == SQLITE_OK)
			add_value(&row, value);
	sum = row_sum(&row);
	buf_release(&row);
	return sum;
}

static struct table_sum *pending_for(struct store *s, const char *table)
{
	EACH (p, s->unsummed)
		if (str_eq(p->table, table))
			return &p->change;
	PUSH(s->unsummed, (struct checksum_change){ .table = xstrdup(table) });
	return &s->unsummed.v[s->unsummed.n - 1].change;
}

static void on_change(void *store, sqlite3 *db, int op, const char *schema,
		      const char *table, sqlite3_int64 old_id,
		      sqlite3_int64 new_id)
{
	struct table_sum *change;

	(void)old_id;
	(void)new_id;
	if (!str_eq(schema, "main") || !has_checksum(table))
		return;
	change = pending_for(store, table);
	change->count +=
		(uint64_t)((op == SQLITE_INSERT) - (op == SQLITE_DELETE));
	if (op != SQLITE_INSERT && is_summed(table))
		change->sum -= changed_row(db, sqlite3_preupdate_old);
	if (op != SQLITE_DELETE && is_summed(table))
		change->sum += changed_row(db, sqlite3_preupdate_new);
}

void checksum_attach(struct store *s)
{
	sqlite3_preupdate_hook(s->db, on_change, s);
}

static struct table_sum stored_sum(struct store *s, const char *table)
{
	sqlite3_stmt *q = sql_query(
		s, "SELECT count, sum FROM seal WHERE name = ?", TEXT(table));
	struct table_sum t = { 0 };

	if (sql_row(s, q)) {
		t.count = (uint64_t)sql_number(q, 0);
		t.sum = (uint64_t)sql_number(q, 1);
		sql_stop(q);
	}
	return t;
}

static struct table_sum actual_sum(struct store *s, const char *table)
{
	sqlite3_stmt *q = sql_prepare(s, "SELECT * FROM \"%w\"", table);
	struct buf row = { 0 };
	struct table_sum t = { 0 };

	for (; sql_row(s, q); t.count++) {
		for (int i = 0; i < sqlite3_column_count(q); i++)
			add_value(&row, sqlite3_column_value(q, i));
		t.sum += row_sum(&row);
	}
	sqlite3_finalize(q);
	buf_release(&row);
	return t;
}

static bool sum_eq(struct table_sum a, struct table_sum b)
{
	return a.count == b.count && a.sum == b.sum;
}

static void store_sum(struct store *s, const char *table, struct table_sum t)
{
	if (!t.count && !t.sum)
		sql_run(s, "DELETE FROM seal WHERE name = ?", TEXT(table));
	else
		sql_run(s, "REPLACE INTO seal VALUES (?, ?, ?)", TEXT(table),
			INT(t.count), INT(t.sum));
}

void checksum_flush(struct store *s)
{
	EACH (p, s->unsummed) {
		struct table_sum t;

		if (!p->change.count && !p->change.sum)
			continue;
		t = stored_sum(s, p->table);
		store_sum(s, p->table,
			  (struct table_sum){ t.count + p->change.count,
					      t.sum + p->change.sum });
	}
	checksum_discard(s);
}

void checksum_finish(struct store *s)
{
	struct table_sum counters;

	if (sqlite3_txn_state(s->db, "main") != SQLITE_TXN_WRITE)
		return;
	checksum_flush(s);
	counters = actual_sum(s, COUNTERS);
	if (!sum_eq(counters, stored_sum(s, COUNTERS)))
		store_sum(s, COUNTERS, counters);
}

void checksum_discard(struct store *s)
{
	EACH (p, s->unsummed)
		free(p->table);
	free(s->unsummed.v);
	memset(&s->unsummed, 0, sizeof(s->unsummed));
}

int64_t checksum_entries(struct store *s)
{
	return (int64_t)stored_sum(s, "entry").count;
}

bool checksum_check(struct store *s, struct buf *reason)
{
	struct strings tables = { 0 };
	const char *edited = NULL;
	int64_t rows = 0;

	schema_tables(s, &tables);
	EACH (table, tables) {
		struct table_sum t = stored_sum(s, *table);

		if (!has_checksum(*table))
			continue;
		rows += t.count != 0;
		if (!edited &&
		    (is_summed(*table) ? !sum_eq(t, actual_sum(s, *table))
				       : t.sum != 0))
			edited = *table;
	}
	if (!edited && rows != sql_int(s, "SELECT count(*) FROM seal", NONE))
		edited = "seal";
	if (edited && !s->failed)
		buf_addf(reason, "the table '%s' is not as skilltrail left it",
			 edited);
	strings_release(&tables);
	return !edited;
}
