/* Running SQL statements. Only the files of agent/store use this. */
#ifndef STORE_SQL_H
#define STORE_SQL_H

#include <sqlite3.h>

#include "agent/store/gate_stamp_writer.h"
#include "agent/store/store.h"
#include "scanner/base/cipher.h"
#include "scanner/base/json.h"
#include "scanner/base/table.h"

struct store {
	sqlite3 *db;
	char *dir, *file;
	struct table statements; /* prepared, by the address of their text */
	int64_t format;		 /* that the file had when it was opened */
	bool exists, failed;
	char *failure; /* SQLite's last error, or NULL */
	bool writer;   /* the database passed its checks, and may be changed */
	bool damaged;  /* every transaction fails from now on */
	/* Another program may have changed it since our last commit. */
	bool disturbed;
	int64_t data_version;	 /* SQLite's, which shows that */
	bool holes_known, holes; /* the cached result of chain_has_holes() */
	/* What the tombstones up to an entry say; see rewrite.c. */
	struct table rewritten;
	int64_t rewritten_upto;
	bool rewritten_known;
	/* See operation_get_for(). */
	struct operation *operation;
	struct digest operation_head;
	VEC(struct checksum_change) unsummed;
	struct gate_stamp_writer gate_stamp;
	const struct overlay *overlay; /* or NULL; see overlay.h */
	struct cipher cipher; /* of fingerprints; see fingerprint_key.h */
	struct ZSTD_CCtx_s *packer;
	struct ZSTD_DCtx_s *unpacker;
};

#define SALVAGE_ADVICE \
	"'skilltrail backup --salvage DIR' saves all that can still be read"

/* A value to bind. Text and bytes are borrowed until the statement ends. */
struct sql_value {
	int type;
	int64_t number;
	struct span bytes;
};

#define INT(x) \
	((struct sql_value){ .type = SQLITE_INTEGER, .number = (int64_t)(x) })
#define BLOB(x) ((struct sql_value){ .type = SQLITE_BLOB, .bytes = (x) })
#define SPAN(x) ((struct sql_value){ .type = SQLITE_TEXT, .bytes = (x) })
#define TEXT(x) SPAN(span_of(x))
#define NONE ((struct sql_value){ 0 })

/*
 * Starts a statement; `...` is its values, or NONE. The prepared statement is
 * cached by the address of `sql`, which must therefore be a constant.
 */
#define sql_query(s, sql, ...) \
	sql_start(s, sql, (const struct sql_value[]){ __VA_ARGS__, NONE })
sqlite3_stmt *sql_start(struct store *s, const char *sql,
			const struct sql_value *values);

/*
 * Each runs a query, given as to sql_query(), and reads its first column.
 * Without a row, sql_int() gives 0, sql_json() NULL, and sql_buf() empties
 * `out`. sql_strings() appends the text of every row.
 */
#define sql_int(s, ...) sql_read_int(s, sql_query(s, __VA_ARGS__))
#define sql_run(s, ...) ((void)sql_int(s, __VA_ARGS__))
#define sql_json(s, ...) sql_read_json(s, sql_query(s, __VA_ARGS__))
#define sql_buf(s, out, ...) sql_read_buf(s, sql_query(s, __VA_ARGS__), out)
#define sql_strings(s, out, ...) \
	sql_read_strings(s, sql_query(s, __VA_ARGS__), out)
int64_t sql_read_int(struct store *s, sqlite3_stmt *q);
json_object *sql_read_json(struct store *s, sqlite3_stmt *q);
void sql_read_buf(struct store *s, sqlite3_stmt *q, struct buf *out);
void sql_read_strings(struct store *s, sqlite3_stmt *q, struct strings *out);

/* For a statement that names a table, as "%w". The caller finalizes it. */
sqlite3_stmt *sql_prepare(struct store *s, const char *fmt, ...);

/* Steps to the next row. To leave before the last, call sql_stop(). */
bool sql_row(struct store *s, sqlite3_stmt *q);
#define sql_stop sqlite3_reset

/* Columns. The bytes are borrowed until the next step; NULL reads as empty. */
#define sql_number sqlite3_column_int64
struct span sql_bytes(sqlite3_stmt *q, int column);
char *sql_dup(sqlite3_stmt *q, int column);

/* Runs several statements, without values. */
void sql_script(struct store *s, const char *sql);

/* Both raise an error and fail the store: SQLite's last, or damage. */
void sql_fail(struct store *s);
void sql_damaged(struct store *s, const char *finding);

/* Opens a database without checking it. Never NULL: test `failed`. */
struct store *store_connect(const char *dir, const char *file, int flags);

/* Replaces the whole database with a copy of another. */
void store_copy(struct store *s, struct store *from);

/*
 * Reads every page, and compares each table with its indexes. False if there is
 * damage, which is then described in `reason`.
 */
bool store_check_pages(struct store *s, struct buf *reason);

#endif
