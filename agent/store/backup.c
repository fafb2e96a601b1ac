#include "agent/store/backup.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "agent/store/coverage.h"
#include "agent/store/file_filter.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/rewrite.h"
#include "agent/store/schema.h"
#include "agent/store/segment.h"
#include "agent/store/signer.h"
#include "agent/store/sql.h"
#include "agent/store/stored_text.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/tree/listing.h"

/* A copy's name until it is complete, so that half a copy is never used. */
#define UNFINISHED STORE_FILE ".part"

/*
 * After a failed read some rows are skipped, one more for each
 * FAILURES_PER_STEP failures. FAILURES_MAX failures skip three million rows.
 */
#define FAILURES_MAX 20000
#define FAILURES_PER_STEP 64

int backup_prepare(const char *dir)
{
	struct listing names = { 0 };
	int fd = -1, rc = 0;

	signal(SIGXFSZ, SIG_IGN);
	if (file_mkdirs(dir, 0700) < 0 ||
	    (fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0 ||
	    listing_read(&names, fd) < 0)
		rc = error_errno("cannot make the folder '%s'", dir);
	else if (names.n)
		rc = error_invalid("'%s' is not empty; name a new folder", dir);
	else if (fchmod(fd, 0700) < 0)
		rc = error_errno("cannot make '%s' private", dir);
	listing_release(&names);
	file_close(fd);
	return rc;
}

/* Closes `copy`. Gives it its final name and the keys, or else removes it. */
static int copy_finish(struct store *s, struct store *copy, const char *dir)
{
	static const char *const keys[] = { FINGERPRINT_KEY_FILE,
					    SIGNER_NEXT_FILE, SIGNER_FILE };
	char *part = path_join(dir, UNFINISHED),
	     *file = path_join(dir, STORE_FILE);
	int rc = copy->failed ? -1 : 0;

	store_close(copy);
	if (rc == 0 && rename(part, file) < 0)
		rc = error_errno("cannot make '%s'", file);
	if (rc < 0)
		unlink(part);
	/* Writing a key also syncs the folder. A lost key is left out. */
	for (size_t i = 0; i < LEN(keys) && rc == 0; i++) {
		char *path = path_join(dir, keys[i]);
		struct digest key;

		if (key_file_read(s, keys[i], &key) == KEY_SOUND &&
		    file_replace(path, digest_span(&key), 0600) < 0) {
			rc = error_errno("cannot write '%s'", path);
			unlink(file);
		}
		free(path);
	}
	free(part);
	free(file);
	return rc;
}

/* The copy needs no journal, as it is of no use until it is complete. */
static struct store *copy_start(const char *dir)
{
	char *part = path_join(dir, UNFINISHED);
	struct store *copy = store_connect(
		dir, part, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);

	sql_script(copy,
		   "PRAGMA journal_mode = OFF; PRAGMA synchronous = FULL");
	free(part);
	return copy;
}

int backup_copy(struct store *s, const char *dir)
{
	struct store *copy = copy_start(dir);

	store_copy(copy, s);
	return copy_finish(s, copy, dir);
}

/* Damage may leave a row with values that its table would refuse. */
static bool copy_row(struct store *copy, sqlite3_stmt *insert, sqlite3_stmt *q)
{
	int rc;

	for (int i = 1; i < sqlite3_column_count(q); i++)
		sqlite3_bind_value(insert, i, sqlite3_column_value(q, i));
	rc = sqlite3_step(insert);
	if (rc != SQLITE_DONE && rc != SQLITE_CONSTRAINT &&
	    rc != SQLITE_MISMATCH)
		sql_fail(copy);
	sqlite3_reset(insert);
	return rc == SQLITE_DONE;
}

/* `q` gives a row's id and then its values. Returns false if any was lost. */
static bool copy_rows(struct store *copy, sqlite3_stmt *insert, sqlite3_stmt *q)
{
	bool complete = true, resumes = sqlite3_bind_parameter_count(q);
	int64_t next = 0;

	for (int failures = 0; failures < FAILURES_MAX && !copy->failed;) {
		int rc = SQLITE_ERROR;

		if (resumes)
			sqlite3_bind_int64(q, 1, next);
		while (!copy->failed && (rc = sqlite3_step(q)) == SQLITE_ROW) {
			next = MAX(next, MIN(sql_number(q, 0), INT64_MAX / 2));
			complete &= copy_row(copy, insert, q);
		}
		if (copy->failed || rc == SQLITE_DONE || !resumes)
			return complete && !copy->failed && rc == SQLITE_DONE;
		sqlite3_reset(q);
		complete = false;
		next += 1 + failures++ / FAILURES_PER_STEP;
	}
	return false;
}

static sqlite3_stmt *try_prepare(struct store *s, const char *fmt,
				 const char *table)
{
	char *sql = sqlite3_mprintf(fmt, table);
	sqlite3_stmt *q = NULL;

	sqlite3_prepare_v2(s->db, sql, -1, &q, NULL);
	sqlite3_free(sql);
	return q;
}

/* In a table with row ids, reading can start again beyond a bad page. */
static bool copy_table(struct store *s, struct store *copy, const char *table)
{
	int64_t columns = sql_int(
		copy, "SELECT count(*) FROM pragma_table_info(?)", TEXT(table));
	sqlite3_stmt *q = try_prepare(
		s, "SELECT rowid, * FROM \"%w\" WHERE rowid >= ?", table);
	sqlite3_stmt *insert;
	struct buf marks = { 0 };
	bool complete;

	if (!q)
		q = try_prepare(s, "SELECT 0, * FROM \"%w\"", table);
	for (int64_t i = 0; i < columns; i++)
		buf_adds(&marks, i ? ", ?" : "?");
	insert = sql_prepare(copy, "INSERT INTO \"%w\" VALUES (%s)", table,
			     buf_str(&marks));
	complete = q && insert && sqlite3_column_count(q) == columns + 1 &&
		   copy_rows(copy, insert, q);
	sqlite3_finalize(q);
	sqlite3_finalize(insert);
	buf_release(&marks);
	return complete;
}

static void salvage(struct store *s, struct store *copy, struct strings *torn)
{
	struct strings tables = { 0 };

	store_begin(copy);
	/* Rows fit the tables of the format that they were written in. */
	schema_migrate(copy, 0, s->format);
	schema_tables(copy, &tables);
	EACH (table, tables)
		if (!str_in(*table, "seal sqlite_sequence mention") &&
		    !copy_table(s, copy, *table))
			strings_add(torn, *table);
	schema_migrate(copy, s->format, schema_latest());
	source_index_refill(copy);
	/* Partial evidence would mislead, and transcripts can be reread. */
	evidence_reset(copy);
	segments_reset(copy);
	file_filters_reset(copy);
	stored_text_reset(copy);
	gap_append(copy,
		   &(struct gap){ "salvaged", "",
				  "the store was rebuilt from what could "
				  "be read, and its tables taken on trust",
				  0, clock_now() });
	store_commit(copy);
	strings_release(&tables);
}

int backup_salvage(const char *from, const char *dir, struct strings *torn)
{
	char *file = path_join(from, STORE_FILE);
	struct store *s = store_connect(from, file, SQLITE_OPEN_READONLY);
	int rc = -1;

	/* With this, SQLite reads a file that has been cut short. */
	sql_script(s, "PRAGMA writable_schema = ON; BEGIN");
	if (schema_read_format(s) == 0) {
		struct store *copy = copy_start(dir);

		if (!copy->failed)
			salvage(s, copy, torn);
		rc = copy_finish(s, copy, dir);
	} else if (s->damaged) {
		error_fault("its list of tables is lost, so nothing could be "
			    "saved; see RECOVERY in skilltrail(7)");
	}
	store_close(s);
	free(file);
	return rc;
}

void backup_note(struct store *s, const char *dir)
{
	sql_run(s, "REPLACE INTO backup VALUES (?, ?)", TEXT(dir),
		INT(chain_head(s).seq));
}

void backups_since(struct store *s, int64_t seq, struct strings *dirs)
{
	sql_strings(s, dirs,
		    "SELECT path FROM backup WHERE seq >= ? ORDER BY seq",
		    INT(seq));
}
