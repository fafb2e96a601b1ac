#include "agent/transcript/sqlite_ro.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scanner/base/buf.h"
#include "scanner/base/percent.h"

#define BUSY_TIMEOUT_MS 200
#define TRIES 3

/* A copy of one of SQLite's VFSs that cannot change files. */
struct readonly_vfs {
	sqlite3_vfs vfs;
	sqlite3_vfs *real;
};

/* Even a read-only connection would create the log, and open it to write. */
static int open_to_read(sqlite3_vfs *vfs, const char *name, sqlite3_file *file,
			int flags, int *granted)
{
	sqlite3_vfs *real = ((struct readonly_vfs *)vfs)->real;

	if (!(flags & SQLITE_OPEN_DELETEONCLOSE))
		flags = (flags &
			 ~(SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE)) |
			SQLITE_OPEN_READONLY;
	return real->xOpen(real, name, file, flags, granted);
}

static int keep_file(sqlite3_vfs *vfs, const char *name, int sync)
{
	(void)vfs, (void)name, (void)sync;
	return SQLITE_OK;
}

/* As root, SQLite calls fchown() on the log at every open: a file event. */
static int chown_if_needed(int fd, uid_t user, gid_t group)
{
	struct stat st;

	if (fstat(fd, &st) == 0 && st.st_uid == user && st.st_gid == group)
		return 0;
	return fchown(fd, user, group);
}

static const char *readonly_vfs_name(bool locks)
{
	static struct readonly_vfs both[2];
	struct readonly_vfs *ro = &both[locks];

	if (!ro->real) {
		ro->real = sqlite3_vfs_find(locks ? "unix" : "unix-none");
		ro->real->xSetSystemCall(ro->real, "fchown",
					 (sqlite3_syscall_ptr)chown_if_needed);
		ro->vfs = *ro->real;
		ro->vfs.zName = locks ? "guarded" : "guarded-none";
		ro->vfs.xOpen = open_to_read;
		ro->vfs.xDelete = keep_file;
		sqlite3_vfs_register(&ro->vfs, 0);
	}
	return ro->vfs.zName;
}

static int run_read(const char *path, const char *option, bool locks,
		    sqlite_ro_fn *fn, void *context)
{
	struct buf uri = { 0 };
	sqlite3 *db = NULL;
	int rc;

	buf_adds(&uri, path[0] == '/' ? "file://" : "file:");
	percent_encode(&uri, span_of(path), "?#");
	buf_addf(&uri, "?%s", option);
	rc = sqlite3_open_v2(uri.p, &db, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI,
			     readonly_vfs_name(locks));
	if (rc == SQLITE_OK) {
		sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1,
				  NULL);
		sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
		sqlite3_busy_timeout(db, BUSY_TIMEOUT_MS);
		/* In this mode the log's index is kept in our own memory. */
		if (!locks)
			sqlite3_exec(db, "PRAGMA locking_mode = EXCLUSIVE",
				     NULL, NULL, NULL);
		rc = sqlite3_exec(db,
				  "BEGIN; SELECT 1 FROM sqlite_schema LIMIT 1",
				  NULL, NULL, NULL);
	}
	if (rc == SQLITE_OK)
		rc = fn(db, context);
	sqlite3_close(db);
	buf_release(&uri);
	return rc;
}

static bool has_side_file(const char *path, const char *suffix)
{
	char *name = xformat("%s%s", path, suffix);
	bool exists = access(name, F_OK) == 0;

	free(name);
	return exists;
}

/*
 * A database in WAL mode has no index file while nobody has it open, and its
 * locks live in that file. So it is read without locks, and the result counts
 * only if nobody opened it meanwhile.
 */
static int run_read_at_rest(const char *path, sqlite_ro_fn *fn, void *context)
{
	bool logged = has_side_file(path, "-wal");
	struct stat before, after;
	int rc;

	if (stat(path, &before) < 0 || (logged && has_side_file(path, "-shm")))
		return SQLITE_CANTOPEN;
	rc = run_read(path, logged ? "mode=ro" : "immutable=1", false, fn,
		      context);
	if (stat(path, &after) < 0 || before.st_ino != after.st_ino ||
	    before.st_size != after.st_size ||
	    before.st_ctim.tv_sec != after.st_ctim.tv_sec ||
	    before.st_ctim.tv_nsec != after.st_ctim.tv_nsec ||
	    logged != has_side_file(path, "-wal"))
		return SQLITE_IOERR;
	return rc;
}

int sqlite_ro_read(const char *path, sqlite_ro_fn *fn, void *context)
{
	int rc = SQLITE_IOERR;

	/* The owner may open, close or checkpoint it just as we read. */
	for (int i = 0;
	     i < TRIES && (rc == SQLITE_IOERR || rc == SQLITE_CANTOPEN); i++) {
		rc = run_read(path, "readonly_shm=1", true, fn, context);
		if (rc == SQLITE_CANTOPEN)
			rc = run_read_at_rest(path, fn, context);
	}
	switch (rc) {
	case SQLITE_OK:
		return 0;
	case SQLITE_BUSY:
	case SQLITE_PROTOCOL:
	case SQLITE_READONLY: /* it awaits recovery by its owner */
	case SQLITE_IOERR:
		errno = EBUSY;
		break;
	case SQLITE_CANTOPEN:
		errno = access(path, F_OK) < 0 ? errno : EACCES;
		break;
	default:
		errno = EBADMSG;
	}
	return -1;
}
