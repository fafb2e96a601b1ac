#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>
#include <zstd.h>

#include "agent/store/sql.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"

#define DATABASE "store.db"
#define BUSY_MS 10000

int store_lock(const char *dir)
{
	char *path = path_join(dir, "lock");
	int fd = -1;

	if (file_mkdirs(dir, 0700) < 0 || chmod(dir, 0700) < 0) {
		log_errno("cannot set up the state folder '%s'", dir);
	} else if ((fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0) {
		log_errno("cannot open '%s'", path);
	} else if (flock(fd, LOCK_EX | LOCK_NB) < 0) {
		file_close(fd);
		fd = errno == EWOULDBLOCK ? STORE_BUSY
					  : log_errno("cannot lock '%s'", path);
	}
	free(path);
	return fd;
}

static struct store *open_database(const char *dir, const char *file, int flags)
{
	struct store *s = xcalloc(1, sizeof(*s));
	mode_t mask = umask(077);

	s->dir = xstrdup(dir);
	s->file = xstrdup(file);
	if (sqlite3_open_v2(file, &s->db, flags | SQLITE_OPEN_NOMUTEX, NULL) !=
	    SQLITE_OK)
		sql_fail(s);
	umask(mask);
	if (!s->failed)
		sqlite3_busy_timeout(s->db, BUSY_MS);
	if (schema_prepare(s, flags & SQLITE_OPEN_READWRITE) == 0)
		return s;
	store_close(s);
	return NULL;
}

struct store *store_open_writer(const char *dir)
{
	char *file = path_join(dir, DATABASE);
	struct store *s;

	/* A limit on file size is then a failure like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	s = open_database(dir, file,
			  SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
	/* A reader cannot make the log's files on a full or read-only disk. */
	if (s)
		sqlite3_file_control(s->db, "main", SQLITE_FCNTL_PERSIST_WAL,
				     &(int){ 1 });
	free(file);
	return s;
}

struct store *store_open_reader(const char *dir)
{
	char *file = path_join(dir, DATABASE);
	bool missing = access(file, F_OK) < 0 && errno == ENOENT;
	struct store *s =
		missing ? NULL : open_database(dir, file, SQLITE_OPEN_READONLY);

	if (missing || (s && !s->exists)) {
		store_close(s);
		s = open_database(dir, ":memory:", SQLITE_OPEN_READWRITE);
		if (s)
			s->exists = false;
	}
	if (s)
		sql_script(s, "BEGIN");
	free(file);
	return s;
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
	ZSTD_freeCCtx(s->packer);
	ZSTD_freeDCtx(s->unpacker);
	free(s->dir);
	free(s->file);
	free(s);
}

void store_begin(struct store *s)
{
	s->failed = false;
	sql_run(s, "BEGIN", NONE);
}

int store_commit(struct store *s)
{
	sql_run(s, "COMMIT", NONE);
	if (!s->failed)
		return 0;
	sqlite3_exec(s->db, "ROLLBACK", NULL, NULL, NULL);
	return -1;
}

bool store_failed(const struct store *s)
{
	return s->failed;
}

void store_fail(struct store *s)
{
	s->failed = true;
}

void store_mark(struct store *s)
{
	sql_run(s, "SAVEPOINT mark", NONE);
}

void store_unmark(struct store *s, bool keep)
{
	if (!keep)
		sql_run(s, "ROLLBACK TO mark", NONE);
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
