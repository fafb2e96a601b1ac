/* Statements, for the files of this folder alone. */
#ifndef STORE_SQL_H
#define STORE_SQL_H

#include <sqlite3.h>

#include "agent/store/store.h"
#include "scanner/base/table.h"

struct store {
	sqlite3 *db;
	char *dir, *file;
	struct table statements;
	int64_t format; /* as it was found */
	bool exists, failed;
	char *failure;	     /* what SQLite last failed with, or NULL */
	bool writer;	     /* has accepted the database, and may change it */
	bool damaged;	     /* so that every transaction fails from now on */
	bool counted, holes; /* for chain_has_holes() */
	VEC(struct pending) unsummed;
	const struct overlay *overlay; /* or NULL; see overlay.h */
	struct ZSTD_CCtx_s *packer;
	struct ZSTD_DCtx_s *unpacker;
};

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

/* `...` is the values, or NONE. */
#define NONE ((struct sql_value){ 0 })
#define sql_query(s, sql, ...) \
	sql_start(s, sql, (const struct sql_value[]){ __VA_ARGS__, NONE })
#define sql_int(s, ...) sql_finish(s, sql_query(s, __VA_ARGS__))
#define sql_run(s, ...) ((void)sql_int(s, __VA_ARGS__))

sqlite3_stmt *sql_start(struct store *s, const char *sql,
			const struct sql_value *values);

/* For a statement with a table's name in it, as "%w". Finalize it. */
sqlite3_stmt *sql_prepare(struct store *s, const char *fmt, ...);

/* Steps to the next row. After the last, or sql_stop(), it is ready again. */
bool sql_row(struct store *s, sqlite3_stmt *q);
void sql_stop(sqlite3_stmt *q);

/* Runs it, and returns the first column of the first row, or 0. */
int64_t sql_finish(struct store *s, sqlite3_stmt *q);

/* Several statements, without values. */
void sql_script(struct store *s, const char *sql);

/* Replaces the whole database with a copy of another. */
void store_copy(struct store *s, struct store *from);

/* Borrowed until the next step. NULL reads as empty. */
struct span sql_bytes(sqlite3_stmt *q, int column);
char *sql_dup(sqlite3_stmt *q, int column);

/* Logs SQLite's own account of what went wrong. */
void sql_fail(struct store *s);
void sql_damaged(struct store *s, const char *finding);

/* Opens a database without looking at it. It has failed if it could not. */
struct store *store_connect(const char *dir, const char *file, int flags);

/* Checks the format, and brings it up to date if `writable`. */
int schema_prepare(struct store *s, bool writable);

/* The format that this program writes. A blank database has format 0. */
int64_t schema_latest(void);

/* Takes the database from one format to a later one, within a transaction. */
void schema_migrate(struct store *s, int64_t from, int64_t to);

/* Makes the tables in a blank database, and sets nothing else. */
int schema_create(struct store *s);

/* False, with the reason, unless it has our tables and indexes and no more. */
bool schema_check(struct store *s, struct buf *reason);
void schema_tables(struct store *s, struct strings *names);

#endif
