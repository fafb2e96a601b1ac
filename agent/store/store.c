#include "agent/store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>
#include <zstd.h>

#include "agent/store/checksum.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/operation.h"
#include "agent/store/schema.h"
#include "agent/store/screen_rows.h"
#include "agent/store/sql.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/percent.h"

#define BUSY_MS 10000

/* Beside the database: how its files looked when the last writer closed it. */
#define STAMP_SUFFIX "-closed"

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

/* Of the database file, or a companion such as "-wal". Zeros if absent. */
static struct stat store_stat(const char *file, const char *suffix)
{
	char *path = xformat("%s%s", file, suffix);
	struct stat st;

	if (stat(path, &st) < 0)
		memset(&st, 0, sizeof(st));
	free(path);
	return st;
}

/* A trigger or a view in the file is not ours, and must not run. */
static void configure(struct store *s)
{
	sqlite3_busy_timeout(s->db, BUSY_MS);
	sqlite3_db_config(s->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
	sqlite3_db_config(s->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_db_config(s->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	/* Without this, a query on a partial index is recompiled each time. */
	sqlite3_db_config(s->db, SQLITE_DBCONFIG_ENABLE_QPSG, 1, NULL);
	/* Until the database has passed its checks, closing must not write. */
	sqlite3_db_config(s->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	/* A reader cannot make the log's files on a full or read-only disk. */
	sqlite3_file_control(s->db, "main", SQLITE_FCNTL_PERSIST_WAL,
			     &(int){ 1 });
	checksum_attach(s);
}

/*
 * SQLite reads a database in WAL mode only with the log's files beside it. If
 * there is no log and none can be made, the file is declared immutable.
 */
static char *uri_of(const char *dir, const char *file, int flags)
{
	struct buf uri = { 0 };

	buf_adds(&uri, *file == '/' ? "file://" : "file:");
	percent_encode(&uri, span_of(file), "?#");
	if ((flags & SQLITE_OPEN_READONLY) && access(dir, W_OK) < 0 &&
	    !store_stat(file, "-shm").st_nlink &&
	    !store_stat(file, "-wal").st_size &&
	    !store_stat(file, "-journal").st_size)
		buf_adds(&uri, "?immutable=1");
	return buf_detach(&uri);
}

struct store *store_connect(const char *dir, const char *file, int flags)
{
	struct store *s = xcalloc(1, sizeof(*s));
	char *uri = uri_of(dir, file, flags);
	mode_t mask = umask(077);

	/* Memory statistics cost a lock for each allocation. */
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* only a first call acts */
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
	bool done;

	if (s->failed)
		return;
	b = sqlite3_backup_init(s->db, "main", from->db, "main");
	done = b && sqlite3_backup_step(b, -1) == SQLITE_DONE;
	if (sqlite3_backup_finish(b) != SQLITE_OK || !done)
		sql_fail(s);
}

/*
 * SQLite would wait for ever to open a FIFO, and would take an emptied or
 * deleted database for a new one.
 */
static int check_files(const char *dir, const char *file)
{
	static const char *const suffixes[] = { "", "-journal", "-wal",
						"-shm" };
	struct stat st;

	for (size_t i = 0; i < LEN(suffixes); i++) {
		st = store_stat(file, suffixes[i]);
		if (st.st_nlink && !S_ISREG(st.st_mode))
			return error_fault("'%s%s' is not a regular file; move "
					   "it aside",
					   file, suffixes[i]);
	}
	/* A new store has its first page before it has a log or a key. */
	st = store_stat(file, "");
	if (st.st_size ||
	    (!store_stat(file, "-wal").st_size &&
	     !(st.st_nlink &&
	       store_stat(dir, "/" FINGERPRINT_KEY_FILE).st_nlink)))
		return 0;
	/* A writer may have created the store since the first stat. */
	if (store_stat(file, "").st_size)
		return 0;
	return error_fault(
		"'%s' has been %s; put a backup in its place, or move "
		"the folder aside to start anew",
		file, st.st_nlink ? "emptied" : "removed, but not its log");
}

/* Runs one of SQLite's checks, and adds its first finding to `reason`. */
static bool check_passes(struct store *s, const char *check, struct buf *reason)
{
	sqlite3_stmt *q = sql_query(s, check, NONE);
	struct span rest, line = { "", 0 };

	if (!sql_row(s, q))
		return false;
	/* A heading may come before the finding. */
	for (rest = sql_bytes(q, 0); span_cut(&rest, '\n', &line);)
		if (!span_starts(line, "***"))
			break;
	if (!span_is(line, "ok"))
		buf_add(reason, line);
	sql_stop(q);
	return !reason->n;
}

bool store_check_pages(struct store *s, struct buf *reason)
{
	struct buf finding = { 0 };
	bool ok = check_passes(s, "PRAGMA integrity_check(1)", &finding);

	if (finding.n)
		buf_addf(reason,
			 "the database is damaged (%s); " SALVAGE_ADVICE,
			 buf_str(&finding));
	buf_release(&finding);
	return ok;
}

static char *stamp_make(const struct store *s)
{
	struct stat st = store_stat(s->file, "");

	return xformat("%llu %lld %lld.%09ld %lld\n",
		       (unsigned long long)st.st_ino, (long long)st.st_size,
		       (long long)st.st_ctim.tv_sec, st.st_ctim.tv_nsec,
		       (long long)store_stat(s->file, "-wal").st_size);
}

/* Failure is harmless: the next writer then checks every page. */
static void stamp_save(const struct store *s)
{
	char *path = xformat("%s" STAMP_SUFFIX, s->file), *now = stamp_make(s);
	int fd = -1;

	unlink(path);
	if (!s->damaged && !s->failed && !s->disturbed)
		fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd >= 0)
		file_write_fd(fd, span_of(now));
	file_close(fd);
	free(path);
	free(now);
}

/* Checks every page, unless the files are as the last writer left them. */
static void check_if_changed(struct store *s)
{
	char *path = xformat("%s" STAMP_SUFFIX, s->file), *now = stamp_make(s);
	struct buf saved = { 0 }, reason = { 0 };

	file_read(path, &saved, 256);
	s->disturbed = !str_eq(buf_str(&saved), now);
	if (s->disturbed &&
	    !check_passes(s, "PRAGMA quick_check(1)", &reason) && !s->failed)
		sql_damaged(s, buf_str(&reason));
	buf_release(&saved);
	buf_release(&reason);
	free(path);
	free(now);
}

static int migrate(struct store *s)
{
	store_begin(s);
	schema_migrate(s, s->format, schema_latest());
	return store_commit(s);
}

static struct store *open_database(const char *dir, const char *file, int flags)
{
	struct store *s = store_connect(dir, file, flags);
	int rc = schema_read_format(s);

	if (rc == 0 && (flags & SQLITE_OPEN_READWRITE)) {
		if (s->exists)
			check_if_changed(s);
		s->exists = true;
		sql_script(s, "PRAGMA journal_mode = WAL;"
			      "PRAGMA synchronous = FULL;"
			      "PRAGMA secure_delete = ON;"
			      "PRAGMA journal_size_limit = 4194304;"
			      "PRAGMA temp_store = MEMORY");
		if (!s->failed && s->format < schema_latest())
			migrate(s);
	}
	if (rc == 0 && !s->failed)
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
	if (check_files(dir, file) == 0)
		s = open_database(dir, file,
				  SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
	if (s) {
		s->writer = true;
		s->data_version = sql_int(s, "PRAGMA data_version", NONE);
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

static struct store *open_unmigrated(const char *dir)
{
	char *file = path_join(dir, STORE_FILE);
	struct store *s;

	if (check_files(dir, file) < 0)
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

/* The mode is tested too, since access(2) lets root write anything. */
static bool is_ours_to_change(const char *path)
{
	struct stat st;

	return stat(path, &st) == 0 && st.st_uid == geteuid() &&
	       (st.st_mode & S_IWUSR) && access(path, W_OK) == 0;
}

bool store_may_change(const char *dir)
{
	char *file = path_join(dir, STORE_FILE);
	bool may = is_ours_to_change(dir) && is_ours_to_change(file);

	free(file);
	return may;
}

/* Migrates a reader's database, if the writer's lock is free. */
static struct store *migrate_in_place(struct store *s)
{
	char *dir;
	int lock;

	if (!store_may_change(s->dir) || (lock = store_lock(s->dir)) < 0)
		return s;
	dir = xstrdup(s->dir);
	store_close(s);
	store_close(store_open_writer(dir));
	close(lock);
	s = open_unmigrated(dir);
	free(dir);
	return s;
}

/* Closes a reader, and returns a migrated copy of its database. */
static struct store *migrate_in_memory(struct store *old)
{
	struct store *s =
		store_connect(old->dir, ":memory:", SQLITE_OPEN_READWRITE);

	/* Messages and sizes refer to the file on the disk. */
	str_set(&s->file, old->file);
	s->exists = true;
	store_copy(s, old);
	store_close(old);
	/* A writer may have migrated the file since its format was read. */
	s->format = sql_int(s, "PRAGMA user_version", NONE);
	if (!s->failed && migrate(s) == 0)
		return s;
	store_close(s);
	return NULL;
}

struct store *store_open_reader(const char *dir)
{
	struct store *s = open_unmigrated(dir);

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
	bool in_place;

	if (!s)
		return;
	in_place = s->writer && !store_removed(s);
	if (in_place && !s->failed && sqlite3_get_autocommit(s->db))
		gate_stamp_withdraw(s);
	table_release(&s->statements, finalize);
	table_release(&s->rewritten, free);
	sqlite3_close(s->db);
	if (s->writer)
		stamp_save(s);
	if (in_place)
		gate_stamp_renew(s);
	checksum_discard(s);
	cipher_release(&s->cipher);
	operation_cache_clear(s);
	ZSTD_freeCCtx(s->packer);
	ZSTD_freeDCtx(s->unpacker);
	free(s->dir);
	free(s->file);
	free(s->failure);
	free(s);
}

/* What was worked out from the record must not hide damage to the record. */
static void drop_caches_if_disturbed(struct store *s)
{
	int64_t version = sql_int(s, "PRAGMA data_version", NONE);

	s->disturbed |= version != s->data_version;
	s->data_version = version;
	if (s->disturbed) {
		screen_rows_clear(s);
		operation_cache_clear(s);
	}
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
	if (s->writer)
		drop_caches_if_disturbed(s);
}

int store_commit(struct store *s)
{
	checksum_finish(s);
	if (s->writer)
		gate_stamp_withdraw(s);
	sql_run(s, "COMMIT", NONE);
	if (!s->failed) {
		s->disturbed &= !s->writer;
		if (s->writer && !store_removed(s))
			gate_stamp_renew(s);
		return 0;
	}
	s->gate_stamp.known = false;
	sqlite3_exec(s->db, "ROLLBACK", NULL, NULL, NULL);
	checksum_discard(s);
	table_release(&s->rewritten, free);
	s->rewritten_upto = 0;
	return -1;
}

/*
 * A commit is synced before it can be read, unless its writer was killed
 * between the two. Closing the log here is safe: SQLite holds no lock on it.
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

void store_savepoint(struct store *s)
{
	checksum_flush(s);
	sql_run(s, "SAVEPOINT mark", NONE);
}

void store_savepoint_end(struct store *s, bool keep)
{
	if (!keep) {
		sql_run(s, "ROLLBACK TO mark", NONE);
		checksum_discard(s);
	}
	sql_run(s, "RELEASE mark", NONE);
}

static bool empty_log(struct store *s)
{
	return !sql_int(s, "PRAGMA wal_checkpoint(TRUNCATE)", NONE);
}

int store_compact(struct store *s)
{
	/* Emptying the log needs little room, so it goes before the VACUUM. */
	bool no_readers = empty_log(s);

	/* VACUUM's copy is too large for memory, and too private for /tmp. */
	sqlite3_temp_directory = s->dir;
	if (no_readers)
		sql_script(s, "PRAGMA temp_store = FILE; VACUUM");
	sqlite3_exec(s->db, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
	sqlite3_temp_directory = NULL;
	if (!no_readers || !empty_log(s))
		return error_fault("another program is still reading '%s'",
				   s->file);
	return s->failed ? -1 : 0;
}

int64_t store_size(const struct store *s)
{
	return store_stat(s->file, "").st_size +
	       store_stat(s->file, "-wal").st_size;
}

int64_t store_get(struct store *s, const char *name)
{
	return sql_int(s, "SELECT value FROM meta WHERE name = ?", TEXT(name));
}

void store_set(struct store *s, const char *name, int64_t value)
{
	sql_run(s, "REPLACE INTO meta VALUES (?, ?)", TEXT(name), INT(value));
}
