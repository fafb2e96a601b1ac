#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>
#include <zstd.h>

#include "agent/store/checksum.h"
#include "agent/store/health.h"
#include "agent/store/sql.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/percent.h"

#define BUSY_MS 10000

int store_lock(const char *dir)
{
	char *path = path_join(dir, "lock");
	int fd = -1;

	if (file_mkdirs(dir, 0700) < 0 || chmod(dir, 0700) < 0) {
		error_errno("cannot set up the state folder '%s'", dir);
	} else if ((fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0) {
		error_errno("cannot open '%s'", path);
	} else if (flock(fd, LOCK_EX | LOCK_NB) < 0) {
		file_close(fd);
		fd = errno == EWOULDBLOCK
			     ? STORE_BUSY
			     : error_errno("cannot lock '%s'", path);
	}
	free(path);
	return fd;
}

/* A trigger or a view in the file is not ours, and must not run. */
static void configure(struct store *s)
{
	sqlite3_busy_timeout(s->db, BUSY_MS);
	sqlite3_db_config(s->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
	sqlite3_db_config(s->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_db_config(s->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	/* Or a statement on a table with a partial index is compiled each time.
	 */
	sqlite3_db_config(s->db, SQLITE_DBCONFIG_ENABLE_QPSG, 1, NULL);
	/* Until it is accepted, not even closing it may change it. */
	sqlite3_db_config(s->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	/* A reader cannot make the log's files on a full or read-only disk. */
	sqlite3_file_control(s->db, "main", SQLITE_FCNTL_PERSIST_WAL,
			     &(int){ 1 });
	checksum_attach(s);
}

/*
 * SQLite reads a database in WAL mode only with the log's files beside it. If
 * there is no log and none can be made, it is told that the file stays as it
 * is.
 */
static char *uri_of(const char *dir, const char *file, int flags)
{
	struct buf uri = { 0 };

	buf_adds(&uri, *file == '/' ? "file://" : "file:");
	percent_encode(&uri, span_of(file), "?#");
	if ((flags & SQLITE_OPEN_READONLY) && access(dir, W_OK) < 0 &&
	    !health_stat(file, "-shm").st_nlink &&
	    !health_stat(file, "-wal").st_size &&
	    !health_stat(file, "-journal").st_size)
		buf_adds(&uri, "?immutable=1");
	return buf_detach(&uri);
}

struct store *store_connect(const char *dir, const char *file, int flags)
{
	struct store *s = xcalloc(1, sizeof(*s));
	char *uri = uri_of(dir, file, flags);
	mode_t mask = umask(077);

	/* Counting takes a lock for each allocation. Only a first call tells.
	 */
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
	s->dir = xstrdup(dir);
	s->file = xstrdup(file);
	if (sqlite3_open_v2(uri, &s->db,
			    flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
			    NULL) != SQLITE_OK)
		sql_fail(s);
	umask(mask);
	free(uri);
	if (!s->failed)
		configure(s);
	return s;
}

void store_copy(struct store *s, struct store *from)
{
	sqlite3_backup *b;
	bool whole;

	if (s->failed)
		return;
	b = sqlite3_backup_init(s->db, "main", from->db, "main");
	whole = b && sqlite3_backup_step(b, -1) == SQLITE_DONE;
	if (sqlite3_backup_finish(b) != SQLITE_OK || !whole)
		sql_fail(s);
}

static struct store *open_database(const char *dir, const char *file, int flags)
{
	struct store *s = store_connect(dir, file, flags);

	if (schema_prepare(s, flags & SQLITE_OPEN_READWRITE) == 0)
		return s;
	store_close(s);
	return NULL;
}

struct store *store_open_writer(const char *dir)
{
	char *file = path_join(dir, STORE_FILE);
	struct store *s = NULL;

	/* A limit on file size is then a failure like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	if (health_check_files(dir, file) == 0)
		s = open_database(dir, file,
				  SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
	if (s) {
		s->writer = true;
		sqlite3_db_config(s->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0,
				  NULL);
	}
	free(file);
	return s;
}

struct store *store_open_empty(const char *dir)
{
	struct store *s = open_database(dir, ":memory:", SQLITE_OPEN_READWRITE);

	if (s)
		s->exists = false;
	return s;
}

static struct store *open_as_found(const char *dir)
{
	char *file = path_join(dir, STORE_FILE);
	struct store *s;

	if (health_check_files(dir, file) < 0)
		s = NULL;
	else if (access(file, F_OK) < 0 && errno == ENOENT)
		s = store_open_empty(dir);
	else if ((s = open_database(dir, file, SQLITE_OPEN_READONLY)) &&
		 !s->exists) {
		store_close(s);
		s = store_open_empty(dir);
	}
	free(file);
	return s;
}

/* The mode is asked too, since root may write what was meant to be kept. */
static bool is_ours_to_change(const char *path)
{
	struct stat st;

	return stat(path, &st) == 0 && st.st_uid == geteuid() &&
	       (st.st_mode & S_IWUSR) && access(path, W_OK) == 0;
}

/* Migrates the database of a reader, if it can be the writer for a moment. */
static struct store *migrate_in_place(struct store *s)
{
	char *dir;
	int lock;

	if (!is_ours_to_change(s->dir) || !is_ours_to_change(s->file) ||
	    (lock = store_lock(s->dir)) < 0)
		return s;
	dir = xstrdup(s->dir);
	store_close(s);
	store_close(store_open_writer(dir));
	close(lock);
	s = open_as_found(dir);
	free(dir);
	return s;
}

/* Closes a reader, and returns a migrated copy of its database. */
static struct store *migrate_in_memory(struct store *old)
{
	struct store *s =
		store_connect(old->dir, ":memory:", SQLITE_OPEN_READWRITE);

	/* Messages and sizes are about the file. */
	str_set(&s->file, old->file);
	s->exists = true;
	store_copy(s, old);
	store_close(old);
	/* A writer may have migrated the file since its format was read. */
	s->format = sql_int(s, "PRAGMA user_version", NONE);
	if (!s->failed) {
		store_begin(s);
		schema_migrate(s, s->format, schema_latest());
		if (store_commit(s) == 0)
			return s;
	}
	store_close(s);
	return NULL;
}

struct store *store_open_reader(const char *dir)
{
	struct store *s = open_as_found(dir);

	if (s && store_outdated(s))
		s = migrate_in_place(s);
	if (s && store_outdated(s))
		s = migrate_in_memory(s);
	if (s)
		sql_script(s, "BEGIN");
	return s;
}

bool store_outdated(const struct store *s)
{
	return !s->writer && s->format && s->format < schema_latest();
}

bool store_is_writer(const struct store *s)
{
	return s->writer;
}

bool store_exists(const struct store *s)
{
	return s->exists;
}

bool store_removed(const struct store *s)
{
	int moved = 0;

	sqlite3_file_control(s->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
	return moved;
}

const char *store_dir(const struct store *s)
{
	return s->dir;
}

static void finalize(void *statement)
{
	sqlite3_finalize(statement);
}

void store_close(struct store *s)
{
	if (!s)
		return;
	table_release(&s->statements, finalize);
	sqlite3_close(s->db);
	if (s->writer)
		health_remember(s);
	checksum_discard(s);
	ZSTD_freeCCtx(s->packer);
	ZSTD_freeDCtx(s->unpacker);
	free(s->dir);
	free(s->file);
	free(s->failure);
	free(s);
}

void store_begin(struct store *s)
{
	s->failed = false;
	if (s->damaged)
		sql_damaged(s, "as was found earlier");
	/*
	 * A reader may hold the write lock for a moment, and SQLite does not
	 * wait for it in a transaction that has already read.
	 */
	sql_run(s, "BEGIN IMMEDIATE", NONE);
}

int store_commit(struct store *s)
{
	checksum_finish(s);
	sql_run(s, "COMMIT", NONE);
	if (!s->failed)
		return 0;
	sqlite3_exec(s->db, "ROLLBACK", NULL, NULL, NULL);
	checksum_discard(s);
	return -1;
}

/*
 * A commit is synced before it can be read, unless its writer was killed
 * between the two. SQLite has no lock on the log that closing could drop.
 */
int store_flush(struct store *s)
{
	char *log = xformat("%s-wal", s->file);
	int fd = open(log, O_RDONLY | O_CLOEXEC), rc = 0;

	if (fd < 0 ? errno != ENOENT
		   : fdatasync(fd) < 0 && errno != EROFS && errno != EINVAL)
		rc = error_errno("cannot sync '%s'", log);
	file_close(fd);
	free(log);
	return rc;
}

bool store_failed(const struct store *s)
{
	return s->failed;
}

const char *store_failure(const struct store *s)
{
	return s->failure ? s->failure : "the store cannot be read";
}

void store_fail(struct store *s)
{
	s->failed = true;
}

void store_mark(struct store *s)
{
	checksum_flush(s);
	sql_run(s, "SAVEPOINT mark", NONE);
}

void store_unmark(struct store *s, bool keep)
{
	if (!keep) {
		sql_run(s, "ROLLBACK TO mark", NONE);
		checksum_discard(s);
	}
	sql_run(s, "RELEASE mark", NONE);
}

int64_t store_get(struct store *s, const char *name)
{
	return sql_int(s, "SELECT value FROM meta WHERE name = ?", TEXT(name));
}

void store_set(struct store *s, const char *name, int64_t value)
{
	sql_run(s, "REPLACE INTO meta VALUES (?, ?)", TEXT(name), INT(value));
}
